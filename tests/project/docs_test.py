"""Runs the examples in README.md and docs/, and holds the textbook library to its published results.

Each page is played from top to bottom in a fresh folder with a copy of models/ and specs/. Three kinds of fenced block
count, by what follows the opening fence:

    LANGUAGE file=NAME    writes that file
    diff file=NAME        edits it: the lines that start with "-" or " " become those that start with "+" or " "
    console               runs each line that starts with "$ ". The lines below it are its whole output, where a line
                          "..." stands for any lines. It must exit with 0, unless "$ echo $?" follows with the code.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RIFFLE = ROOT / "build/riffle"
FENCE = re.compile(r"^```(\w*)(?: file=(\S+))?\n(.*?)^```$", re.M | re.S)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)(?:\$ echo \$\?\n(\d+)\n)?", re.M)


def without_effort(text):
    """What a search cost depends on the machine and the reductions."""
    return re.sub(r"[\d,]+ states?, [\d,]+ transitions?, [\d.]+ s$", "EFFORT", text, flags=re.M)


def matches(shown, output):
    lines = without_effort(shown).splitlines(keepends=True)
    pattern = "".join(r"(?:.*\n)*?" if line.strip() == "..." else re.escape(line) for line in lines)
    return re.fullmatch(pattern, without_effort(output)) is not None


def side(diff, sign):
    return "".join(line[1:] + "\n" for line in diff.splitlines() if line[:1] in (sign, " ", ""))


class Examples(unittest.TestCase):
    maxDiff = None

    def run_console(self, block, folder):
        self.assertTrue(block.startswith("$ "), "a console block starts with a command")
        environment = {**os.environ, "PATH": f"{folder / 'scripts'}{os.pathsep}{os.environ['PATH']}"}
        for command, shown, code in COMMAND.findall(block):
            run = subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=folder, env=environment, timeout=300,
                                 stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                 encoding="utf-8")
            if not matches(shown, run.stdout):
                self.assertEqual(shown, run.stdout, command)
            self.assertEqual(int(code or 0), run.returncode, command)

    def play(self, page, folder):
        for name in ("models", "specs"):
            shutil.copytree(ROOT / name, folder / name)
        (folder / "scripts").mkdir()
        (folder / "scripts/riffle").symlink_to(RIFFLE)
        for language, name, body in FENCE.findall(page):
            if language == "console":
                self.run_console(body, folder)
            elif name and language == "diff":
                text = (folder / name).read_text("utf-8")
                self.assertEqual(1, text.count(side(body, "-")), f"this must fit one place in {name}:\n{body}")
                (folder / name).write_text(text.replace(side(body, "-"), side(body, "+")), "utf-8")
            elif name:
                (folder / name).write_text(body, "utf-8")

    def test_every_page(self):
        pages = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
        self.assertIn(ROOT / "docs/tutorial.md", pages)
        for page in pages:
            with self.subTest(page.name), tempfile.TemporaryDirectory() as folder:
                self.play(page.read_text("utf-8"), Path(folder))

    def test_only_effort_and_elided_lines_may_differ(self):
        self.assertTrue(matches("a\n...\n9 states, 8 transitions, 0.01 s\n", "a\nb\n1 state, 0 transitions, 2.50 s\n"))
        self.assertFalse(matches("a\n...\nd\n", "a\nb\nc\n"))
        self.assertFalse(matches("a\n", "a\nb\n"))
        self.assertFalse(matches("14 states\n", "15 states\n"))


def check_library(*options):
    run = subprocess.run([RIFFLE, "check", "specs/textbook", "--strict", "--json", "-", *options], cwd=ROOT,
                         capture_output=True, encoding="utf-8")
    if run.returncode != 0:
        raise AssertionError(run.stderr)
    return {(Path(check["spec"]).stem, check["name"]): check for check in json.loads(run.stdout)["checks"]}


def figures(checks):
    return {(*key, claim["name"]): (claim["verdict"], claim.get("max"), claim.get("min"))
            for key, check in checks.items() for claim in check["claims"]}


class Library(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.checks = check_library("--no-reduce")

    def claim(self, spec, check, name):
        return next(claim for claim in self.checks[spec, check]["claims"] if claim["name"] == name)

    def test_published_state_counts(self):
        """From tlaplus/Examples and Stateright; docs/library.md says which is whose."""
        published = {
            ("two-phase-commit", "three"): 288,
            ("two-phase-commit", "five"): 8832,
            ("two-phase-commit", "six"): 50816,
            ("chang-roberts", "ring_of_three"): 137,
            ("echo-tree", "triangle"): 75,
            ("lamport-mutex", "three_nodes"): 724274,
            ("alternating-bit", "lossy"): 240,
            ("ping-pong", "lossy_to_one"): 14,
            ("ping-pong", "lossy_to_five"): 4094,
            ("ping-pong", "lossless"): 11,
        }
        self.assertEqual(published, {key: self.checks[key]["states"] for key in published})

    def test_known_faults_on_their_smallest_instances(self):
        for *key, nodes in [
            ("lamport-mutex", "without_fifo", "mutual_exclusion", 2),
            ("chandy-lamport", "without_fifo", "snapshot_total", 2),
            ("peterson-election", "without_fifo", "elected", 3),
            ("maekawa", "without_inquiries", "no_deadlock", 3),
            ("two-phase-commit", "one_crash", "all_told_or_none", 4),
            ("alternating-bit", "reordering", "right_datum_acknowledged", 2),
            ("floodset", "one_crash_one_round", "agreement", 3),
        ]:
            with self.subTest(key):
                self.assertEqual(nodes, self.claim(*key)["counterexample"]["nodes"])

    def test_chang_roberts_meets_both_bounds(self):
        table = self.claim("chang-roberts", "all_stand", "worst_case")["table"]
        self.assertEqual([(n, n * (n + 1) // 2, 2 * n - 1) for n in range(3, 7)],
                         [(row["nodes"], row["max"], row["min"]) for row in table])

    def test_the_witness_of_a_lower_bound_is_its_best_run(self):
        claims = check_library("--check", "all_stand", "--witnesses")["chang-roberts", "all_stand"]["claims"]
        measured = {claim["name"]: claim["witness"]["measured"] for claim in claims if "witness" in claim}
        self.assertEqual({"worst_case": 21, "best_case": 11}, measured)

    def test_reductions_change_no_verdict_or_figure(self):
        self.assertEqual(figures(self.checks), figures(check_library()))

    def test_every_model_has_a_spec_and_is_listed(self):
        page = (ROOT / "docs/library.md").read_text("utf-8")
        for model in (ROOT / "models/textbook").glob("*.rfl"):
            self.assertIn(model.stem, {spec for spec, _ in self.checks})
            self.assertIn(f"textbook/{model.name}", page)


if __name__ == "__main__":
    unittest.main()
