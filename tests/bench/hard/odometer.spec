model "odometer.rfl"

invariant in_range: all(p in nodes: p.digit <= base)

check deep-and-narrow {}
