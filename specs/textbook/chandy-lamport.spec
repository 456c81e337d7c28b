model "../../models/textbook/chandy-lamport.rfl"

invariant money_is_kept: sum(p in nodes: p.balance) + sum(m in in_flight(money): m.amount) == n * coins
invariant snapshot_total: all(p in nodes: p.ended) implies sum(p in nodes: p.recorded) == n * coins
no_deadlock

check two_nodes { topology path(2); initiators any; set coins=2; set transfers=2 }
check three_nodes { topology graphs(3); initiators one }
check one_way { topology directed_ring(3); initiators any }

# A coin and a marker pass each other, so the coin is counted twice or not at all.
check without_fifo { topology path(2); initiators 0; network unordered; expect snapshot_total violated }
