model "../../models/protocols/raft.rfl"
import "raft-claims.rfl"

# A leader sends only while its channels are empty, which keeps them finite.
check two_terms { throttle replicate 0 }
check one_restart {
  set max_term=1; network restarts=1; throttle replicate 0
  claims election_safety, log_matching, state_machine_safety, something_commits
}

# A server that forgets its vote can help two leaders to win one term.
check volatile_vote {
  set max_term=1, bug=volatile_vote; network restarts=1; throttle replicate 0
  claims election_safety; expect election_safety violated
}

# The paper's figure 8: a leader must not commit an entry of an earlier term by counting its replicas.
check figure8 {
  set max_term=4, bug=figure8; throttle replicate 1
  claims leader_completeness; expect leader_completeness violated
}
