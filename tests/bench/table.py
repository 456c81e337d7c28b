"""What a table of the benchmark consists of, and its Markdown."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from process import Settings

Cells = dict[str, str]  # by the column's heading


@dataclass(frozen=True)
class Table:
    title: str
    rows: Sequence[str]
    default_rows: Sequence[str]
    measure: Callable[[str, Settings], Cells]  # raises process.Failure


def markdown(rows: dict[str, Cells]) -> str:
    headings = list(dict.fromkeys(heading for cells in rows.values() for heading in cells))
    lines = [["Row", *headings], ["---", *("---:" for _ in headings)]]
    lines += [[name, *(cells.get(heading, "") for heading in headings)] for name, cells in rows.items()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
