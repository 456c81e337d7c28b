# A row of the benchmark; see coordination.py.
model "../../models/coordination/atomic.rfl"
import "../../specs/coordination/claims.rfl"

check atomic-triples-2x3-len5-open {
  routes 3 on 2x3 length 5 open
  claims no_collision, no_deadlock
  expect no_deadlock violated on 1584
}
