model "../../models/textbook/presumed-abort.rfl"

invariant consistent:
  not (any(p in Participant: p.stage == committed) and any(p in Participant: p.stage == aborted))
reachable can_commit: all(p in Participant: p.stage == committed)
no_deadlock
terminates

check restarts_and_loss { network unordered,restarts=2,loss=2 }

# Without the log, a restarted coordinator presumes that a committed transaction was aborted.
check no_log { set log_commit=false; network unordered,restarts=1; expect consistent violated }

# Votes are counted, not told apart, so a doubled one stands in for a refusal.
check doubled_vote { network unordered,duplication=1; expect consistent violated }
