# Stored files hold a digest of this text, so it must not change.
model "assumed.rfl"

invariant logged: all(p in nodes: p.heard <= 1)
invariant patient: not any(p in nodes: p.late)
invariant nonsense: for p in nodes where p.id < 0: false
terminates
stop enough: all(p in nodes: p.heard == 1)

check c { topology path(2); network restarts=1; expect patient violated }
