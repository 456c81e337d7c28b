model "../../models/textbook/echo-tree.rfl"

# The nodes at most `depth` levels below p.
fun subtree(p: node, depth: int): set<node> =
  if depth == 0 then {p} else union(q in p.children: subtree(q, depth - 1)) + p

invariant children_are_true: all(p in nodes, q in p.children: q.father == p)
at_end spanning_tree: subtree(the(initiators), n - 1) == nodes
no_deadlock

# The state count is that of echo in tlaplus/Examples.
check triangle { topology complete(3); initiators 0; expect states 75 }

check small_graphs { topology graphs(2..4); initiators one }
