model "../../models/textbook/ping-pong.rfl"

param limit: int = 5
constraint up_to_limit: all(p in nodes: p.counter <= limit)

invariant in_step: the(Ponger).counter - the(Pinger).counter in {0, 1}
reachable reaches_limit: all(p in nodes: p.counter == limit)

# The state counts are those of Stateright's tests. Its duplicating network is the persistent one.
check lossy_to_one { set limit=1; network persistent,loss; expect states 14 }
check lossy_to_five { network persistent,loss; expect states 4094 }
check lossless { network unordered; expect states 11 }
