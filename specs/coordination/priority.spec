# The paper says that a hierarchy removes competition. It does if heartbeats are more than two delays apart.
model "../../models/coordination/priority.rfl"
import "claims.rfl"

check default { scenario "scenarios.json" crossing_far; timing delay=1,gap=3; claims no_collision, no_deadlock, no_parking }

check asynchronous { scenario "scenarios.json" crossing_far; claims no_collision; expect no_collision violated }
check delay_1_gap_3 { scenario "scenarios.json" crossing_far; timing delay=1,gap=3; claims no_collision }
check delay_1_gap_2 {
  scenario "scenarios.json" crossing_far; timing delay=1,gap=2; claims no_collision
  expect no_collision violated
}
check delay_2_gap_5 { scenario "scenarios.json" crossing_far; timing delay=2,gap=5; claims no_collision }
check delay_2_gap_4 {
  scenario "scenarios.json" crossing_far; timing delay=2,gap=4; claims no_collision
  expect no_collision violated
}
check delay_3_gap_7 { scenario "scenarios.json" crossing_far; timing delay=3,gap=7; claims no_collision }
check delay_3_gap_6 {
  scenario "scenarios.json" crossing_far; timing delay=3,gap=6; claims no_collision
  expect no_collision violated
}

# The lower agent gives way to a higher one that is waiting for it.
check inversion { scenario "scenarios.json" priority_inversion; timing delay=1,gap=3; expect no_deadlock violated }

# On cyclic routes an agent can starve where they cross, though not where one follows the other.
check loops { scenario "scenarios.json" loops_crossing; timing delay=1,gap=3; expect no_starvation violated }
check ring { scenario "scenarios.json" ring; timing delay=1,gap=3 }
