"""The table of coordination checks: Riffle's whole process against a plain explorer written for this one problem.

That explorer is single-threaded C++ and is not part of the project, so its times are not measured here. They are the
figures that came with the reference verdicts in tests/coordination.
"""

import json
from dataclasses import replace

import riffle
from process import Settings
from table import Cells, Table

# The plain explorer's seconds, and Riffle's options.
ROWS: dict[str, tuple[float, list[str]]] = {
    "repaired-triples-2x3-len3-open": (29.0, []),
    "modernised-block-delay2-gap5": (0.9, ["--no-reduce"]),
    "atomic-triples-2x3-len5-open": (12.0, []),
}


def measure(row: str, settings: Settings) -> Cells:
    plain, options = ROWS[row]
    arguments = [f"tests/bench/coordination-{row.split('-')[0]}.spec", "--check", row, *options]
    ours = riffle.measure(arguments, settings)
    alone = riffle.measure(arguments, replace(settings, threads=1))
    (check,) = json.loads(ours.output)["checks"]
    return {
        "Instances": f"{check['instances']:,}",
        "States visited": f"{check['states']:,}",
        "Riffle, s": f"{ours.seconds:.2f}",
        "One thread, s": f"{alone.seconds:.2f}",
        "Plain explorer, s (quoted)": f"{plain:g}",
        "Faster by": f"{plain / ours.seconds:.1f}x",
    }


TABLE = Table(title="Coordination: collisions and deadlock", rows=list(ROWS), default_rows=list(ROWS), measure=measure)
