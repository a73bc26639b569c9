"""The blocks of which every derivation, report and notebook is made.

The literal parts of a template are the product's own words: prose with mathematics between `$`
signs, or mathematics alone in an equation (see `engine.document.notation`). Interpolated strings
may be users' text, and no renderer interprets them.
"""

from collections.abc import Iterator, Sequence
from string.templatelib import Template
from typing import Literal

from msgspec import Struct

from engine.document.figures import Figure
from engine.document.inline import Answer, Inline, Matrix, Value

__all__ = [
    "Answer",
    "Block",
    "Blocks",
    "BulletList",
    "Code",
    "Equation",
    "EquationSystem",
    "Heading",
    "Inline",
    "Matrix",
    "Paragraph",
    "Table",
    "Value",
]


class Heading(Struct, frozen=True):
    """A part of a joined report (level 1), a section (2) or a step of a derivation (3)."""

    text: Inline
    level: int = 2


class Paragraph(Struct, frozen=True):
    """Prose. A summary is the answer that a report leads with, and a note is an aside."""

    text: Inline
    role: Literal["body", "summary", "note"] = "body"


class BulletList(Struct, frozen=True):
    """Short items of prose."""

    items: Sequence[Inline]


class Equation(Struct, frozen=True):
    """A displayed equation. A long chain `a = b = c` wraps at its relations, then between terms."""

    template: Template


class EquationSystem(Struct, frozen=True):
    """Equations aligned at their first relation. A row that starts with one continues the last."""

    templates: Sequence[Template]


class Table(Struct, frozen=True):
    """A table whose first column names the rows.

    A rule is drawn before body row `row_split` and before value column `column_split`, unless
    they are 0.
    """

    header: Sequence[Inline]
    rows: Sequence[Sequence[Inline]]
    caption: Inline | None = None
    row_split: int = 0
    column_split: int = 0


class Code(Struct, frozen=True):
    """Python source. Interpolations become literals, except templates, which are source too."""

    template: Template


type Block = Heading | Paragraph | BulletList | Equation | EquationSystem | Table | Code | Figure
type Blocks = Iterator[Block]
