"""The tables of every shipped spec: with reductions and without, and in each engine."""

import json

import riffle
from process import Failure, Settings
from table import Cells, Table

SPECS = riffle.ROOT / "specs"
ROWS = sorted(path.relative_to(SPECS).with_suffix("").as_posix() for path in SPECS.rglob("*.spec"))


def verdicts(report: str) -> list[list[object]]:
    return [[claim.get(key) for key in ("name", "verdict", "max", "min", "failing_instances")]
            for check in json.loads(report)["checks"] for claim in check["claims"]]


def measure(row: str, settings: Settings) -> Cells:
    commands = [f"specs/{row}.spec"], [f"specs/{row}.spec", "--no-reduce"]
    reduced, full = (riffle.measure(command, settings) for command in commands)
    if verdicts(reduced.output) != verdicts(full.output):
        raise Failure("the verdicts or figures differ")
    states = [sum(check["states"] for check in json.loads(run.output)["checks"]) for run in (reduced, full)]
    return {
        "States": f"{states[0]:,}",
        "Unreduced": f"{states[1]:,}",
        "Seconds": f"{reduced.seconds:.3f}",
        "Unreduced, s": f"{full.seconds:.3f}",
        "Time ratio": f"{reduced.seconds / full.seconds:.2f}",
    }


def measure_engines(row: str, settings: Settings) -> Cells:
    runs = {name: riffle.measure([f"specs/{row}.spec", "--engine", name], settings)
            for name in ("auto", "explicit", "symbolic")}
    if any(verdicts(run.output) != verdicts(runs["auto"].output) for run in runs.values()):
        raise Failure("the verdicts or figures differ")
    return {f"{name}, s": f"{run.seconds:.3f}" for name, run in runs.items()}


ENGINE_TABLE = Table(title="Shipped specs, in each engine", rows=ROWS, default_rows=ROWS, measure=measure_engines)
TABLE = Table(title="Shipped specs, reduced against unreduced", rows=ROWS, default_rows=ROWS, measure=measure)
