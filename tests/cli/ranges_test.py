"""`set k=2..5` makes a parameter part of the family."""
import json

from tests.cli import shards_test
from tests.harness import Project

# The collector counts a vote from each of k voters, and each vote is worth `worth`.
VOTES = """\
param k: int = 1
param worth: int = 1
param quorum: int = 0
param allowed: set<int> = {1}
message vote
process Collector[1] {
  var total = 0
  on vote { total += worth }
}
process Voter[k] { run { send vote to Collector } }
"""

CLAIMS = """\
invariant small: the(Collector).total < 6
invariant bounded: the(Collector).total <= k * worth
bound votes: messages <= k
"""


class Ranges(Project):
    run_any, shards, traces = shards_test.Shards.run_any, shards_test.Shards.shards, shards_test.Shards.traces
    same_as_one_run = shards_test.Shards.same_as_one_run

    def setUp(self):
        super().setUp()
        self.spec(CLAIMS + "check all { set worth=1..3; set k=1..4 }\n", VOTES)

    def test_the_smallest_failing_values_are_found_and_all_are_counted(self):
        check = self.report(1, "own.spec", "--keep-going")["checks"][0]
        small, bounded, votes = check["claims"]
        self.assertEqual((check["instances"], small["failing_instances"]), (12, 5))
        self.assertEqual(small["counterexample"]["nodes"], 3)
        self.assertTrue(small["counterexample"]["instance"].endswith(", set k=2, set worth=3"))
        self.assertEqual((bounded["verdict"], votes["verdict"], votes["max"]), ("holds", "holds", 4))
        self.assertIn("complete(2..5)", self.riffle(1, "check", "own.spec").stdout)

    def test_a_range_is_the_sum_of_its_values(self):
        def states(value):
            report = self.report(0, "own.spec", "--claim", "bounded", "--no-reduce", "--set", value)
            return report["checks"][0]["states"]
        self.assertEqual(states("k=2..4"), sum(states(f"k={k}") for k in (2, 3, 4)))

    def test_fewer_nodes_come_before_smaller_values_and_id_orders_are_not_mixed_up(self):
        spec = self.spec("invariant low: all(p in nodes: p.x < 4)\ninvariant mine: all(p in nodes: p.mine < 9)\n",
                         "param k = 0\nprocess Node { var x = n + k\n var mine = id }\n")
        family = [spec, "--topology", "path(2..4)", "--ids", "any from 0", "--set", "k=-1..2"]
        for options in ([], ["--no-reduce"]):
            low = self.claims(1, *family, "--keep-going", *options)["low"]
            self.assertEqual((low["counterexample"]["nodes"], low["counterexample"]["instance"][-7:]), (2, "set k=2"))
            self.assertEqual(low["failing_instances"], 1 * 1 + 3 * 2 + 12 * 3)

    def test_another_line_may_use_the_value_and_a_set_is_no_range(self):
        spec = self.spec("invariant right: quorum == k / 2 + 1 and allowed == {2, 3} and the(Collector).total >= 0\n"
                         "check all { set k=1..4; set quorum=k / 2 + 1; set allowed=2..3; set worth=size(1..3) }\n",
                         VOTES)
        self.assertEqual(self.report(0, spec)["checks"][0]["instances"], 4)
        self.assertEqual(self.report(0, spec, "--set", "k=5..6")["checks"][0]["instances"], 2)

    def test_shards_merge_to_the_same_report_and_traces(self):
        self.assertEqual(self.same_as_one_run(1, "own.spec", "--keep-going", counts=(2, 5))["instances"], 12)

    def test_a_trace_replays_with_its_own_values(self):
        self.riffle(1, "check", "own.spec", "--trace-dir", "traces")
        trace, = (self.folder / "traces").iterdir()
        self.assertEqual(json.loads(trace.read_text())["settings"], [["set", "worth=3"], ["set", "k=2"]])
        self.assertIn("set k=2, set worth=3", self.riffle(1, "replay", trace).stdout)

    def test_a_sweep_resumes_in_the_middle_of_a_range(self):
        spec = self.spec("invariant low: all(p in nodes: p.x < 300000)\ncheck all { topology path(1); set k=1..3 }\n",
                         "param k = 1\nprocess Node { var x = 0\n action up when x < (k - 1) * 150000 { x += 1 } }\n")
        self.assertLess(self.report(3, spec, "--resume", "kept", "--max-memory", "24M")["checks"][0]["instances"], 3)
        low = self.claims(1, spec, "--resume", "kept")["low"]
        self.assertTrue(low["counterexample"]["instance"].endswith("set k=3"))

    def test_a_certificate_covers_each_value(self):
        self.riffle(0, "check", "own.spec", "--claim", "bounded", "--claim", "votes", "--certificate", "a.cert")
        self.assertIn("12 instances", self.riffle(0, "certify", "a.cert").stdout)

    def test_blanks_in_a_range_do_not_matter(self):
        for value in ("k=2..4", " k = 2 .. 4 "):
            self.assertEqual(self.report(0, "own.spec", "--claim", "bounded", "--set", value,
                                         "--set", "worth=1")["checks"][0]["instances"], 3)

    def test_bad_ranges(self):
        for value, cause in [("k=5..2", "is empty"), ("k=1..worth", "both ends"), ("worth=1..2000", "limit is 1,000"),
                             ("k=-1..1", "cannot have -1 nodes")]:
            self.assertIn(cause, self.riffle(2, "check", "own.spec", "--set", value).stderr)
