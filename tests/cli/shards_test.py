"""Shards, merges and resumed sweeps give the result of one undisturbed run."""
import json
import os
import random
import shutil
import signal
import subprocess
import time
from xml.etree import ElementTree

from tests.harness import BINARY, ENDLESS, ROOT, Project

ELECTION = str(ROOT / "specs" / "tree-election.spec")

# Each node tells its neighbours its id once. What a node hears depends on the graph, the ids and the initiators.
GOSSIP = """\
param room: int = 1000
message tell(k: int)
process Node {
  var heard = 0
  var told = false
  action speak when initiator and not told { told = true; send tell(id) to neighbours }
  on tell(k) { heard += k; assert heard < room }
}
"""

CLAIMS = """\
invariant low: all(p in nodes: p.heard < 5)
invariant natural: all(p in nodes: p.heard >= 0)
bound few: messages <= 5
bound enough: messages <= 2 * n * n
bound each: for p in nodes: messages(from p) <= size(p.neighbours)
reachable spoken: any(p in nodes: p.told)
"""

FAMILY = "topology graphs(2..4); initiators any; ids any from 0"


def essence(report, effort=False):
    """Leaves out the times and, unless asked, what depends on how the work was divided."""
    for check in report["checks"]:
        for key in ["seconds"] + ([] if effort else ["states", "transitions", "reductions"]):
            del check[key]
    return report


