model "../../models/textbook/raymond.rfl"

invariant mutual_exclusion: count(p in nodes: p.critical) <= 1
invariant one_token: count(p in nodes: p.holder == p) + size(in_flight(token)) == 1
recoverable all_can_enter: for p in nodes: p.critical
ltl no_starvation: for p in nodes: p in p.queue leadsto p.critical

# Nodes ask again and again for ever, yet the states are few. A request may overtake the token.
check small_trees { topology trees(2..5); initiators one; network unordered }

# Nothing replaces a lost message.
check one_loss { topology path(2); initiators 0; network loss=1; claims no_starvation; expect no_starvation violated }
