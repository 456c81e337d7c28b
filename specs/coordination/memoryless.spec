# The paper says that announcements remove competition. They do if heartbeats are more than two delays apart.
model "../../models/coordination/memoryless.rfl"
import "claims.rfl"

check default { scenario "scenarios.json" crossing; timing delay=1,gap=3; claims no_collision, no_deadlock, no_parking }

# Without timing the channels grow without bound. The collision is found all the same, with a throttle or without.
check asynchronous { scenario "scenarios.json" crossing; claims no_collision; expect no_collision violated }
check throttled { scenario "scenarios.json" crossing; throttle heartbeat 2; expect no_collision violated }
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

check corridor { scenario "scenarios.json" corridor; timing delay=1,gap=3; expect no_deadlock violated }

# One agent keeps moving, and the other never does.
check shuttles { scenario "scenarios.json" shuttles; timing delay=1,gap=3; expect no_deadlock violated }
