model "../../models/textbook/presumed-abort.rfl"

invariant consistent:
  not (any(p in Participant: p.stage == committed) and any(p in Participant: p.stage == aborted))
reachable can_commit: all(p in Participant: p.stage == committed)
no_deadlock
terminates

# Progress needs timeouts that fire only when nothing else can happen.
check restarts_and_loss { network restarts=2,loss=2; timeouts perfect }

# Consistency does not. A participant that may ask at any time would fill the channel, so it is throttled.
check hasty_timeouts { network restarts=1,loss=1; throttle ask 1; claims consistent, can_commit }

# Without the log, a restarted coordinator presumes that a committed transaction was aborted.
check no_log { set log_commit=false; network restarts=1; timeouts perfect; expect consistent violated }

# Votes are counted, not told apart, so a doubled one stands in for a refusal.
check doubled_vote { network duplication=1; timeouts perfect; expect consistent violated }
