model "../../models/textbook/dijkstra-ring.rfl"

fun legitimate(): bool = count(p in nodes: enabled(p, move)) == 1

step closure: legitimate() implies legitimate()'
# The formula fits the worst runs on these rings: 13, 24 and 38 moves.
bound convergence: steps until (legitimate()) <= (3 * n * n - 5 * n - 2) / 2

check n_states { topology directed_ring(4..6); initiators 0 }
check one_fewer { topology directed_ring(4..5); initiators 0; set spare=-1 }

# With two fewer, some schedule never lets the ring settle.
check two_fewer { topology directed_ring(4); initiators 0; set spare=-2; expect convergence violated }
