"""The inputs that have been open in a tab, by the name of their source."""

import re
from copy import replace
from itertools import count

from engine.source import Record, Source


def get_source(inputs: Record) -> Source | None:
    """Return the text that `inputs` are read from. The bus and the knight have none."""
    source: Source | None = getattr(inputs, "source", None)
    return source


class OpenDocuments[InputsT: Record]:
    """The latest inputs for each source name, and the names that have unsaved edits."""

    def __init__(self) -> None:
        self.by_name: dict[str, InputsT] = {}
        self.unsaved_names: set[str] = set()

    def store(self, inputs: InputsT) -> None:
        if source := get_source(inputs):
            self.by_name[source.name] = inputs

    def rename_if_taken(self, source: Source) -> Source:
        """Return `source`, under a new name if its name belongs to another text."""
        stored = self.by_name.get(source.name)
        if stored is None or get_source(stored) == source:
            return source
        return self.rename_source(source)

    def rename_source(self, source: Source) -> Source:
        """Return `source` with the lowest number after its name that no document has."""
        title = re.sub(r" edited \d+$", " edited", source.title)
        names = (f"{title} {number}{source.suffix}" for number in count(2))
        return replace(source, name=next(name for name in names if name not in self.by_name))

    def name_edited_copy(self, source: Source) -> Source:
        """Return `source` under an unused name that ends in "edited"."""
        name = re.sub(r" edited( \d+)?$", "", source.title).replace(".", " ") + " edited"
        edited = replace(source, name=name)
        return self.rename_source(edited) if name in self.by_name else edited

    def mark_saved(self, inputs: InputsT) -> None:
        self.unsaved_names -= {name for name, stored in self.by_name.items() if stored == inputs}

    def list_unsaved(self) -> list[InputsT]:
        return [inputs for name, inputs in self.by_name.items() if name in self.unsaved_names]
