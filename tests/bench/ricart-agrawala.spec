# The ricart-agrawala workloads of the benchmark: one check for each instance, smallest first.
model "../../models/textbook/ricart-agrawala.rfl"

invariant mutual_exclusion: count(p in nodes: p.mode == critical) <= 1

check ricart-agrawala-3-1 { topology complete(3); ids index; set entries=1 }
check ricart-agrawala-3-3 { topology complete(3); ids index; set entries=3 }
check ricart-agrawala-4-1 { topology complete(4); ids index; set entries=1 }
check ricart-agrawala-3-10 { topology complete(3); ids index; set entries=10 }
