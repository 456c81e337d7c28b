model "logs.rfl"

invariant one_writer: count(p in nodes: p.turn) <= 1

check logs { topology path(2); initiators 0 }
