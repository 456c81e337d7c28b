"""Prints a model without channels (see guarded.flatten) in the peers' languages."""

import re
from collections.abc import Sequence

from guarded import If, Model, Set, Stmt


def promela(model: Model) -> str:
    """One process over global bit fields, which SPIN searches faster than a process for each node."""

    def block(body: Sequence[Stmt]) -> str:
        return "; ".join(map(stmt, body)) or "skip"

    def stmt(s: Stmt) -> str:
        match s:
            case Set(x, e):
                return f"{x} = {e}"
            case If(cond, then, other):
                return f"if :: {cond} -> {block(then)} :: else -> {block(other)} fi"
        return f"assert({model.invariant})"

    out = [f"unsigned {x} : {v.top.bit_length() or 1} = {v.init};" for x, v in model.vars.items()]
    out += ["active proctype system() {", "end: do"]
    out += [f"  :: d_step {{ {s.guard} -> {block(s.body)} }}" for s in model.steps]
    return "\n".join([*out, "  od", "}"])


def murphi(model: Model) -> str:
    def block(body: Sequence[Stmt]) -> str:
        return " ".join(map(stmt, body))

    def stmt(s: Stmt) -> str:
        match s:
            case Set(x, e):
                return f"{x} := {e};"
            case If(cond, then, other):
                return f"if {cond} then {block(then)}{' else ' + block(other) if other else ''} end;"
        return f"assert {model.invariant};"

    out = [f"var {x} : 0..{v.top};" for x, v in model.vars.items()]
    out.append(f"startstate begin {block([Set(x, v.init) for x, v in model.vars.items()])} end;")
    out += [f"rule {s.guard} ==> begin {block(s.body)} end;" for s in model.steps]
    return re.sub(r"==(?!>)", "=", "\n".join(out)).replace("&&", "&").replace("||", "|")
