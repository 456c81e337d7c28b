# The election workloads of the benchmark: one check for each instance, smallest first.
model "../../models/tree-election.rfl"

invariant unique_leader: count(p in nodes: p.status == leader) <= 1

check election-binary-5 { topology binary(5); initiators all; ids index }
check election-binary-8 { topology binary(8); initiators all; ids index }
check election-star-8 { topology star(8); initiators all; ids index }
check election-path-9 { topology path(9); initiators all; ids index }
check election-path-10 { topology path(10); initiators all; ids index }
check election-binary-10 { topology binary(10); initiators all; ids index }
check election-star-10 { topology star(10); initiators all; ids index }
check election-binary-11 { topology binary(11); initiators all; ids index }
check election-star-11 { topology star(11); initiators all; ids index }
check election-path-12 { topology path(12); initiators all; ids index }
