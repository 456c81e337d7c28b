# Lamport's mutex with a fixed number of entries, so that runs end and their messages can be counted.
model "../../models/textbook/lamport-mutex.rfl"

bound three_per_peer: messages == n * entries * 3 * (n - 1)
at_end all_served: all(p in nodes: p.done == entries)

check once { topology complete(2..3); set entries=1 }
check three_times { topology complete(2); set entries=3 }
