# As claims.spec, on a graph that is one strongly connected component. Two claims fail there, and need a lasso.
model "hard/tokens.rfl"

invariant invariant_only: all(p in nodes: p.held <= tokens)
terminates termination
bound counting: messages <= 100
recoverable recovery: all(p in nodes: p.held == 0)

check cyclic {
  topology directed_ring(8); initiators 0; set tokens=10
  expect termination violated; expect counting violated
}
