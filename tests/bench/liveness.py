"""The table of a liveness check under weak fairness: Riffle's whole process against the search alone of `pan -a -f`."""

from collections.abc import Callable
from dataclasses import replace

import peers
import riffle
from guarded import Step, flatten
from process import Outcome, Settings
from syntax import promela
from table import Cells, Table
from workloads import KNOWN, workload

# SPIN is fair to processes, and pays for each. Riffle's fairness takes one for each node and each channel. The claim
# holds with any grouping, since every run ends, so the coarsest is timed too: it is the best case for SPIN.
GROUPINGS: dict[str, Callable[[Step], str]] = {
    "a process for each node and channel": lambda step: step.recv or f"node{step.node}",
    "one process": lambda step: "system",
}
MOST_STATES_FOR_ALL_GROUPINGS = 1_000_000  # above it only the best case is run, since the other takes many minutes


def spin_plan(name: str, system: str) -> peers.Plan:
    model = workload(system)
    owners = [GROUPINGS[name](step) for step in model.steps]
    nodes = sorted({step.node for step in model.steps})
    claim = " && ".join(f"[] (mode{p} == 1 -> <> (mode{p} == 2))" for p in nodes)
    text = f"{promela(replace(flatten(model), invariant='true'), owners)}\nltl no_starvation {{ {claim} }}"
    flags = f"-O3 -march=native -w -DNOBOUNDCHECK -DNOREDUCE -DNFAIR={len(set(owners)) // 4 + 2} -DMEMLIM=12000".split()
    build = [["spin", "-a", "model.pml"], ["gcc", *flags, "-o", "pan", "pan.c"]]
    run = ["./pan", "-a", "-f", "-n", "-m100000", f"-w{KNOWN[system][0].bit_length() + 3}"]
    return peers.Plan(name, {"model.pml": text}, build, run, peers.SPIN)


def measure(row: str, settings: Settings) -> Cells:
    system = row.replace("no-starvation", "ricart-agrawala")
    counts = KNOWN[system]

    def check(name: str, threads: int) -> Outcome:
        arguments = ["tests/bench", "--check", name, "--no-reduce"]
        return riffle.measure(arguments, replace(settings, threads=threads), counts)

    ours, alone, invariant = check(row, settings.threads), check(row, 1), check(system, settings.threads)
    names = list(GROUPINGS) if counts[0] <= MOST_STATES_FOR_ALL_GROUPINGS else ["one process"]
    # SPIN counts the states of its product, which are not the system's.
    spin = peers.measure_all([spin_plan(name, system) for name in names], None, settings)
    cells = {
        "States": f"{counts[0]:,}",
        "Riffle, s": f"{ours.seconds:.3f}",
        "One thread, s": f"{alone.seconds:.3f}",
        "Against an invariant": f"{ours.seconds / invariant.seconds:.1f}x",
    }
    for result in spin:
        cells[f"SPIN, {result.name}: search + build, s"] = f"{result.search.seconds:.2f} + {result.build_seconds:.1f}"
    return cells | {
        "Faster by": f"{spin[0].search.seconds / ours.seconds:.1f}x",
        "Riffle, MiB": f"{ours.peak_bytes / 2**20:.0f}",
        "SPIN, MiB": f"{min(result.search.peak_bytes for result in spin) / 2**20:.0f}",
    }


TABLE = Table(
    title="Liveness under weak fairness",
    rows=["no-starvation-3-1", "no-starvation-3-3", "no-starvation-4-1"],
    default_rows=["no-starvation-4-1"],
    measure=measure,
)
