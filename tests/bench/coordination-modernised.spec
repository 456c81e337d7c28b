# A row of the benchmark; see coordination.py.
model "../../models/coordination/modernised.rfl"
import "../../specs/coordination/claims.rfl"

check modernised-block-delay2-gap5 {
  scenario "../../specs/coordination/scenarios.json" block; timing delay=2,gap=5
  claims no_collision, no_deadlock
  expect no_deadlock violated
}
