# Stored files hold a digest of this text, so it must not change.
model "gossip.rfl"

invariant low: all(p in nodes: p.heard < 5)
invariant natural: all(p in nodes: p.heard >= 0)
bound sent: messages <= n * (n - 1)
terminates

check sweep { topology graphs(2..4); initiators any; ids any; expect low violated }
check few { topology trees(2..3); initiators any; ids any }
