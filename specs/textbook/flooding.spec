model "../../models/textbook/flooding.rfl"

no_deadlock
bound message_count: messages == 2 * edge_count - (n - 1)
bound within_eccentricity: time until (all(p in nodes: p.hops != none)) <= eccentricity(the(initiators))

check small_graphs { topology graphs(2..4); initiators one; claims no_deadlock, message_count, within_eccentricity }

# Time is not the length of a causal chain. In a complete graph all know within one unit, yet the news may come by way
# of every other node.
reachable longest_chain: any(p in nodes: p.hops == n - 1)

check complete_graphs { topology complete(2..4); initiators 0 }
