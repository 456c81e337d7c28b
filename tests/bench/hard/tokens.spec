model "tokens.rfl"

invariant bounded: all(p in nodes: p.held <= tokens)
invariant conserved: sum(p in nodes: p.held) + size(in_flight) == tokens

check long-states { topology directed_ring(100); initiators 0; claims bounded }
check claim-reads-all { topology directed_ring(8); initiators 0; set tokens=10; claims conserved }
