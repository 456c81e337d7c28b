model "../../models/textbook/ricart-agrawala.rfl"

invariant mutual_exclusion: count(p in nodes: p.mode == critical) <= 1
no_deadlock
bound two_per_peer: messages == n * entries * 2 * (n - 1)
ltl no_starvation: for p in nodes: p.mode == waiting leadsto p.mode == critical

check twice { topology complete(2..3); set entries=2 }

# Unlike Lamport's mutex, it needs no order of delivery.
check without_fifo { topology complete(2..3); network unordered }

# But it does need every node.
check one_crash { topology complete(2); network crashes=1; claims no_deadlock; expect no_deadlock violated }
