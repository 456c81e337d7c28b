"""A checked run of Riffle, timed from the start of the process to its exit."""

import json
from collections.abc import Sequence
from pathlib import Path

from process import Failure, Outcome, Settings, median

ROOT = Path(__file__).resolve().parents[2]


def measure(arguments: Sequence[str], settings: Settings, counts: tuple[int, int] | None = None,
            code: int = 0) -> Outcome:
    """It must exit with the code. The counts, if given, are the states and transitions of all checks."""
    command = [str(ROOT / "build/riffle"), "check", *arguments, "--threads", str(settings.threads), "--json", "-"]
    run = median(command, ROOT, settings, {}, code)
    checks = json.loads(run.output)["checks"]
    seen = sum(check["states"] for check in checks), sum(check["transitions"] for check in checks)
    if counts is not None and seen != counts:
        raise Failure(f"Riffle counted {seen}, not {counts}")
    return run
