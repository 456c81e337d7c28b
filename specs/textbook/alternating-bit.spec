model "../../models/textbook/alternating-bit.rfl"

const s = the(Sender)
const r = the(Receiver)

initially same_bit: s.bit == r.bit
constraint short_queues: size(in_flight(data)) <= 2 and size(in_flight(ack)) <= 2

step right_datum_acknowledged: s.acked != s.bit and s.acked' == s.bit implies r.datum == s.datum

# The state count is that of SpecifyingSystems/TLC/MCAlternatingBit in tlaplus/Examples.
check lossy { claims right_datum_acknowledged; expect states 240 }

# An old acknowledgement arrives late, and is taken for a new one.
check reordering {
  network unordered,loss
  claims right_datum_acknowledged
  expect right_datum_acknowledged violated
}

# A channel that loses everything is not always ready to deliver, only again and again. So progress needs strong
# fairness; alternating-bit-weak.spec shows that weak fairness is too little.
fair strong data
fair strong ack
ltl delivered: s.acked != s.bit leadsto s.acked == s.bit

check progress { claims delivered }
