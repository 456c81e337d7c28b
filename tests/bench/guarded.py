"""Guarded commands, from which each peer's model is printed. Expressions are C text over small natural numbers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field


class Stmt:
    """One statement of a step."""


@dataclass
class Set(Stmt):
    var: str
    expr: str | int


@dataclass
class Send(Stmt):
    chan: str
    expr: str | int = 1  # a message is a positive number


@dataclass
class If(Stmt):
    cond: str
    then: Sequence[Stmt]
    other: Sequence[Stmt] = ()


class Check(Stmt):
    """Evaluate the invariant; placed wherever it could become false."""


@dataclass
class Step:
    node: int
    guard: str
    body: Sequence[Stmt]
    recv: str = ""  # the channel whose head is consumed; the body calls it `m`


@dataclass
class Var:
    node: int
    top: int
    init: int = 0


@dataclass
class Chan:
    src: int
    dst: int
    top: int = 1
    size: int = 1  # 1 or 2, and never exceeded


@dataclass
class Model:
    invariant: str
    vars: dict[str, Var] = field(default_factory=dict)
    chans: dict[str, Chan] = field(default_factory=dict)
    steps: list[Step] = field(default_factory=list)


def flatten(model: Model) -> Model:
    """Turn channels into variables (0 is empty) and `m` into the channel's head."""

    def lower(body: Sequence[Stmt], head: str) -> Iterator[Stmt]:
        def sub(expr: str | int) -> str:
            return re.sub(r"\bm\b", head, str(expr))

        for s in body:
            match s:
                case Send(c, e) if model.chans[c].size == 2:
                    yield If(f"{c} == 0", [Set(c, sub(e))], [Set(f"{c}b", sub(e))])
                case Send(x, e) | Set(x, e):
                    yield Set(x, sub(e))
                case If(cond, then, other):
                    yield If(sub(cond), list(lower(then, head)), list(lower(other, head)))
                case _:
                    yield s

    slots = {c + b: Var(ch.dst, ch.top) for c, ch in model.chans.items() for b in ("", "b")[: ch.size]}
    flat = Model(model.invariant, dict(sorted((model.vars | slots).items(), key=lambda kv: kv[1].node)))
    for step in model.steps:
        c, guard, body = step.recv, step.guard, list(lower(step.body, step.recv))
        if c:
            guard = " && ".join(filter(None, [f"{c} != 0", guard]))
            body += [Set(c, f"{c}b"), Set(f"{c}b", 0)] if model.chans[c].size == 2 else [Set(c, 0)]
        flat.steps.append(Step(step.node, guard, body))
    return flat
