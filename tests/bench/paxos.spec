# The paxos workloads of the benchmark: one check for each instance, smallest first.
model "../../models/textbook/paxos.rfl"

invariant agreement: size({p.value for p in Proposer where p.phase == decided}) <= 1

check paxos-3-2 { set proposers=3; set acceptors=2 }
check paxos-2-3 { set proposers=2; set acceptors=3 }
check paxos-2-4 { set proposers=2; set acceptors=4 }
check paxos-5-2 { set proposers=5; set acceptors=2 }
