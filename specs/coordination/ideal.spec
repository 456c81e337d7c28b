model "../../models/coordination/ideal.rfl"
import "claims.rfl"

# Whatever the schedule, some agent neither finishes nor keeps moving. Other specs leave such starts out, with
# `only where "ideal.spec" doomed violated`.
ltl doomed: any(p in nodes: eventually always (not p.finished() and not did(p, advance)))

check default { scenario "scenarios.json" crossing; claims no_collision, no_deadlock, no_parking }

# Two agents can walk into a corridor from both ends, but a good schedule exists.
check corridor {
  scenario "scenarios.json" corridor
  expect no_deadlock violated
  expect doomed violated
}

# The paper's own example of blocking starts too late for any algorithm.
check paper_example { scenario "scenarios.json" paper_example; expect no_deadlock violated }

# An agent whose goal lies on another's route is in the way for good. That is not a deadlock.
check parked {
  scenario "scenarios.json" parked
  expect no_parking violated
  expect doomed violated
}

# On cyclic routes an agent can starve where they cross, though not where one follows the other.
check loops { scenario "scenarios.json" loops_crossing; expect no_starvation violated; expect doomed violated }
check ring { scenario "scenarios.json" ring; expect doomed violated }
