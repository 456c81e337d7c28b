model "../../models/textbook/echo.rfl"

# A wave: it ends, the initiator decides, and every node has taken part by then.
terminates
at_end decides: the(initiators).decided
invariant all_took_part: the(initiators).decided implies all(p in nodes: p.father != none)
no_deadlock
bound two_per_edge: messages == 2 * edge_count

check small_graphs {
  topology graphs(2..4); initiators one
  claims terminates, decides, all_took_part, no_deadlock, two_per_edge
}

# With all delays 1 a complete graph takes 3 units (see echo-lockstep.spec). But fast messages can build a deep tree,
# which slow echoes then climb: at each size, some run takes n units or more.
bound under_n: time < n

check slow_echoes { topology complete(2..4); initiators 0; claims under_n; expect under_n violated on 3 }
