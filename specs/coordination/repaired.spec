# The repair needs no timing, and has no deadlock from any start that is not already on a knot.
model "../../models/coordination/repaired.rfl"
import "claims.rfl"

check default { scenario "scenarios.json" triangle; claims no_collision, no_deadlock, no_parking }
check crossroads { scenario "crossroads.json" }
check pairs { routes 2 on 2x3 length 6 open; claims no_collision, no_deadlock, no_parking }
check triples { routes 3 on 2x3 length 2 open; claims no_collision, no_deadlock, no_parking }

# Its limits: it needs the acks, an agent can starve, and a start on a knot can deadlock although it is not doomed.
check without_acks { scenario "scenarios.json" crossing; set acks=0; expect no_collision violated }
check loops { scenario "scenarios.json" loops_triangle; expect no_starvation violated }
check tight_start { scenario "scenarios.json" tight_start; expect no_deadlock violated }
