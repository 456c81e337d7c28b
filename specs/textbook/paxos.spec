model "../../models/textbook/paxos.rfl"

invariant agreement: size({p.value for p in Proposer where p.phase == decided}) <= 1
reachable both_decide: all(p in Proposer: p.phase == decided)
step promises_are_kept: for a in Acceptor: a.promised' >= a.promised
at_end highest_ballot_decides: any(p in Proposer: p.ballot == proposers and p.phase == decided)

check majorities { set proposers=2; set acceptors=3 }

# Two quorums that need not meet can choose two values.
check half_is_too_few { set acceptors=2; set quorum=1; expect agreement violated }

# This proposer counts answers, not acceptors. So it cannot bear a message that is doubled.
check doubled_answers { network unordered,duplication=1; claims agreement; expect agreement violated }
