"""The values that can stand inside a sentence, an equation, a caption or a table cell."""

from collections.abc import Iterable
from string.templatelib import Template

from msgspec import Struct

from engine.numbers import Number
from engine.symbolic.expression import Expression, Formula

type Value = str | Number | Formula
type Inline = Value | Expression | Template | Answer | Matrix


class Answer(Struct, frozen=True):
    """The value that a sentence is about. It is emphasised, and a fraction gets its decimal."""

    value: Value | Expression


class Matrix(Struct, frozen=True):
    """A bracketed matrix inside an equation.

    A rule is drawn before row `row_split` and before column `column_split`, unless they are 0.
    """

    rows: Iterable[Iterable[Inline]]
    column_split: int = 0
    row_split: int = 0
