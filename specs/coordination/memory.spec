# The paper says that locks remove competition. They do if heartbeats are more than two delays apart.
model "../../models/coordination/memory.rfl"
import "claims.rfl"

check default { scenario "scenarios.json" crossing; timing delay=1,gap=3; claims no_collision, no_deadlock, no_parking }

check asynchronous { scenario "scenarios.json" crossing; claims no_collision; expect no_collision violated }
check acknowledged { scenario "scenarios.json" crossing; set acks=1 }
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

# Locking one action ahead does not prevent blocking, which is why the paper goes on to `modernised`.
check corridor { scenario "scenarios.json" corridor; timing delay=1,gap=3; expect no_deadlock violated }
check pairs {
  routes 2 on 2x3 length 6 leave
  only where "ideal.spec" doomed violated
  timing instant
  claims no_collision, no_deadlock, no_parking
  expect no_deadlock violated on 2268
}

check loops { scenario "scenarios.json" loops_crossing; timing delay=1,gap=3; expect no_starvation violated }
