model "../../../models/textbook/echo.rfl"

invariant all_reached: any(p in nodes: p.decided) implies all(p in nodes: p.father != none)

check hub { topology star(13); initiators 0 }
