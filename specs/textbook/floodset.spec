model "../../models/textbook/floodset.rfl"

# The nodes are all alike, so it only matters how many start with each value.
initially sorted_inputs: all(p in nodes, q in nodes where p.id < q.id: min(p.seen) <= min(q.seen))

invariant agreement: size({p.decision for p in nodes where p.decision != none}) <= 1
step validity: union(p in nodes: p.seen') <= union(p in nodes: p.seen)    # no value comes from nowhere
no_deadlock

# With f crashes, f + 1 rounds suffice. With f rounds, each crash can pass a value to just one node, the next to crash.
check one_crash_two_rounds { topology complete(3); network crashes=1; set rounds=2 }
check one_crash_one_round { topology complete(3); network crashes=1; set rounds=1; expect agreement violated }
check two_crashes_three_rounds { topology complete(4); network crashes=2; set rounds=3 }
check two_crashes_two_rounds { topology complete(4); network crashes=2; set rounds=2; expect agreement violated }
