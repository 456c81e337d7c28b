"""Verdicts on seeded random LTL formulas and systems, against SPIN's with and without weak fairness."""
import json
import random
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

BINARY = Path(__file__).resolve().parents[2] / "build" / "riffle"
SYSTEMS = 3
FORMULAS = 30

# Riffle's spelling and SPIN's. SPIN is built without `next`.
UNARY = [("not", "!"), ("always", "[]"), ("eventually", "<>"), ("always eventually", "[] <>")]
BINARY_OPERATORS = [("and", "&&"), ("or", "||"), ("implies", "->"), ("until", "U"), ("leadsto", "-> <>")]


def formula(rng, depth):
    if depth == 0 or rng.random() < 0.1:
        node, test = rng.randrange(2), f"{rng.choice(['==', '!='])} {rng.randrange(3)}"
        return f"(the(Node{node}).x {test})", f"(x{node} {test})"
    left = formula(rng, depth - 1)
    if rng.random() < 0.5:
        ours, theirs = rng.choice(UNARY)
        return f"({ours} {left[0]})", f"({theirs} {left[1]})"
    right = formula(rng, depth - 1)
    ours, theirs = rng.choice(BINARY_OPERATORS)
    promela = f"({left[1]} {theirs} {right[1]})"
    return f"({left[0]} {ours} {right[0]})", f"([] {promela})" if ours == "leadsto" else promela


def system(rng):
    """Two nodes that see each other's x and pass a token. SPIN gets a process for each node and each channel."""
    model, promela = ["message token"], ["byte x0, x1; bit holds0 = 1, holds1, to0, to1;"]
    for p, q in ((0, 1), (1, 0)):
        model += [f"process Node{p}[1] {{", "visible var x = 0", f"var holding = {'false' if p else 'true'}"]
        steps = []
        for index in range(3):
            own, other, value = index, rng.randrange(4), rng.randrange(3)
            guard = f"x == {own} and the(Node{q}).x != {other}"
            model.append(f"action move{index} when {guard} {{ x = {value} }}")
            steps.append(f"x{p} == {own} && x{q} != {other} -> x{p} = {value}")
        busy, value = rng.randrange(3), rng.randrange(3)
        model.append(f"action give when holding and x != {busy} {{ holding = false; send token to others }}")
        steps.append(f"holds{p} && x{p} != {busy} -> holds{p} = 0; to{q} = 1")
        model += [f"on token {{ holding = true; x = {value} }}", "}"]
        delivery = [f"to{p} -> to{p} = 0; holds{p} = 1; x{p} = {value}"]
        for name, options in ((f"node{p}", steps), (f"channel{p}", delivery)):
            promela.append(f"active proctype {name}() {{ do {' '.join(f':: d_step {{ {s} }}' for s in options)} od }}")
    return "\n".join(model), "\n".join(promela)


class AgreementWithSpin(unittest.TestCase):
    def compare(self, rng, folder):
        def run(*command):
            return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)

        model, promela = system(rng)
        formulas = [formula(rng, rng.choice([2, 2, 3])) for _ in range(FORMULAS)]
        (folder / "m.rfl").write_text(model)
        claims = [f"ltl f{i} {{ {theirs} }}" for i, (_, theirs) in enumerate(formulas)]
        (folder / "m.pml").write_text("\n".join([promela, *claims, ""]))
        run("spin", "-a", "m.pml").check_returncode()
        run("gcc", "-w", "-DNOREDUCE", "-DNFAIR=3", "-o", "pan", "pan.c").check_returncode()

        verdicts = {}
        for fair in (True, False):
            lines = ['model "m.rfl"', *([] if fair else ["fair none nodes", "fair none channels"])]
            lines += [f"ltl f{i}: initially {ours}" for i, (ours, _) in enumerate(formulas)]
            (folder / "m.spec").write_text("\n".join(lines))
            ours = run(BINARY, "check", "m.spec", "--json", "-", "--timeout", "60", "--max-memory", "2G")
            self.assertIn(ours.returncode, (0, 1), ours.stderr)
            for claim, (text, _) in zip(json.loads(ours.stdout)["checks"][0]["claims"], formulas, strict=True):
                pan = run("./pan", "-a", *(["-f"] if fair else []), "-n", "-w14", "-N", claim["name"]).stdout
                expected = "holds" if re.search(r"errors: (\d+)", pan)[1] == "0" else "violated"
                self.assertFalse(expected == "holds" and "too small" in pan, pan)
                verdict = claim["verdict"].replace("vacuous", "holds")
                self.assertEqual(verdict, expected, f"{text}, fair: {fair}\n{model}")
                verdicts.setdefault(claim["name"], []).append(expected)
        return {tuple(pair) for pair in verdicts.values()}

    def test_random_formulas(self):
        seen = set()
        for seed in range(SYSTEMS):
            with tempfile.TemporaryDirectory() as folder:
                seen |= self.compare(random.Random(seed), Path(folder))
        self.assertEqual(seen, {("holds", "holds"), ("holds", "violated"), ("violated", "violated")})


if __name__ == "__main__":
    unittest.main()
