# The theorems of the lecture on leader election in a tree, and the steps of their proofs.
model "../models/tree-election.rfl"

# Correctness: the node with the least id is elected, all others lose, and every run ends.
invariant unique_leader: count(p in nodes: p.status == leader) <= 1
at_end smallest_wins: all(p in nodes: p.status == (if p.id == min(ids) then leader else lost))
terminates

# Messages: one wakeup and one pack each way on each edge, so 4n - 4 in all.
bound message_count: messages == 4 * n - 4
bound one_wakeup: for p in nodes, q in p.neighbours: messages(wakeup from p to q) == 1
bound one_pack: for p in nodes, q in p.neighbours: messages(pack from p to q) == 1

# Time: all nodes reach the wave within δ + 1, and the wave takes at most 2δ more.
bound wake_time: time until (all(p in nodes: p.woken == p.neighbours)) <= diameter + 1
bound time_3d_plus_1: time <= 3 * diameter + 1

# The homework's sharper bound.
bound time_2d: time <= 2 * diameter
# The bound that is true and tight.
bound time_tight: time <= max(2 * diameter, diameter + 2)

# The homework's bound fails on two nodes with one initiator, which take 3 units.
check small_trees {
  topology trees(2..5); initiators any; ids any
  expect time_2d violated
}

# From three nodes on it holds.
check homework {
  topology trees(3..5); initiators any; ids any
  claims time_2d
}

# Step 7 as printed elects the larger id on two nodes, and two leaders on three.
check as_printed {
  topology trees(2..5); initiators any; ids any
  set final_test=as_printed
  claims unique_leader, smallest_wins
  expect unique_leader violated
  expect smallest_wins violated
}
