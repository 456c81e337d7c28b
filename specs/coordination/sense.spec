# The paper says that looking before moving removes neither competition nor blocking. It is right.
model "../../models/coordination/sense.rfl"
import "claims.rfl"

check default {
  scenario "scenarios.json" corridor
  claims no_collision, no_deadlock, no_parking
  expect no_collision violated
  expect no_deadlock violated
}

# No delay is short enough, unless looking and moving are one step.
check no_delay { scenario "scenarios.json" crossing; timing delay=0,gap=1; expect no_collision violated }
check instant { scenario "scenarios.json" crossing; timing instant }

# On cyclic routes an agent can starve where they cross, though not where one follows the other.
check loops { scenario "scenarios.json" loops_crossing; timing instant; expect no_starvation violated }
check ring { scenario "scenarios.json" ring; timing instant }
