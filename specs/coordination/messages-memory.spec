# One half of the paper's claim about messages; lock-price.rfl explains the measure.
model "../../models/coordination/memory.rfl"
import "lock-price.rfl"

bound at_most_price: messages <= price
bound half_as_many_again: messages <= price + price / 2

check pairs { routes 2 on 2x3 length 6 open; timing instant; claims at_most_price }

# What it costs to do without timing: an ack for each lock.
check acknowledged { scenario "scenarios.json" crossing; set acks=1; expect at_most_price violated }
