# The liveness workloads of the benchmark: the ricart-agrawala instances, under the default weak fairness.
model "../../models/textbook/ricart-agrawala.rfl"

ltl no_starvation: all(p in nodes: p.mode == waiting leadsto p.mode == critical)

check no-starvation-3-1 { topology complete(3); ids index; set entries=1 }
check no-starvation-3-3 { topology complete(3); ids index; set entries=3 }
check no-starvation-4-1 { topology complete(4); ids index; set entries=1 }
