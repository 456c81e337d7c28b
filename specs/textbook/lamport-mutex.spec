model "../../models/textbook/lamport-mutex.rfl"

constraint small_clocks: all(p in nodes: p.clock <= 6)

invariant mutual_exclusion: count(p in nodes: p.critical) <= 1

# The state count is that of lamport_mutex in tlaplus/Examples.
check three_nodes { topology complete(3); expect states 724274 }

check two_nodes { topology complete(2) }

# An acknowledgement overtakes an older request.
check without_fifo { topology complete(2); network unordered; expect mutual_exclusion violated }
