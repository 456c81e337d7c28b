# The progress claim of alternating-bit.spec under the default, weak fairness: every copy may be lost.
model "../../models/textbook/alternating-bit.rfl"

const s = the(Sender)
const r = the(Receiver)

initially same_bit: s.bit == r.bit
constraint short_queues: size(in_flight(data)) <= 2 and size(in_flight(ack)) <= 2

ltl delivered: s.acked != s.bit leadsto s.acked == s.bit

check weak_fairness { expect delivered violated }
