#!/usr/bin/env python3
"""Compares Riffle's verdicts on the coordination algorithms with those of a separate plain explorer.

    tests/coordination/reference.py                  both tables
    tests/coordination/reference.py --table sweeps   only this one

expected.csv has a row for each scenario, algorithm, timing and reading. A 1 means that the fault can happen, and an
empty cell that the explorer met its state limit. `backlog` throttles the heartbeats. sweeps.csv has a row for each
family of routes and algorithm, with the number of tuples that are not doomed and can deadlock.

Other options, such as --threads, go to `riffle check`.
"""

import argparse
import csv
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
SPECS = ROOT / "specs/coordination"
CLAIMS = {"collision": "no_collision", "deadlock": "no_deadlock", "parked": "no_parking", "starvation": "no_starvation"}

Row = dict[str, str]
Report = dict[str, Any]  # of one check


@dataclass(frozen=True)
class Case:
    """One check of one algorithm, and the figures that its report must have."""

    row: Row
    lines: list[str]
    expected: dict[str, str]
    figures: Callable[[Report], dict[str, str]]


def read(name: str) -> list[Row]:
    with open(HERE / name, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def assumptions(row: Row) -> list[str]:
    timing = re.sub(r"D(\d+)H(\d+)", r"delay=\1,gap=\2", row["regime"]).replace("none", "async")
    lines = [f"timing {timing}"]
    lines += [f"set {option}" for option in row["options"].split() if not option.startswith("backlog=")]
    if row.get("backlog"):
        lines.append(f"throttle heartbeat {row['backlog']}")
    return lines


def verdicts(report: Report) -> dict[str, str]:
    return {claim["name"]: claim["verdict"] for claim in report["claims"]}


def scenario_case(row: Row) -> Case:
    expected = {claim: "violated" if row[column] == "1" else "holds" for column, claim in CLAIMS.items() if row[column]}
    if row["algorithm"] == "ideal":
        expected["doomed"] = "holds" if row["doomed"] == "1" else "violated"
    lines = [f'scenario "{SPECS}/scenarios.json" {row["scenario"]}', f"claims {', '.join(expected)}"]
    return Case(row, lines + assumptions(row), expected, verdicts)


def counts(report: Report) -> dict[str, str]:
    (claim,) = report["claims"]
    deadlocks = claim.get("failing_instances", claim["verdict"])
    return {"tuples": str(report["instances"]), "doomed": str(report["set_aside"]), "deadlocks": str(deadlocks)}


def sweep_case(row: Row) -> Case:
    lines = [f"routes {row['routes']}", f'only where "{SPECS}/ideal.spec" doomed violated', "claims no_deadlock"]
    return Case(row, lines + assumptions(row), {key: row[key] for key in ("tuples", "doomed", "deadlocks")}, counts)


def scenario_cases() -> list[Case]:
    return [case for case in map(scenario_case, read("expected.csv")) if case.expected]


def sweep_cases() -> list[Case]:
    return [sweep_case(row) for row in read("sweeps.csv")]


def run(algorithm: str, cases: Sequence[Case], options: Sequence[str]) -> list[Report]:
    """Checks the cases in one process, with the model and the claims of the algorithm's own spec."""
    own = (SPECS / f"{algorithm}.spec").read_text(encoding="utf-8")
    text = re.sub(r'^(model|import) "', lambda line: f"{line[0]}{SPECS}/", own.split("\ncheck ")[0], flags=re.MULTILINE)
    text += "".join(f"\ncheck row_{i} {{ {'; '.join(case.lines)} }}" for i, case in enumerate(cases))
    with tempfile.TemporaryDirectory() as folder:
        spec = Path(folder, f"{algorithm}.spec")
        spec.write_text(text, encoding="utf-8")
        command = [str(ROOT / "build/riffle"), "check", str(spec), "--keep-going", "--json", "-", *options]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if result.returncode not in (0, 1, 3):
        raise RuntimeError(f"riffle exited with {result.returncode} on {algorithm}: {result.stderr[-1000:]}")
    reports: list[Report] = json.loads(result.stdout)["checks"]
    return reports


def differences(cases: Sequence[Case], options: Sequence[str]) -> list[str]:
    found = []
    for algorithm in dict.fromkeys(case.row["algorithm"] for case in cases):
        batch = [case for case in cases if case.row["algorithm"] == algorithm]
        for case, report in zip(batch, run(algorithm, batch, options), strict=True):
            figures = case.figures(report)
            wrong = [f"{key} is {value}" for key, value in figures.items() if value != case.expected.get(key)]
            if figures != case.expected:
                found.append(f"{','.join(case.row.values())}: {', '.join(wrong)}")
    return found


def main() -> int:
    tables = {"scenarios": scenario_cases, "sweeps": sweep_cases}
    cli = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    cli.add_argument("--table", choices=tables, help="only this table")
    cli.add_argument("--rows", default="", metavar="REGEX", help="only the rows in which this is found")
    chosen, options = cli.parse_known_args()
    cases = [case for name, table in tables.items() if chosen.table in (None, name) for case in table()]
    cases = [case for case in cases if re.search(chosen.rows, ",".join(case.row.values()))]
    if not cases:
        cli.error(f"no row matches '{chosen.rows}'")
    found = differences(cases, options)
    print(*found, f"{len(cases) - len(found)} of {len(cases)} rows agree", sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
