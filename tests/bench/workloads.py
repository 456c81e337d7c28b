"""The benchmark's four algorithms as guarded commands, and the size of each row's state space."""

import itertools
from collections.abc import Callable, Sequence

from guarded import Chan, Check, If, Model, Send, Set, Step, Stmt, Var

# Unreduced (states, transitions). They size the hash tables and check every run.
KNOWN: dict[str, tuple[int, int]] = {
    "election-binary-5": (744, 2_716),
    "echo-complete-4": (1_690, 5_017),
    "ricart-agrawala-3-1": (2_357, 6_282),
    "paxos-3-2": (15_188, 54_310),
    "election-path-9": (224_443, 1_673_648),
    "election-path-10": (965_162, 8_103_122),
    "election-path-12": (17_864_600, 183_438_448),
    "election-star-8": (81_214, 560_359),
    "election-star-10": (1_977_424, 17_717_489),
    "election-star-11": (9_834_923, 98_102_154),
    "election-binary-8": (63_996, 424_007),
    "election-binary-10": (1_378_268, 11_805_150),
    "election-binary-11": (6_479_263, 61_875_214),
    "echo-wheel-6": (272_337, 1_346_626),
    "echo-complete-5": (676_263, 3_953_453),
    "echo-ladder-13": (9_241_143, 53_927_281),
    "ricart-agrawala-3-3": (139_014, 389_986),
    "ricart-agrawala-4-1": (1_470_924, 7_730_343),
    "ricart-agrawala-3-10": (15_872_396, 45_352_155),
    "paxos-2-3": (96_928, 501_756),
    "paxos-2-4": (1_741_196, 11_267_980),
    "paxos-5-2": (14_616_140, 83_332_214),
}

Graph = list[list[int]]
SHAPES: dict[str, Callable[[int, int, int], bool]] = {  # is p < q an edge, given n nodes?
    "path": lambda p, q, n: q == p + 1,
    "star": lambda p, q, n: p == 0,
    "binary": lambda p, q, n: p == (q - 1) // 2,
    "complete": lambda p, q, n: True,
    "wheel": lambda p, q, n: p == 0 or q == p + 1 or (p, q) == (1, n - 1),
    "ladder": lambda p, q, n: q == p + 2 or (q == p + 1 and p % 2 == 0),
}


def graph(shape: str, n: int) -> Graph:
    edge = SHAPES[shape]
    return [[q for q in range(n) if q != p and edge(min(p, q), max(p, q), n)] for p in range(n)]


def at_most_one(terms: Sequence[str]) -> str:
    return " && ".join(f"({a} || {b})" for a, b in itertools.combinations(terms, 2))


def election(tree: Graph) -> Model:
    # pc stands for s, phase and status. A link carries one wakeup and then one pack, which
    # is taken only after all wakeups, so two one-place slots are exactly its FIFO.
    asleep, wake, wave, last, lost, leader = range(6)
    n = len(tree)
    model = Model(at_most_one([f"pc{p} != {leader}" for p in range(n)]))
    for p, near in enumerate(tree):
        pc, v = f"pc{p}", f"v{p}"
        model.vars |= {pc: Var(p, leader), v: Var(p, p, p)}
        start = [Set(pc, wake), *(Send(f"wake{p}_{q}") for q in near)]
        model.steps.append(Step(p, f"{pc} == {asleep}", start))
        for q in near:
            model.chans |= {f"wake{q}_{p}": Chan(q, p), f"pack{q}_{p}": Chan(q, p, q + 1)}
            rest = [u for u in near if u != q]
            pack = {u: Send(f"pack{p}_{u}", f"{v} + 1") for u in near}
            lower = If(f"m <= {v}", [Set(v, "m - 1")])
            decide = If(f"{v} == {p}", [Set(pc, leader), Check()], [Set(pc, lost)])
            woken = [Set(pc, last), pack[q]]  # a leaf's r and X follow from pc
            packed = [lower, decide]
            if rest:
                model.vars |= {f"r{p}_{q}": Var(p, 1), f"x{p}_{q}": Var(p, 1, 1)}
                all_woke = " && ".join(f"r{p}_{u} == 1" for u in rest)
                woken = [Set(f"r{p}_{q}", 1), If(all_woke, [Set(pc, wave)])]
                one_left = " + ".join(f"x{p}_{u}" for u in rest) + " == 1"
                report = [Set(pc, last), *(If(f"x{p}_{u} == 1", [pack[u]]) for u in rest)]
                gather = [Set(f"x{p}_{q}", 0), If(one_left, report)]
                packed = [lower, If(f"{pc} == {wave}", gather, [*(pack[u] for u in rest), decide])]
            model.steps.append(Step(p, f"{pc} == {wake}", woken, f"wake{q}_{p}"))
            model.steps.append(Step(p, f"{pc} >= {wave}", packed, f"pack{q}_{p}"))
    return model


