"""Files that users have stored still open. The samples in stored/ are never made again: a new format gets a folder."""
import hashlib
import json
import shutil

from cli_test import ROOT, Project
from shards_test import essence

SWEEP = ("gossip.spec", "--keep-going")


class FormatOne(Project):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "tests/stored", self.folder, dirs_exist_ok=True)
        self.whole = essence(self.report(0, *SWEEP))
        self.assertEqual(self.whole["checks"][0]["claims"][0]["failing_instances"], 96)

    def test_a_trace(self):
        self.assertIn("low still fails", self.riffle(1, "replay", "format-1/gossip.sweep.low.trace.json").stdout)

    def test_a_certificate(self):
        self.assertEqual(self.riffle(0, "certify", "format-1/certificate.zst").stdout.count("  proved "), 4)

    def test_a_shard_joins_a_new_one(self):
        self.riffle(0, "check", *SWEEP, "--shard", "2/2", "--json", "2.json")
        merged = self.riffle(0, "merge", "format-1/shard.json", "2.json", "--json", "-")
        self.assertEqual(essence(json.loads(merged.stdout)), self.whole)

    def test_a_sweep_goes_on_from_its_middle(self):
        self.assertEqual(essence(self.report(0, *SWEEP, "--resume", "format-1/resume.json")), self.whole)

    def test_the_version_of_riffle_does_not_matter(self):
        report = json.loads((self.folder / "format-1/shard.json").read_text())
        record = report["shard"]
        record["job"]["version"] = "0.0.1"
        del record["sha256"]
        text = json.dumps(record, sort_keys=True, separators=(",", ":"))
        record["sha256"] = hashlib.sha256(text.encode()).hexdigest()
        self.write("format-1/shard.json", json.dumps(report))
        self.test_a_shard_joins_a_new_one()
