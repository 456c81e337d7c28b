model "../../models/textbook/bracha.rfl"

invariant agreement: size({p.delivered for p in Honest where p.delivered != none}) <= 1
at_end all_or_none: any(p in Honest: p.delivered != none) implies all(p in Honest: p.delivered != none)

check one_traitor_in_four { set honest=3 }

# With n = 3f, a traitor can help one node to deliver and leave the other short.
check one_traitor_in_three { set honest=2; expect all_or_none violated }
