"""The table of how the time and the memory for each state grow, from about 2e7 states to 2e8 or more."""

import json

import riffle
from process import Settings
from table import Cells, Table

# A workload's check, and the option that makes its small and its large instance.
ROWS: dict[str, tuple[str, str, tuple[str, str]]] = {
    "ricart-agrawala-3-11-to-19": ("ricart-agrawala-3-10", "--set", ("entries=11", "entries=19")),
    "election-path-12-to-14": ("election-path-12", "--topology", ("path(12)", "path(14)")),
    "election-star-11-to-13": ("election-star-11", "--topology", ("star(11)", "star(13)")),
}


def measure(row: str, settings: Settings) -> Cells:
    name, option, values = ROWS[row]
    runs = [riffle.measure(["tests/bench", "--check", name, "--no-reduce", option, x], settings) for x in values]
    checks = [json.loads(run.output)["checks"][0] for run in runs]

    def growth(totals: list[float]) -> str:
        small, large = (total / check["states"] for total, check in zip(totals, checks))
        return f"{small:.1f} to {large:.1f} ({large / small:.2f}x)"

    return {
        "States": " to ".join(f"{check['states']:,}" for check in checks),
        "Transitions a state": growth([check["transitions"] for check in checks]),
        "Nanoseconds a state": growth([run.seconds * 1e9 for run in runs]),
        "Bytes a state": growth([run.peak_bytes for run in runs]),
    }


TABLE = Table(title="Growth, unreduced", rows=list(ROWS), default_rows=list(ROWS), measure=measure)
