model "../../models/textbook/tarry.rfl"

invariant one_token: size(in_flight) <= 1
at_end ends_at_home: {p in nodes: p.decided} == initiators
at_end once_from_each_side: all(p in nodes: p.visits == size(p.neighbours))
step fathers_stay: for p in nodes: p.father != none implies p.father' == p.father
no_deadlock
bound message_count: messages == 2 * edge_count
bound time_taken: time <= 2 * edge_count

check small_graphs { topology graphs(2..4); initiators one }
