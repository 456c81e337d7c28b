# The other half of the paper's claim about messages; lock-price.rfl explains the measure.
model "../../models/coordination/memoryless.rfl"
import "lock-price.rfl"

bound at_least_price: messages >= price
bound above_price: messages > price
bound at_most_price: messages <= price

# Never fewer than `memory`. Just as many if no agent has to wait, and more without limit if one does.
check pairs {
  routes 2 on 2x3 length 6 open; timing instant
  expect above_price violated
  expect at_most_price violated
}
check triangle { scenario "scenarios.json" triangle; timing instant; claims at_least_price }

# If the lost flowchart does not report each resource taken, the claim is false.
check without_use_broadcast {
  scenario "scenarios.json" crossing; timing instant; set use_broadcast=0
  claims at_least_price
  expect at_least_price violated
}
