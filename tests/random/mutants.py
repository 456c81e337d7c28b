#!/usr/bin/env python3
"""Shows that the tests of reductions and of the symbolic engine have teeth: takes out each condition that their
soundness rests on, in a copy of the project, and expects them to fail.
It rebuilds for each, so it is not part of scripts/test.

    tests/random/mutants.py [NAME...]
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# A name, a file, the text to replace and its replacement.
MUTANTS = [
    ("visible-steps", "verify/reduce/persistent_sets.cpp", "&& (label & system::label_watched) == 0", ""),
    ("cycles", "verify/reduce/persistent_sets.cpp", " && !local.may_loop", ""),
    ("arrivals", "verify/reduce/persistent_sets.cpp", "(places_[to].sensitive & port) != 0", "false"),
    ("relays", "verify/reduce/persistent_sets.cpp",
     "places_[node].waiting | outlook.arriving", "places_[node].waiting"),
    ("overtaking", "verify/reduce/persistent_sets.cpp",
     " && reference.channels()[id].order == system::Order::fifo", ""),
    ("unfinished-prospects", "verify/reduce/local_automata.cpp", "port});\n      complete_ = false;", "port});"),
    ("time", "verify/reduce/soundness.cpp", "if (clocked || instant)", "if (clocked)"),
    ("faults", "verify/reduce/soundness.cpp", "budgets != system::Budgets{} ||",
     "budgets[system::loss] != 0 || budgets[system::duplication] != 0 ||"),
    ("kept-messages", "verify/reduce/soundness.cpp", " || !consumes(order))", ")"),
    ("throttles", "verify/reduce/soundness.cpp", "if (!throttles.empty())", "if (false)"),
    ("inboxes", "verify/reduce/soundness.cpp", "reads_others || reads_inbox", "reads_others"),
    ("timeouts", "verify/reduce/soundness.cpp", "has_timeout || has_round", "has_round"),
    ("step-claims", "lang/claim_kinds.hpp", "every_step, may_change", "every_step, keeps"),
    ("recoverable-claims", "lang/claim_kinds.hpp", "condition, none, may_change", "condition, none, keeps"),
    ("can", "verify/reduce/soundness.cpp", "!claim_case.uses_can &&", ""),
    ("until", "verify/reduce/soundness.cpp", " && !claim_case.what.condition", ""),
    ("endless-bounds", "verify/explicit/explicit_engine.cpp",
     "if (reduced && std::ranges", "if (false && reduced && std::ranges"),
    ("channel-claims", "verify/explicit/state_space.cpp",
     "return eval::reads_channels(", "return false && eval::reads_channels("),
    ("shared-reachability", "lang/claim_kinds.hpp", "keeps, proves_none", "keeps, proves_each"),
    ("shared-restarts", "verify/reduce/soundness.cpp", " && environment.budgets[system::crash_restart] == 0", ""),
    ("sliced-errors", "lang/analysis/slice.cpp", "return !for_ghosts_ &&", "return false &&"),
    ("sliced-branches", "lang/analysis/slice.cpp", "keep_branches_ && term.point != unset", "false"),
    ("grading", "system/progress_measure.cpp", "basis_.has_bare_steps()", "false"),
]
SYMBOLIC_MUTANTS = [
    ("one-firing", "diagram/relation.cpp", "        enqueue(target);", ""),
    ("stale-cache", "diagram/forest.cpp", "if (!marked[a] || !marked[b]", "if (!marked[b]"),
    ("unclosed-within", "diagram/relation.cpp", "unconstrained_ ? Edge{node}", "within != none ? Edge{node}"),
    ("late-messages", "verify/symbolic/events.cpp", "for (const Number local : locals)",
     "for (const Number local : std::span(locals).first(std::min<std::size_t>(locals.size(), 1)))"),
    ("pressing-age", "verify/symbolic/turns.cpp", "Throttled::either, environment.delay)", "Throttled::either, 0)"),
    ("lost-errors", "verify/symbolic/space.cpp", "Fate::fails; }", "Fate::waits; }"),
    ("unused-sources", "verify/symbolic/space.cpp", "event.own->used.has(source.value) ?", "event.taken ?"),
    ("unreached-premises", "eval/on_sets/evaluation.cpp", " && !context().empty()) question_", ") question_"),
    ("early-cut", "eval/on_sets/folds.cpp", "found == here ? everything_", "!found.empty() ? everything_"),
    ("no-recurrence", "verify/symbolic/recurrence.cpp", "return components.together(from, to);", "return from == to;"),
    ("false-potential", "verify/symbolic/potential.cpp", "if (known->second != due)", "if (false)"),
    ("weak-for-strong", "verify/symbolic/product.cpp", "if (!requirement.strong)", "if (requirement.strong)"),
]
TESTS = {"[reductions]": MUTANTS, "[diagram],[symbolic],[ltl]": SYMBOLIC_MUTANTS}


def passes(copy, tags, timeout):
    subprocess.run([copy / "scripts/build", "riffle_tests", "-DRIFFLE_TESTS=ON"], check=True, capture_output=True)
    try:
        tests = subprocess.run([copy / "build/riffle_tests", "--abort", tags], capture_output=True,
                               timeout=timeout)
    except subprocess.TimeoutExpired:  # a search that no longer ends
        return False
    return tests.returncode == 0


def main():
    survivors = 0
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch) / "riffle"
        shutil.copytree(ROOT, copy, ignore=lambda folder, _: [".git", "build", "build-sanitize"] if Path(folder) == ROOT else [])
        if not passes(copy, ",".join(TESTS), None):
            sys.exit("the tests fail without any change")
        for tags, (name, file, old, new) in ((tags, one) for tags in TESTS for one in TESTS[tags]):
            if sys.argv[1:] and name not in sys.argv[1:]:
                continue
            path = copy / "src" / file
            text = path.read_text()
            if text.count(old) != 1:
                sys.exit(f"{name}: {file} does not have this text exactly once: {old}")
            path.write_text(text.replace(old, new))
            survived = passes(copy, tags, 120)
            path.write_text(text)
            survivors += survived
            print(f"{name}: {'SURVIVED' if survived else 'caught'}", flush=True)
    return 1 if survivors else 0


if __name__ == "__main__":
    sys.exit(main())