class Shards(Project):
    def run_any(self, *arguments):
        return subprocess.run([BINARY, *arguments, "--max-memory", "2G"], cwd=self.folder, capture_output=True,
                              text=True)

    def shards(self, count, *arguments):
        names = [f"{count}/{k}.json" for k in range(1, count + 1)]
        for k, name in enumerate(names, 1):
            done = self.run_any("check", *arguments, "--shard", f"{k}/{count}", "--json", name)
            self.assertIn(done.returncode, (0, 1, 3), done.stderr)
        return names

    def traces(self, folder):
        return {path.name: path.read_bytes() for path in (self.folder / folder).iterdir()}

    def same_as_one_run(self, code, *arguments, counts=(3, 7), effort=False):
        single = essence(self.report(code, *arguments, "--trace-dir", "single"), effort)
        for count in counts:
            names = self.shards(count, *arguments)[::-1]
            merged = self.riffle(code, "merge", *names, "--json", "-", "--trace-dir", "merged")
            self.assertEqual(essence(json.loads(merged.stdout), effort), single, count)
            self.assertEqual(self.traces("merged"), self.traces("single"))
        return single["checks"][0]

    def test_the_election(self):
        check = self.same_as_one_run(0, ELECTION, counts=(1, 3, 7))
        sizes = [json.loads((self.folder / f"7/{k}.json").read_text())["checks"][0]["instances"] for k in range(1, 8)]
        self.assertEqual(sum(sizes), check["instances"])
        self.assertLessEqual(max(sizes) - min(sizes), 31)

    def test_figures_end_at_the_smallest_failing_instance(self):
        spec = self.spec(CLAIMS + f"check c {{ {FAMILY} }}", GOSSIP)
        check = self.same_as_one_run(1, spec, "--witnesses")
        self.assertEqual(check["claims"][2]["max"], 6)
        check = self.same_as_one_run(1, spec, "--claim", "low", "--claim", "few")
        self.assertLess(check["instances"], check["family_size"])
        check = self.same_as_one_run(1, spec, "--keep-going")
        self.assertEqual(check["claims"][2]["max"], 12)

    def test_one_group_and_empty_shards(self):
        spec = self.spec(CLAIMS + "check c { topology star(4); initiators any; ids index }\n"
                         "check d { topology path(2); initiators all; ids index }", GOSSIP)
        self.same_as_one_run(1, spec, "--witnesses")
        sizes = [json.loads((self.folder / f"3/{k}.json").read_text())["checks"] for k in (1, 2, 3)]
        self.assertEqual([[check["instances"] for check in checks] for checks in sizes], [[5, 1], [5, 0], [5, 0]])

    def test_states_without_reduction(self):
        spec = self.spec("terminates\ncheck c { topology trees(2..3); initiators any; ids any from 0 }", GOSSIP)
        states = self.same_as_one_run(0, spec, "--no-reduce", effort=True)["states"]
        for wrong in (0, 1):
            self.spec(f"terminates\ncheck c {{ topology trees(2..3); initiators any; ids any from 0\n"
                      f"expect states {states + wrong} }}", GOSSIP)
            self.same_as_one_run(wrong, spec, counts=(3,), effort=True)

    def test_a_run_time_error_hides_later_violations(self):
        check = self.same_as_one_run(1, self.spec(CLAIMS + f"check c {{ {FAMILY}; set room=3 }}", GOSSIP))
        self.assertEqual([check["claims"][at]["verdict"] for at in (0, -1)], ["incomplete", "violated"])

    def test_instances_set_aside(self):
        self.write("other.spec", 'model "own.rfl"\n' + CLAIMS)
        spec = self.spec(CLAIMS + f'check c {{ {FAMILY}; only where "other.spec" few holds }}', GOSSIP)
        self.assertGreater(self.same_as_one_run(1, spec, "--witnesses", counts=(3,))["set_aside"], 0)
        self.assertGreater(self.same_as_one_run(1, spec, "--claim", "low")["set_aside"], 0)

    def test_a_shard_does_not_speak_for_the_family(self):
        out = self.riffle(0, "check", "specs", "--shard", "2/2").stdout
        self.assertNotIn("Passed", out)
        self.assertTrue(all("in this shard" in line for line in out.splitlines() if "holds" in line), out)
        self.assertTrue(self.claims(0, "specs", "--shard", "2/2")["small"]["partial"])
        self.riffle(1, "check", "specs", "--set", "start=2", "--shard", "1/2")
        for bad in ("0/3", "4/3", "1", "1/", "/2", "1/0", "-1/2", "1/2/3", "1/99999999999", ""):
            self.assertIn("--shard", self.riffle(2, "check", "specs", "--shard", bad).stderr)

    def test_an_unfinished_shard_leaves_the_merge_incomplete(self):
        spec = self.spec("invariant fine: true\ncheck c { topology path(1) }", ENDLESS)
        merged = self.riffle(3, "merge", *self.shards(2, spec, "--timeout", "0.1"), "--json", "-")
        self.assertEqual(json.loads(merged.stdout)["checks"][0]["claims"][0]["verdict"], "incomplete")

    def test_refusals(self):
        self.write("net.txt", "0 1\n")
        usual = ("specs", "--topology", "net.txt")
        one, two, three = self.shards(3, *usual)

        def refused(why, *names):
            self.assertIn(why, self.riffle(2, "merge", *names).stderr)

        def other(why, *arguments):
            self.run_any("check", *arguments, "--json", "odd.json")
            refused(why, one, "odd.json", three)

        refused("missing 1 of the 3 shards: 2", one, three)
        refused("shard 2/3 is given twice", one, two, two, three)
        other("not the report of a shard", *usual)
        other("another number of shards", *usual, "--shard", "2/4")
        other("--keep-going", *usual, "--shard", "2/3", "--keep-going")
        other("--set", *usual, "--shard", "2/3", "--set", "spare=1")
        self.write("net.txt", "1 0\n")
        other("a file that this check reads differed", *usual, "--shard", "2/3")
        text = (self.folder / two).read_text()
        for damaged in (text[:len(text) // 2], text.replace('"failing": 0', '"failing": 1'), "[" * 100_000):
            self.write("odd.json", damaged)
            refused("is damaged", one, "odd.json", three)
        tidied = json.dumps(json.loads(text), sort_keys=True, indent="\t")
        self.write("odd.json", "\ufeff" + tidied.replace("\n", "\r\n"))
        self.riffle(0, "merge", one, "odd.json", three, cwd=self.folder)
        self.riffle(0, "merge", *(self.folder / name for name in (one, two, three)), cwd=self.outside)
        self.write("specs/ping.rfl", (self.folder / "specs/ping.rfl").read_text() + "# edited\n")
        other("another text of", *usual, "--shard", "2/3")
        refused("has changed", one, two, three)


class Resume(Project):
    def test_interrupted_and_killed_at_random_moments(self):
        arguments = [ELECTION, "--topology", "trees(2..5)", "--keep-going", "--witnesses"]
        began = time.monotonic()
        whole = essence(self.report(1, *arguments), effort=True)
        length = time.monotonic() - began
        chance = random.Random(7)
        positions = set()
        # SIGTERM keeps the ledger at once, which a short run that is killed would not live to do.
        for attempt in range(40):
            run = subprocess.Popen([BINARY, "check", *arguments, "--resume", "state", f"--threads={1 + attempt % 3}"],
                                   cwd=self.folder, stdout=subprocess.DEVNULL)
            time.sleep(chance.uniform(0, length * (4 + attempt) / 16))
            run.send_signal(signal.SIGKILL if attempt % 3 == 0 else signal.SIGTERM)
            if run.wait() == 1 and self.ledger().get("done"):
                break
            positions.add(self.ledger().get("position", 0))
        self.assertTrue(positions - {0}, "no run was caught under way")
        for _ in range(2):
            self.assertEqual(essence(self.report(1, *arguments, "--resume", "state"), effort=True), whole)

    def ledger(self):
        file = self.folder / "state"
        return (json.loads(file.read_text())["ledgers"][0] if file.exists() else None) or {}

    def test_progress_is_kept_while_it_runs(self):
        arguments = [ELECTION, "--topology", "trees(2..8)", "--resume", "state", "--max-memory=2G", "--timeout=60"]
        with subprocess.Popen([BINARY, "check", *arguments], cwd=self.folder, stdout=subprocess.DEVNULL) as run:
            while run.poll() is None and not self.ledger():
                time.sleep(0.02)
            run.kill()
        self.assertEqual(run.returncode, -signal.SIGKILL)
        self.assertFalse(self.ledger()["done"])

    def test_refusals(self):
        self.riffle(0, "check", "specs", "--resume", "state")
        kept = (self.folder / "state").read_text()
        for why, arguments in (("--no-reduce", ["--no-reduce"]), ("--shard", ["--shard", "1/2"]),
                               ("two outputs", ["--json", "state"])):
            self.assertIn(why, self.riffle(2, "check", "specs", "--resume", "state", *arguments).stderr)
        self.write("cut", kept[:-20])
        self.write("notes.json", "{}")
        for name in ("cut", "notes.json", "specs/ping.spec", "specs", "-"):
            self.riffle(2, "check", "specs", "--resume", name)
        self.assertEqual((self.folder / "notes.json").read_text(), "{}")
        self.write("specs/ping.rfl", (self.folder / "specs/ping.rfl").read_text().replace("got = k", "got = 2"))
        self.assertIn("another text", self.riffle(2, "check", "specs", "--resume", "state").stderr)
        self.assertEqual((self.folder / "state").read_text(), kept)


# The first try at shard 2 is killed. It cannot end before that, since nobody reads its pipe.
FRAIL = f"""\
#!/bin/sh
if echo "$*" | grep -q 'shard 2/' && mkdir killed 2>/dev/null; then
  (sleep 0.02; kill -KILL $$) &
  exec "{BINARY}" "$@" --junit stuck
fi
exec "{BINARY}" "$@"
"""

# Stands in for Slurm, and runs each job at once.
SBATCH = """\
#!/bin/bash
last=1
while [[ $1 == --* ]]; do [[ $1 == --array=* ]] && last=${1##*-}; shift; done
job=$(cat "$1"); shift
for task in $(seq "$last"); do SLURM_ARRAY_TASK_ID=$task sh -c "$job" job "$@" >&2; done
echo 17
"""


class Recipes(Project):
    def recipe(self, name, code, *arguments, **environment):
        for tool, text in (("frail", FRAIL), ("sbatch", SBATCH)):
            self.write("bin/" + tool, text)
            (self.folder / "bin" / tool).chmod(0o755)
        if not (self.folder / "stuck").exists():
            os.mkfifo(self.folder / "stuck")
        environment = {**os.environ, "PATH": f"{self.folder}/bin:{os.environ['PATH']}", **environment}
        done = subprocess.run([ROOT / "recipes" / name, "my shards", "3", *arguments], cwd=self.folder, env=environment,
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, code, done.stderr)
        merged = self.folder / "my shards/report.json"
        return essence(json.loads(merged.read_text())) if merged.exists() else None

    ARGUMENTS = (ELECTION, "--topology", "trees(2..4)")

    def test_gnu_parallel_retries_a_killed_worker(self):
        merged = self.recipe("parallel.sh", 1, *self.ARGUMENTS, RIFFLE="frail", PARALLEL_HOME=str(self.folder))
        self.assertTrue((self.folder / "killed").exists())
        self.assertEqual(merged, essence(self.report(1, *self.ARGUMENTS)))

    def test_slurm(self):
        merged = self.recipe("slurm.sh", 0, *self.ARGUMENTS, RIFFLE=str(BINARY))
        self.assertEqual(merged, essence(self.report(1, *self.ARGUMENTS)))

    def test_reports_are_those_of_the_merge(self):
        whole = essence(self.report(1, *self.ARGUMENTS, "--html", "whole.html"))
        violated = sum(claim["verdict"] == "violated" for claim in whole["checks"][0]["claims"])
        for name, code in (("parallel.sh", 1), ("slurm.sh", 0)):
            with self.subTest(name):
                shutil.rmtree(self.folder / "my shards", ignore_errors=True)
                out = self.folder / f"out of {name}"
                merged = self.recipe(name, code, *self.ARGUMENTS, "--junit", out / "r.xml", f"--json={out}/r.json",
                                     "--threads", "2", "--html", out / "r.html", "--trace-dir", out / "traces",
                                     RIFFLE=str(BINARY), PARALLEL_HOME=str(self.folder))
                self.assertEqual(merged, whole)
                self.assertEqual(essence(json.loads((out / "r.json").read_text())), merged)
                self.assertEqual(len(ElementTree.parse(out / "r.xml").findall(".//failure")), violated)
                self.assertNotIn("in this shard", (out / "r.html").read_text())
                self.assertTrue(list((out / "traces").glob("*.witness.trace.json")))

    def test_a_sweep_that_cannot_run_leaves_no_green_report_and_every_input(self):
        self.riffle(0, "check", "specs", "--junit", "r.xml")
        self.write("my shards/2.json", '{"agents": []}')
        self.assertIsNone(self.recipe("parallel.sh", 2, "specs", "--junit", "r.xml", RIFFLE=str(BINARY),
                                      PARALLEL_HOME=str(self.folder)))
        self.assertFalse((self.folder / "r.xml").exists())
        self.assertEqual((self.folder / "my shards/2.json").read_text(), '{"agents": []}')
