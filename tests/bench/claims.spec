# One claim of each kind on the same states. Loss makes paths of different lengths meet, which is the harder case.
model "../../models/tree-election.rfl"

invariant invariant_only: count(p in nodes: p.status == leader) <= 1
terminates termination
bound counting: messages <= 4 * n - 4
recoverable recovery: all(p in nodes: p.awake)

check graded { topology binary(11); initiators all; ids index }
check lossy { topology binary(9); initiators all; ids index; network fifo,loss=1 }
