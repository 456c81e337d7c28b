"""Files that users have stored still open. The samples in stored/ are never made again: a new format gets a folder."""
import hashlib
import json
import shutil

from tests.harness import ROOT, Project
from tests.cli.shards_test import essence

# The spec uses ids as numbers and does not say which, as format 1 allowed.
SWEEP = ("gossip.spec", "--keep-going")
LATER_SWEEP = ("relay.spec", "--keep-going")


def outcome(report):
    return [(check["instances"], [(claim["name"], claim["verdict"], claim.get("failing_instances"), claim.get("max"))
                                  for claim in check["claims"]]) for check in report["checks"]]


class Stored(Project):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "tests/stored", self.folder, dirs_exist_ok=True)

    def merged(self, code, *files):
        return json.loads(self.riffle(code, "merge", *files, "--json", "-").stdout)


class FormatOne(Stored):
    def whole(self):
        """Of today's spec with the same meaning."""
        text = (self.folder / "gossip.spec").read_text()
        self.write("today.spec", text.replace("ids any", "ids any from 0"))
        whole = outcome(self.report(0, "today.spec", "--keep-going"))
        self.assertEqual(whole[0][1][0], ("low", "violated", 96, None))
        return whole

    def test_a_trace(self):
        self.assertIn("low still fails", self.riffle(1, "replay", "format-1/gossip.sweep.low.trace.json").stdout)

    def test_a_certificate(self):
        self.assertEqual(self.riffle(0, "certify", "format-1/certificate.zst").stdout.count("  proved "), 4)

    def test_shards(self):
        self.assertEqual(outcome(self.merged(0, "format-1/shard.json", "format-1/shard-2.json")), self.whole())

    def test_a_sweep_goes_on_from_its_middle(self):
        for _ in range(2):
            self.assertEqual(outcome(self.report(0, *SWEEP, "--resume", "format-1/resume.json")), self.whole())

    def test_the_version_of_riffle_does_not_matter(self):
        report = json.loads((self.folder / "format-1/shard.json").read_text())
        record = report["shard"]
        record["job"]["version"] = "0.0.1"
        del record["sha256"]
        text = json.dumps(record, sort_keys=True, separators=(",", ":"))
        record["sha256"] = hashlib.sha256(text.encode()).hexdigest()
        self.write("format-1/shard.json", json.dumps(report))
        self.test_shards()

    def test_a_shard_joins_a_new_one_if_the_defaults_make_no_difference(self):
        self.riffle(0, "check", *LATER_SWEEP, "--shard", "2/2", "--json", "2.json")
        self.assertEqual(essence(self.merged(0, "format-1/relay-shard.json", "2.json")),
                         essence(self.report(0, *LATER_SWEEP)))
        self.riffle(None, "check", "assumed.spec", "--shard", "2/2", "--json", "2.json")
        self.assertIn("defaults differ", self.riffle(2, "merge", "format-1/assumed-1.json", "2.json").stderr)

    def test_what_was_assumed_is_stated_and_what_was_empty_does_not_hold(self):
        check = self.merged(1, "format-1/assumed-1.json", "format-1/assumed-2.json")["checks"][0]
        self.assertEqual((check["instances"], check["network"], check["timeouts"]),
                         (1, "fifo,restarts=1,write_ahead", "perfect"))
        self.assertEqual([claim["verdict"] for claim in check["claims"]],
                         ["holds", "violated", "vacuous", "incomplete"])
        proof = self.riffle(0, "certify", "format-1/assumed.zst").stdout
        self.assertRegex(proof, "proved +logged.*\n.*\n.*nonsense: it is vacuous.*\n.*terminates: a run is cut off")
        self.assertIn("still fails", self.riffle(1, "replay", "format-1/assumed.c.patient.trace.json").stdout)


class FormatTwo(Stored):
    def test_a_trace(self):
        self.assertIn("short still fails", self.riffle(1, "replay", "format-2/relay.sweep.short.trace.json").stdout)

    def test_a_certificate(self):
        self.assertEqual(self.riffle(0, "certify", "format-2/certificate.zst").stdout.count("  proved "), 3)

    def test_a_shard_joins_a_new_one(self):
        self.riffle(0, "check", *LATER_SWEEP, "--shard", "2/2", "--json", "2.json")
        self.assertEqual(essence(self.merged(0, "format-2/shard.json", "2.json")),
                         essence(self.report(0, *LATER_SWEEP)))

    def test_a_finished_sweep(self):
        self.assertEqual(essence(self.report(0, *LATER_SWEEP, "--resume", "format-2/resume.json")),
                         essence(self.report(0, *LATER_SWEEP)))


class FormatThree(Stored):
    def test_a_certificate_of_diagrams(self):
        self.assertEqual(self.riffle(0, "certify", "format-3/certificate.zst").stdout.count("  proved "), 3)
