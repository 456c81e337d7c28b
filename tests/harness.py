"""What the tests of the real binary share."""
import json
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BINARY = ROOT / "build" / "riffle"

MODEL = """\
param start: int = 1
param spare: int = 0
message ping(k: int)
message pong

process Node {
  var got = 0
  run {
    if initiator {
      send ping(start) to neighbours
      receive pong
    } else {
      receive ping(k) from q
      got = k
      send pong to q
    }
  }
}
"""

SPEC = """\
model "ping.rfl"
invariant small: all(p in nodes: p.got < 2)
no_deadlock
bound sent: messages <= 2
bound quick: time <= 2
reachable heard: any(p in nodes: p.got > 0)

check pair { topology path(2); initiators 0 }
check too-big { topology path(2); initiators 0; set start=2; set spare=1; claims small, sent; expect small violated }
"""

ENDLESS = "process Node { var x = 0\n action count when true { x += 1 } }\n"


class Project(unittest.TestCase):
    """A scratch folder with one model and one spec."""

    def setUp(self):
        self.outside = Path(tempfile.mkdtemp(prefix="riffle test "))
        self.addCleanup(shutil.rmtree, self.outside)
        self.folder = self.outside / "project"
        self.write("specs/ping.rfl", MODEL)
        self.write("specs/ping.spec", SPEC)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def spec(self, text, model=MODEL):
        self.write("own.rfl", model)
        self.write("own.spec", 'model "own.rfl"\n' + text)
        return "own.spec"

    def riffle(self, code, command, *arguments, **options):
        limits = [] if "--timeout" in arguments else ["--timeout", "120"]
        limits += [] if "--max-memory" in arguments else ["--max-memory", "2G"]
        options = {"cwd": self.folder, "stdout": subprocess.PIPE, "input": "", **options}
        done = subprocess.run([BINARY, command, *arguments, *limits], stderr=subprocess.PIPE, encoding="utf-8",
                              **options)
        allowed = (0, 1, 3) if code is None else (code,)
        self.assertIn(done.returncode, allowed, f"{arguments}\n{done.stdout}\n{done.stderr}")
        return done

    def report(self, code, *arguments):
        return json.loads(self.riffle(code, "check", *arguments, "--json", "-").stdout)

    def claims(self, code, *arguments):
        return {claim["name"]: claim for claim in self.report(code, *arguments)["checks"][0]["claims"]}
