# One half of the paper's claim about messages; lock-price.rfl explains the measure.
model "../../models/coordination/memory.rfl"
import "lock-price.rfl"

bound at_most_price: messages <= price

check pairs { routes 2 on 2x3 length 6 open; timing instant }
check acknowledged {
  scenario "scenarios.json" crossing; set acks=1
  expect at_most_price violated    # acks are extra
}
