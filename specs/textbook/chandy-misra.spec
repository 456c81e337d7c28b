model "../../models/textbook/chandy-misra.rfl"

# Bellman's equations. With positive weights, the true distances are their only solution.
at_end shortest: for p in nodes:
  p.dist == (if p in initiators then 0 else min(q in p.neighbours: q.dist + p.weight(q)))
at_end fathers_lead_home: all(p in nodes - initiators: p.dist == p.father.dist + p.weight(p.father))
step only_improves: for p in nodes: p.dist != none implies p.dist' <= p.dist
terminates

check triangles { topology graphs(2..3) weights 1..3; initiators one; network unordered }
check four_nodes { topology graphs(4) weights 1..2; initiators one }
