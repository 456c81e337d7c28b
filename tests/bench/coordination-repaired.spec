# A row of the benchmark; see coordination.py.
model "../../models/coordination/repaired.rfl"
import "../../specs/coordination/claims.rfl"

check repaired-triples-2x3-len3-open {
  routes 3 on 2x3 length 3 open; timing async
  claims no_collision, no_deadlock
}
