"""The table of unreduced invariant checks: Riffle's whole process against the search alone of SPIN and Rumur."""

from dataclasses import replace

import peers
import riffle
from guarded import Model
from process import Outcome, Settings
from table import Cells, Table
from workloads import KNOWN, workload


def compare(row: str, model: Model, counts: tuple[int, int], settings: Settings, depth: int = 10_000) -> Cells:
    states = counts[0]
    arguments = ["tests/bench", "--check", row, "--no-reduce"]
    ours = riffle.measure(arguments, settings, counts)
    alone = riffle.measure(arguments, replace(settings, threads=1), counts)
    spin = peers.measure_all(peers.spin_plans(model, states, settings.threads, depth), counts, settings)
    rumur = peers.measure_all(peers.rumur_plans(model, states, settings.threads), counts, settings)

    def memory(run: Outcome) -> str:
        return f"{run.peak_bytes / 2**20:.0f} ({run.peak_bytes / states:.1f})"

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
        "Riffle, MiB (B/state)": memory(ours),
        "SPIN, MiB (B/state)": memory(spin[0].search),
        "Rumur, MiB (B/state)": memory(rumur[0].search),
        "Smaller by": f"{min(run.peak_bytes for run in searches) / ours.peak_bytes:.1f}x",
    }


TABLE = Table(
    title="Invariants, unreduced",
    rows=list(KNOWN),
    default_rows=[row for row, (states, _) in KNOWN.items() if states > 5_000_000],
    measure=lambda row, settings: compare(row, workload(row), KNOWN[row], settings),
)
