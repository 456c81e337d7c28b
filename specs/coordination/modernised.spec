# The paper says that an agent that has locked R_nextlock never deadlocks. That is true of two agents on simple
# routes, and false of four at a crossroads.
model "../../models/coordination/modernised.rfl"
import "claims.rfl"

check default { scenario "scenarios.json" corridor; timing delay=1,gap=3; claims no_collision, no_deadlock, no_parking }
check pairs { routes 2 on 2x3 length 6 open; timing delay=1,gap=3; claims no_collision, no_deadlock, no_parking }

# Nobody travels against anybody here, so R_nextlock is just R_next. Each takes one cell, and all wait in a circle.
check crossroads { scenario "crossroads.json"; timing instant; expect no_deadlock violated }
check triangle { scenario "scenarios.json" triangle; timing delay=1,gap=3; expect no_deadlock violated }
check quadruples {
  routes 4 on 2x2 length 2 open
  timing instant
  claims no_collision, no_deadlock, no_parking
  expect no_deadlock violated on 48
}

# Competition is removed if heartbeats are more than two delays apart, or if locks are acknowledged.
check asynchronous { scenario "scenarios.json" crossing; claims no_collision; expect no_collision violated }
check acknowledged { scenario "scenarios.json" corridor; set acks=1 }
check delay_1_gap_3 { scenario "scenarios.json" crossing; timing delay=1,gap=3; claims no_collision }
check delay_1_gap_2 {
  scenario "scenarios.json" crossing; timing delay=1,gap=2; claims no_collision
  expect no_collision violated
}
check delay_2_gap_5 { scenario "scenarios.json" crossing; timing delay=2,gap=5; claims no_collision }
check delay_2_gap_4 {
  scenario "scenarios.json" crossing; timing delay=2,gap=4; claims no_collision
  expect no_collision violated
}
check delay_3_gap_7 { scenario "scenarios.json" crossing; timing delay=3,gap=7; claims no_collision }
check delay_3_gap_6 {
  scenario "scenarios.json" crossing; timing delay=3,gap=6; claims no_collision
  expect no_collision violated
}

check loops { scenario "scenarios.json" loops_crossing; timing delay=1,gap=3; expect no_starvation violated }

# Why the defaults are the kindest reading: each other choice deadlocks where they do not.
check precedes_any {
  scenario "scenarios.json" same_way_round; timing instant; set precedes=any
  expect no_deadlock violated
}
check nn_all { scenario "scenarios.json" corridor; timing delay=1,gap=3; set nn=all; expect no_deadlock violated }
check keep { scenario "scenarios.json" convoy; timing instant; set on_failure=keep; expect no_deadlock violated }
