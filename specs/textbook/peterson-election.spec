model "../../models/textbook/peterson-election.rfl"

fun log2(k: int): int = if k < 2 then 0 else 1 + log2(k / 2)

at_end elected: count(p in nodes: p.status == leader) == 1
invariant least_value_wins: for p in nodes: p.status == leader implies p.mine == min(ids)
bound n_log_n: messages <= 2 * n * log2(n) + n

check rings { topology directed_ring(2..6); ids any }

# If the two values of a round change places, the least one can drop out.
check without_fifo { topology directed_ring(3); ids any; network unordered; claims elected; expect elected violated }
