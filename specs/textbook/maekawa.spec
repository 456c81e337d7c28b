model "../../models/textbook/maekawa.rfl"

invariant mutual_exclusion: count(p in nodes: p.mode == critical) <= 1
no_deadlock
terminates

check with_inquiries { topology ring(3); ids any }

# Each node holds one vote of its quorum, and waits for the other.
check without_inquiries { topology ring(3); set inquiries=false; expect no_deadlock violated }
