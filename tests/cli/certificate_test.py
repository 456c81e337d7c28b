"""riffle certify accepts what riffle check writes, and nothing that has been tampered with."""
import json
import random
import subprocess

from tests.harness import BINARY, ROOT, Project

ELECTION = str(ROOT / "specs" / "tree-election.spec")

# An initiator pings its neighbours once. With `idle`, it may also wait for ever first.
PINGS = """\
param idle: bool = false
param twice: bool = false
message ping
process Node {
  var sent = 0
  var got = 0
  action speak when initiator and sent < (if twice then 2 else 1) { sent += 1; send ping to neighbours }
  action dawdle when idle and sent == 1 { }
  on ping { got += 1 }
  end when sent > 0 or not initiator
}
"""

ALL_KINDS = """\
invariant few: all(p in nodes: p.got < n)
at_end heard: any(p in nodes: p.got > 0)
no_deadlock
step grows: for p in nodes: p.got' >= p.got
terminates
bound sent: messages == sum(p in initiators: size(p.neighbours))
bound first: messages until (any(p in nodes: p.got > 0)) >= 1
bound quick: time <= 1
reachable spoken: any(p in nodes: p.sent > 0)
invariant hopeful: can(any(p in nodes: p.got > 0))
invariant silent: all(p in nodes: p.sent == 0)
check c { topology graphs(2..3); initiators any; expect silent violated }
"""

PAIR = "\ncheck c { topology path(2); initiators all }"


def zstd(*options, data):
    return subprocess.run(["zstd", "-q", *options], input=data, stdout=subprocess.PIPE, check=True).stdout


