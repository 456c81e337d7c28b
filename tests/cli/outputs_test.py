"""No output replaces an input, and an output that fails costs no other."""
import json
import os
from xml.etree import ElementTree

from tests.harness import MODEL, SPEC, Project

TRACE = "traces/ping.too-big.small.trace.json"

# Every way to name a file for Riffle to write, but the last word.
WRITERS = [
    *(("check", "specs", option) for option in ("--json", "--junit", "--html", "--certificate", "--resume")),
    *(("merge", "shard.json", option) for option in ("--json", "--junit", "--html")),
    *(("replay", TRACE, option) for option in ("--html", "--svg", "--mermaid", "--itf")),
    ("step", "specs/ping.spec", "--dot"),
]

# None of these is read by those commands.
INPUTS = {
    "other.spec": SPEC,
    "new.spec": "",
    "other.rfl": MODEL,
    "scenario.json": '{"format": 1, "agents": [{"route": ["a"]}]}',
    "net.xml": '<?xml version="1.0" encoding="UTF-8"?>\n<graphml/>',
    "net.dot": "digraph states { a -> b }",
    "net.csv": "a,b\n",
    "edges": "a b\n",
    "edges.json": "a b\n",
    "plan.svg": "Agent 0: (0,0)->\n",
    "room.map": "type octile\n",
    "room.scen": "version 1\n",
    "plan.txt": "Agent 0: (0,0)->\n",
}


class Outputs(Project):
    def setUp(self):
        super().setUp()
        self.riffle(0, "check", "specs", "--trace-dir", "traces")
        self.riffle(0, "check", "specs", "--shard", "1/1", "--json", "shard.json")

    def test_a_forgotten_file_name_costs_no_spec(self):
        self.write("specs/a.spec", SPEC)
        done = self.riffle(2, "check", "--html", "specs/a.spec", "specs/ping.spec")
        self.assertIn("'specs/a.spec': it exists, and is not an output of Riffle", done.stderr)
        self.assertEqual((done.stdout, (self.folder / "specs/a.spec").read_text()), ("", SPEC))

    def test_no_output_replaces_an_input(self):
        for name, text in INPUTS.items():
            self.write(name, text)
            (self.folder / f"{name}.html").symlink_to(name)
            for target in (name, f"{name}.html"):
                with self.subTest(target):
                    for writer in WRITERS:
                        self.assertIn("not an output", self.riffle(2, *writer, target).stderr)
                    self.riffle(2, "step", "specs/ping.spec", input=f"save {target}\n")
                    self.riffle(2, "check", "specs", "--trace-dir", target)
                    self.assertEqual((self.folder / name).read_text(), text)

    def test_every_output_replaces_itself_and_an_empty_file(self):
        for writer in WRITERS:
            with self.subTest(writer):
                self.write("out", "")
                for _ in range(2):
                    self.riffle(int(writer[0] == "replay"), *writer, "out")
                self.assertGreater((self.folder / "out").stat().st_size, 0)
        self.riffle(0, "check", "specs", "--trace-dir", "traces")

    def test_the_report_of_another_tool_is_replaced(self):
        self.write("r.json", '{"passed": 3}')
        self.write("r.xml", "<testsuite/>")
        self.riffle(0, "check", "specs", "--json", "r.json", "--junit", "r.xml")
        self.assertIn("checks", json.loads((self.folder / "r.json").read_text()))
        self.assertEqual(ElementTree.parse(self.folder / "r.xml").getroot().tag, "testsuites")

    def test_a_trace_that_is_refused_costs_no_report(self):
        os.remove(self.folder / TRACE)
        (self.folder / TRACE).symlink_to("../specs/ping.rfl")
        self.riffle(2, "check", "specs", "--trace-dir", "traces", "--json", "r.json")
        self.assertEqual((self.folder / "specs/ping.rfl").read_text(), MODEL)
        self.assertEqual(len(json.loads((self.folder / "r.json").read_text())["checks"]), 2)

    def test_a_full_disk_under_one_report_costs_no_other(self):
        self.riffle(2, "check", "specs", "--json", "/dev/full", "--junit", "r.xml")
        self.assertEqual(ElementTree.parse(self.folder / "r.xml").getroot().get("failures"), "0")