def echo(net: Graph) -> Model:
    # father is 0 for none, else 1 + the father's position among the neighbours.
    fathers = " && ".join(f"father{p} != 0" for p in range(1, len(net)))
    model = Model(f"decided == 0 || ({fathers})", {"decided": Var(0, 1)})
    model.steps.append(Step(0, "father0 == 0", [Set("father0", 1), *(Send(f"tok0_{q}") for q in net[0])]))
    for p, near in enumerate(net):
        father, count = f"father{p}", f"count{p}"
        model.vars |= {father: Var(p, len(near) if p else 1), count: Var(p, len(near))}
        back = [If(f"{father} == {i}", [Send(f"tok{p}_{q}")]) for i, q in enumerate(near, 1)]
        decide: Sequence[Stmt] = [Set("decided", 1), Check()]
        finish = If(f"{count} == {len(near)}", back if p else decide)
        for i, q in enumerate(near, 1):
            model.chans[f"tok{q}_{p}"] = Chan(q, p)
            adopt = If(f"{father} == 0", [Set(father, i), *(Send(f"tok{p}_{u}") for u in near if u != q)])
            body = [Set(count, f"{count} + 1"), finish]
            model.steps.append(Step(p, "", [adopt, *body] if p else body, f"tok{q}_{p}"))
    return model


def ricart_agrawala(n: int, k: int) -> Model:
    # Message 1 is a reply, message t + 1 a request with ticket t.
    idle, waiting, critical = range(3)
    model = Model(at_most_one([f"mode{p} != {critical}" for p in range(n)]))
    for p, near in enumerate(graph("complete", n)):
        mode, ticket, high, replies, done = (f"{s}{p}" for s in "mode ticket high replies done".split())
        model.vars |= {mode: Var(p, 2), ticket: Var(p, n * k), high: Var(p, n * k)}
        model.vars |= {replies: Var(p, n - 1), done: Var(p, k)}
        request: list[Stmt] = [Set(mode, waiting), Set(high, f"{high} + 1"), Set(ticket, high)]
        leave: list[Stmt] = [Set(mode, idle), Set(ticket, 0), Set(done, f"{done} + 1")]
        for q in near:
            out, defer = f"link{p}_{q}", f"defer{p}_{q}"
            model.vars[defer] = Var(p, 1)
            model.chans[f"link{q}_{p}"] = Chan(q, p, n * k + 1, 2)
            request.append(Send(out, f"{ticket} + 1"))
            leave.append(If(f"{defer} == 1", [Set(defer, 0), Send(out)]))
            first = f"{ticket} < m" if p < q else f"{ticket} + 1 < m"
            mine = f"{mode} == {critical} || ({mode} == {waiting} && {first})"
            asked = [If(f"m - 1 > {high}", [Set(high, "m - 1")]), If(mine, [Set(defer, 1)], [Send(out)])]
            model.steps.append(Step(p, "", [If("m == 1", [Set(replies, f"{replies} + 1")], asked)], f"link{q}_{p}"))
        model.steps += [
            Step(p, f"{mode} == {idle} && {done} < {k}", request),
            Step(p, f"{replies} == {n - 1}", [Set(mode, critical), Set(replies, 0), Check()]),
            Step(p, f"{mode} == {critical}", leave),
        ]
    return model


def paxos(proposers: int, acceptors: int) -> Model:
    # Each possible message has its own one-place slot, which makes delivery unordered.
    idle, preparing, accepting, decided = range(4)
    quorum, nodes = acceptors // 2 + 1, range(proposers, proposers + acceptors)
    pairs = itertools.combinations(range(proposers), 2)
    agree = (f"(phase{p} != {decided} || phase{q} != {decided} || value{p} == value{q})" for p, q in pairs)
    model = Model(" && ".join(agree))
    for a in nodes:
        model.vars |= {f"{s}{a}": Var(a, proposers) for s in ("promised", "aballot", "avalue")}
    for p in range(proposers):
        b = p + 1
        phase, count, best, value = (f"{s}{p}" for s in "phase count best value".split())
        model.vars |= {phase: Var(p, decided), count: Var(p, quorum), best: Var(p, p), value: Var(p, b, b)}
        start = [Set(phase, preparing), *(Send(f"prepare{p}_{a}") for a in nodes)]
        model.steps.append(Step(p, f"{phase} == {idle}", start))
        tally, enough = Set(count, f"{count} + 1"), f"{count} == {quorum}"
        adopt = If(f"(m - 1) / {b} > {best}", [Set(best, f"(m - 1) / {b}"), Set(value, f"(m - 1) % {b}")])
        propose = [Set(phase, accepting), Set(count, 0), Set(best, 0), *(Send(f"accept{p}_{a}", value) for a in nodes)]
        on_promise = If(f"{phase} == {preparing}", [adopt, tally, If(enough, propose)])
        on_vote = If(f"{phase} == {accepting}", [tally, If(enough, [Set(phase, decided), Set(count, 0), Check()])])
        for a in nodes:
            prepare, promise, accept, vote = (f"{s}{p}_{a}" for s in "prepare promise accept vote".split())
            model.chans |= {prepare: Chan(p, a), promise: Chan(a, p, b * b), accept: Chan(p, a, b), vote: Chan(a, p)}
            answer = [Set(f"promised{a}", b), Send(promise, f"1 + aballot{a} * {b} + avalue{a}")]
            store = [Set(f"promised{a}", b), Set(f"aballot{a}", b), Set(f"avalue{a}", "m"), Send(vote)]
            model.steps += [
                Step(a, "", [If(f"promised{a} < {b}", answer)], prepare),
                Step(p, "", [on_promise], promise),
                Step(a, "", [If(f"promised{a} <= {b}", store)], accept),
                Step(p, "", [on_vote], vote),
            ]
    return model


def workload(name: str) -> Model:
    kind, a, b = name.rsplit("-", 2)
    if kind in ("election", "echo"):
        return (election if kind == "election" else echo)(graph(a, int(b)))
    return {"ricart-agrawala": ricart_agrawala, "paxos": paxos}[kind](int(a), int(b))
