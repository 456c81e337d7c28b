# Stored files hold a digest of this text, so it must not change.
model "relay.rfl"

invariant sound: all(p in nodes: p.best <= p.id)
bound short: messages <= 3
no_deadlock
terminates

check sweep { topology trees(2..3); initiators any; ids any; expect short violated }