class Certificates(Project):
    def make(self, *arguments, code=0):
        self.riffle(code, "check", *arguments, "--certificate", "proof")
        return zstd("-d", data=(self.folder / "proof").read_bytes()).decode().splitlines()

    def certify(self, code, lines):
        (self.folder / "edited").write_bytes(zstd(data="".join(line + "\n" for line in lines).encode()))
        done = self.riffle(code, "certify", "edited")
        self.assertEqual("proved" in done.stdout, code == 0)
        return done.stdout + done.stderr

    def proved(self):
        lines = self.riffle(0, "certify", "proof").stdout.splitlines()
        return [line.split()[1].rstrip(",") for line in lines if line.startswith("  proved")]

    def with_header_of(self, lines, *arguments):
        """The evidence of one run under the header of another, as a forger would join them."""
        first = json.loads(lines[0].removeprefix("certificate "))
        self.run_to_the_end(*arguments)
        other = json.loads(zstd("-d", data=(self.folder / "proof").read_bytes()).decode().splitlines()[0][12:])
        return ["certificate " + json.dumps({**first, "job": other["job"]})] + lines[1:]

    def run_to_the_end(self, *arguments):
        subprocess.run([BINARY, "check", *arguments, "--certificate", "proof", "--timeout", "60"], cwd=self.folder,
                       stdout=subprocess.DEVNULL)

    def test_every_kind_is_proved_or_named(self):
        lines = self.make(self.spec(ALL_KINDS, PINGS), "--threads", "1")
        self.assertEqual(self.proved(), "few heard no_deadlock grows terminates sent first quick".split())
        out = self.certify(0, lines)
        for name in ("spoken", "hopeful", "silent"):
            self.assertIn(f"not covered  {name}: ", out)
        self.assertEqual(self.make("own.spec", "--threads", "3"), lines)

    def test_the_election(self):
        lines = self.make(ELECTION, "--topology", "trees(2..3)", code=1)
        self.assertEqual(len(self.proved()), 9)
        self.assertIn("24 instances", self.certify(0, lines))

    def test_cutoffs_faults_and_endless_runs(self):
        for claims, settings in (
                ("invariant a: all(p in nodes: p.got < 2)\nconstraint k: all(p in nodes: p.got < 2)", "set twice=1"),
                ("invariant a: all(p in nodes: p.got < 2)\nstop k: any(p in nodes: p.got == 1)", "set twice=1"),
                ("bound a: messages until (any(p in nodes: p.got == 1)) >= 1\nstop k: any(p in nodes: p.got == 2)",
                 "set twice=1"),
                ("bound a: messages >= 1\nbound b: messages <= 2", "set idle=1"),
                ("bound a: messages <= 4\nterminates b", "network unordered,loss=1,duplication=1,restarts=1"),
                ("bound a: messages == 2\nterminates b\nbound c: time <= 2", "timing delay=2,gap=1")):
            self.make(self.spec(f"{claims}\ncheck c {{ topology path(2); initiators all; {settings} }}", PINGS))
            self.assertEqual(len(self.proved()), len(claims.splitlines()) - claims.count(" k: "), claims)
            self.assertEqual(" k: " in claims, "within" in self.riffle(0, "certify", "proof").stdout)

    def test_a_cycle_that_is_found_late(self):
        model = """process Node {
          var x = 0
          action spin when initiator { x = (x + 1) % 110 }
          action climb when not initiator and x < 3 { x += 1 }
        }"""
        spec = self.spec("invariant low: all(p in nodes: p.x < 110)\ncheck c { topology path(6); initiators 0 }", model)
        self.assertEqual(sum(line.startswith("state ") for line in self.make(spec)), 110 * 4 ** 5)
        self.assertEqual(self.proved(), ["low"])

    def test_any_state_removed_or_number_changed(self):
        lines = self.make(self.spec(ALL_KINDS, PINGS), "--topology", "path(2)", "--initiators", "0", code=1)
        for at, line in enumerate(lines):
            if line.startswith("state"):
                self.assertIn("is missing", self.certify(1, lines[:at] + lines[at + 1:]))
                key, numbers = line.split(" : ")
                for place, number in enumerate(numbers.split()):
                    changed = numbers.split()
                    changed[place] = str(int(number) - 1 if int(number) > 0 and at % 2 else int(number) + 1)
                    self.certify(1, lines[:at] + [f"{key} : {' '.join(changed)}"] + lines[at + 1:])

    def test_an_instance_left_out(self):
        lines = self.make(self.spec(ALL_KINDS, PINGS))
        parts = [at for at, line in enumerate(lines) if line.startswith("part")]
        self.assertIn("the evidence is missing", self.certify(1, lines[:parts[2]] + lines[parts[4]:]))
        self.assertIn("the evidence is missing", self.certify(1, lines[:parts[-1]] + ["end"]))
        self.assertIn("covers no claim", self.certify(1, self.make("own.spec", "--claim", "spoken")))

    def test_sound_evidence_for_a_false_claim(self):
        """The states and numbers are right, and the hashes fit. Only the claim has been swapped."""
        low = "all(p in nodes: p.got < 2)"
        for true, false, why in (
                (f"invariant a: {low}", "invariant a: all(p in nodes: p.got == 0)", "a is false"),
                (f"at_end a: {low}", "at_end a: all(p in nodes: p.got == 0)", "a is false"),
                (f"step a: {low}", "step a: all(p in nodes: p.got' == p.got)", "a is false"),
                (f"invariant a: {low}", "invariant a: all(p in nodes: 1 / (1 - p.got) == 1)", "run-time error"),
                ("bound a: messages <= 2", "bound a: messages <= 1", "has the limit 1"),
                ("bound a: messages >= 2", "bound a: messages >= 3", "has the limit 3"),
                ("bound a: time <= 1", "bound a: time <= 0", "has the limit 0"),
                ("bound a: messages until (all(p in nodes: p.got == 1)) <= 2",
                 "bound a: messages until (false) <= 2", "its steps make it")):
            lines = self.make(self.spec(true + PAIR, PINGS))
            forged = self.with_header_of(lines, self.spec(false + PAIR, PINGS))
            self.assertIn(why, self.certify(1, forged))

    def test_sound_evidence_for_a_claim_that_says_nothing(self):
        cut = "\nstop k: any(p in nodes: p.got == 1)" + PAIR
        for empty in ("invariant a: for p in nodes where n > 2: false", "at_end a: false",
                      "invariant a: any(p in nodes: p.got == 2) implies false"):
            lines = self.make(self.spec("invariant a: all(p in nodes: p.got < 2)" + cut, PINGS))
            self.assertIn("covers no claim", self.certify(1, self.with_header_of(lines, self.spec(empty + cut, PINGS))))

    def test_a_loop_has_no_rank(self):
        for claim in ("terminates a", "bound a: messages >= 2", "bound a: time <= 1"):
            lines = self.make(self.spec(claim + PAIR, PINGS))
            self.certify(1, self.with_header_of(lines, "own.spec", "--set", "idle=1"))

    def test_edited_inputs(self):
        self.write("net.txt", "0 1\n")
        self.make("specs", "--topology", "net.txt")
        for name in ("net.txt", "specs/ping.rfl", "specs/ping.spec"):
            text = (self.folder / name).read_text()
            self.write(name, text + "# edited\n")
            self.assertIn("has changed", self.riffle(2, "certify", "proof").stderr)
            self.write(name, "\ufeff" + text.replace("\n", "\r\n"))
        self.assertEqual(self.proved(), ["small", "no_deadlock", "sent", "quick"])

    def test_damage(self):
        lines = self.make("specs")
        whole = (self.folder / "proof").read_bytes()
        chance = random.Random(3)
        for length in [0, len(whole) - 1, len(whole) - 17] + chance.sample(range(len(whole)), 10):
            (self.folder / "cut").write_bytes(whole[:length])
            self.assertIn("cut short", self.riffle(2, "certify", "cut").stderr)
        self.assertIn("cut short", self.certify(2, lines[:-1]))
        self.certify(2, lines + ["end"])
        self.assertIn("too long", self.certify(2, lines[:3] + ["entry " + "x" * 2**25]))
        self.assertIn("has format 4", self.certify(2, [lines[0].replace('"format":2', '"format":4')] + lines[1:]))
        for name in ("specs/ping.spec", "specs", "absent"):
            self.riffle(2, "certify", name)
        for _ in range(25):
            at = chance.randrange(1, len(lines))
            words = lines[at].split(" ")
            words[chance.randrange(len(words))] = chance.choice(["", "-1", "4294967296", "4000000000", "x", "( ("])
            edited = "\n".join(lines[:at] + [" ".join(words)] + lines[at + 1:]) + "\n"
            (self.folder / "edited").write_bytes(zstd(data=edited.encode()))
            done = subprocess.run([BINARY, "certify", "edited"], cwd=self.folder, capture_output=True, text=True)
            self.assertIn(done.returncode, (1, 2), words)
            self.assertNotIn("internal error", done.stderr)

    def test_limits_and_usage(self):
        self.riffle(2, "check", "specs", "--certificate", "proof", "--shard", "1/2")
        self.assertIn("No space left", self.riffle(2, "check", "specs", "--certificate", "/dev/full").stderr)
        # The claim cannot see the set, so only the certificate's search is long.
        spec = self.spec("invariant a: n > 0\ncheck c { topology path(50); initiators 0 }",
                         "process Node { var s: set<node> = {}\n action add(q in nodes) when initiator { s += q } }")
        done = self.riffle(3, "check", spec, "--certificate", "proof", "--timeout", "0.5")
        self.assertIn("Passed", done.stdout)
        self.assertIn("proof was not written: the time limit", done.stderr)
        self.assertFalse((self.folder / "proof").exists())

    def test_a_diagram_proves_what_no_list_could(self):
        claims = ("unique_leader", "smallest_wins", "terminates", "time_3d_plus_1")
        self.make(ELECTION, "--topology", "binary(20)", "--initiators", "all", "--ids", "index",
                  *(f"--claim={claim}" for claim in (*claims, "message_count")))
        self.assertEqual(self.proved(), list(claims))

    def test_a_diagram_names_what_it_does_not_cover(self):
        lines = self.make(self.spec(ALL_KINDS, PINGS), "--engine", "symbolic")
        self.assertEqual(self.proved(), "few heard no_deadlock terminates quick".split())
        self.assertIn("not covered  grows: a diagram does not cover", self.certify(0, lines))

    def test_a_changed_diagram_is_not_accepted(self):
        options = ("--topology", "path(4)", "--initiators", "all", "--ids", "index", "--engine", "symbolic")
        lines = self.make(ELECTION, *options, "--claim", "time_tight", "--claim", "unique_leader")
        self.certify(0, lines)
        nodes = [at for at, line in enumerate(lines) if line.startswith("node ") and line.count(" ") > 3]
        for at in random.Random(1).sample(nodes, 12):
            words = lines[at].split()
            self.certify(1, [*lines[:at], " ".join(words[:-2]), *lines[at + 1:]])
            self.certify(2, [*lines[:at], " ".join([*words[:-1], "0"]), *lines[at + 1:]])
        self.assertIn("a tick leads", self.certify(1, [*lines[:-2], lines[-1]]))
        self.assertIn("do not keep to the limit", self.certify(1, [*lines[:-1], *[lines[-2]] * 3, lines[-1]]))
        first = next(at for at, line in enumerate(lines) if line.startswith("entry "))
        self.certify(1, [*lines[:first], lines[first] + " 7", *lines[first + 1:]])
