"""How models and derivations show themselves in Jupyter."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from engine.numbers import NumberFormat
lazy from engine.document.blocks import Block
lazy from engine.document.figures import Figure
lazy from engine.document.images import encode_data_uri
lazy from engine.document.markdown import MarkdownRenderer
lazy from engine.document.text import render_text

DISPLAY_NUMBER_FORMAT = NumberFormat(max_length=24)


class Displayable(ABC):
    """An object that a notebook shows as the blocks of `to_blocks`."""

    __slots__ = ()

    @abstractmethod
    def to_blocks(self) -> Iterable[Block]:
        """Describe the object in a few blocks, whose size does not grow with the object's."""

    def _repr_markdown_(self) -> str:
        return format_notebook_markdown(self.to_blocks())


class Document(Displayable):
    """Blocks that print as text, and that a notebook typesets.

    Examples
    --------
    >>> from fractions import Fraction
    >>> from engine.document.blocks import Answer, Paragraph
    >>> Document([Paragraph(t"The mean is {Answer(Fraction(3, 2))}.")])
    The mean is 3/2 = 1.5.
    """

    def __init__(self, blocks: Iterable[Block]) -> None:
        self.blocks = list(blocks)

    def to_blocks(self) -> list[Block]:
        return self.blocks

    def __repr__(self) -> str:
        return render_text(self.blocks, DISPLAY_NUMBER_FORMAT).removesuffix("\n")


def format_notebook_markdown(blocks: Iterable[Block]) -> str:
    """Write blocks as Markdown that holds its own images."""
    return MarkdownRenderer(DISPLAY_NUMBER_FORMAT, _embed_figure).format_blocks(blocks)


def _embed_figure(figure: Figure, label: str) -> str:
    """Return an HTML tag, since some Markdown parsers refuse SVG data in their own syntax."""
    return f'<img alt="{label}" src="{encode_data_uri(figure)}">'
