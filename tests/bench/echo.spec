# The echo workloads of the benchmark: one check for each instance, smallest first.
model "../../models/textbook/echo.rfl"

invariant all_reached: any(p in nodes: p.decided) implies all(p in nodes: p.father != none)

check echo-complete-4 { topology complete(4); initiators 0 }
check echo-wheel-6 { topology wheel(6); initiators 0 }
check echo-complete-5 { topology complete(5); initiators 0 }
check echo-ladder-13 { topology ladder(13); initiators 0 }
