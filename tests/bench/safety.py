"""The tables of unreduced invariant checks: Riffle's whole process against the search alone of SPIN and Rumur."""

import tempfile
from dataclasses import replace
from pathlib import Path

import peers
import riffle
from guarded import Model
from process import Outcome, Settings
from table import Cells, Table
from workloads import KNOWN, workload


def memory(run: Outcome, states: int) -> str:
    return f"{run.peak_bytes / 2**20:.0f} ({run.peak_bytes / states:.1f})"


def compare(row: str, model: Model, counts: tuple[int, int], settings: Settings, depth: int = 10_000) -> Cells:
    states = counts[0]
    arguments = ["tests/bench", "--check", row, "--no-reduce"]
    ours = riffle.measure(arguments, settings, counts)
    alone = riffle.measure(arguments, replace(settings, threads=1), counts)
    spin = peers.measure_all(peers.spin_plans(model, states, settings.threads, depth), counts, settings)
    rumur = peers.measure_all(peers.rumur_plans(model, states, settings.threads), counts, settings)

    def timing(result: peers.Result) -> str:
        return f"{result.search.seconds:.2f} + {result.build_seconds:.1f} ({result.name})"

    # Each ratio is against the peers' best figure, whichever configuration gave it.
    searches = [result.search for result in spin + rumur]
    return {
        "States": f"{states:,}",
        "Riffle, s": f"{ours.seconds:.3f}",
        "One thread, s": f"{alone.seconds:.3f} ({alone.seconds / ours.seconds:.2f}x)",
        "SPIN search + build, s": timing(spin[0]),
        "Rumur search + build, s": timing(rumur[0]),
        "Faster by": f"{min(run.seconds for run in searches) / ours.seconds:.1f}x",
        "Riffle, MiB (B/state)": memory(ours, states),
        "SPIN, MiB (B/state)": memory(spin[0].search, states),
        "Rumur, MiB (B/state)": memory(rumur[0].search, states),
        "Smaller by": f"{min(run.peak_bytes for run in searches) / ours.peak_bytes:.1f}x",
    }


def with_trace(row: str, settings: Settings) -> Cells:
    """The row's spec, with a further claim that every final state violates."""
    check = row.removesuffix("-trace")
    folder = riffle.ROOT / "tests/bench"
    text = next(text for spec in folder.glob("*.spec") if f"check {check} {{" in (text := spec.read_text()))
    text = text.replace('model "', f'model "{folder}/').replace(f"{check} {{", f"{check} {{ expect goes_on violated;")
    with tempfile.TemporaryDirectory() as scratch:
        spec = Path(scratch, "trace.spec")
        spec.write_text(f"{text}at_end goes_on: false\n")
        run = riffle.measure([str(spec), "--check", check, "--no-reduce"], settings, KNOWN[check])
    return {"Seconds": f"{run.seconds:.2f}", "MiB (B/state)": memory(run, KNOWN[check][0])}


LARGE = [row for row, (states, _) in KNOWN.items() if states > 5_000_000]
TABLE = Table(
    title="Invariants, unreduced",
    rows=list(KNOWN),
    default_rows=LARGE,
    measure=lambda row, settings: compare(row, workload(row), KNOWN[row], settings),
)
TRACE_TABLE = Table(
    title="With a trace to a final state",
    rows=[f"{row}-trace" for row in KNOWN],
    default_rows=[f"{row}-trace" for row in LARGE],
    measure=with_trace,
)
