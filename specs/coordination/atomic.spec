# The deadlock of `modernised` lies in R_nextlock itself: it remains without the protocol, under all 12 readings.
model "../../models/coordination/atomic.rfl"
import "claims.rfl"

check default { scenario "scenarios.json" corridor; claims no_collision, no_deadlock, no_parking }
check pairs { routes 2 on 2x3 length 6 open; claims no_collision, no_deadlock, no_parking }
check quadruples { routes 4 on 2x2 length 2 open; claims no_collision, no_deadlock, no_parking; expect no_deadlock violated on 48 }

# Three agents suffice on a board, though not under every reading. They are held by the rule, not by each other's cells.
check three_on_board { scenario "scenarios.json" three_on_board; expect no_deadlock violated }

check crossroads_immediate_some_drop {
  scenario "crossroads.json"; set precedes=immediate; set nn=some; set on_failure=drop; expect no_deadlock violated
}
check crossroads_immediate_some_keep {
  scenario "crossroads.json"; set precedes=immediate; set nn=some; set on_failure=keep; expect no_deadlock violated
}
check crossroads_immediate_all_drop {
  scenario "crossroads.json"; set precedes=immediate; set nn=all; set on_failure=drop; expect no_deadlock violated
}
check crossroads_immediate_all_keep {
  scenario "crossroads.json"; set precedes=immediate; set nn=all; set on_failure=keep; expect no_deadlock violated
}
check crossroads_immediate_strict_drop {
  scenario "crossroads.json"; set precedes=immediate; set nn=strict; set on_failure=drop; expect no_deadlock violated
}
check crossroads_immediate_strict_keep {
  scenario "crossroads.json"; set precedes=immediate; set nn=strict; set on_failure=keep; expect no_deadlock violated
}
check crossroads_any_some_drop {
  scenario "crossroads.json"; set precedes=any; set nn=some; set on_failure=drop; expect no_deadlock violated
}
check crossroads_any_some_keep {
  scenario "crossroads.json"; set precedes=any; set nn=some; set on_failure=keep; expect no_deadlock violated
}
check crossroads_any_all_drop {
  scenario "crossroads.json"; set precedes=any; set nn=all; set on_failure=drop; expect no_deadlock violated
}
check crossroads_any_all_keep {
  scenario "crossroads.json"; set precedes=any; set nn=all; set on_failure=keep; expect no_deadlock violated
}
check crossroads_any_strict_drop {
  scenario "crossroads.json"; set precedes=any; set nn=strict; set on_failure=drop; expect no_deadlock violated
}
check crossroads_any_strict_keep {
  scenario "crossroads.json"; set precedes=any; set nn=strict; set on_failure=keep; expect no_deadlock violated
}

# On cyclic routes an agent can starve where they cross, though not where one follows the other.
check loops { scenario "scenarios.json" loops_crossing; expect no_starvation violated }
check ring { scenario "scenarios.json" ring }
