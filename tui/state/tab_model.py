"""The state of one tab. Every change to its inputs or its view state passes through here."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from msgspec.structs import replace

from engine.analysis.registry import TabName
from engine.limits import Limits
from engine.source import Record, Source
from tui.state.documents import OpenDocuments, get_source
from tui.state.history import UndoHistory
from tui.state.view_state import ViewState


class Snapshot[InputsT, StateT](NamedTuple):
    """What undo restores."""

    inputs: InputsT
    view_state: StateT
    opened_inputs: InputsT


class TabModel[InputsT: Record, StateT: ViewState]:
    """A tab's immutable inputs and view state, with their undo history and open documents."""

    def __init__(self, name: TabName, inputs: InputsT, view_state: StateT, limits: Limits) -> None:
        self.name = name
        self.inputs = inputs
        self.view_state = view_state
        self.limits = limits
        # The inputs that a reset returns to.
        self.opened_inputs = inputs
        # Increases whenever other inputs are opened, as opposed to edited.
        self.open_count = 0
        self.documents = OpenDocuments[InputsT]()
        self.history = UndoHistory[Snapshot[InputsT, StateT]]()
        self.listeners: list[Callable[[], object]] = []
        self._states_by_view: dict[str, StateT] = {}

    @property
    def source(self) -> Source | None:
        return get_source(self.inputs)

    def _take_snapshot(self) -> Snapshot[InputsT, StateT]:
        return Snapshot(self.inputs, self.view_state, self.opened_inputs)

    def _set_state(self, inputs: InputsT, view_state: StateT) -> None:
        self.documents.store(self.inputs)
        self.documents.store(inputs)
        self.inputs, self.view_state = inputs, view_state
        self.notify_listeners()

    def notify_listeners(self) -> None:
        for listener in self.listeners:
            listener()

    def update_view_state(self, **changes: Any) -> None:
        if (view_state := replace(self.view_state, **changes)) != self.view_state:
            self._set_state(self.inputs, view_state)

    def switch_view(self, current_view: str, next_view: str) -> None:
        """Show `next_view` with the cursor that it had when it was last shown."""
        self._states_by_view[current_view] = self.view_state
        stored = self._states_by_view.get(next_view, type(self.view_state)())
        fields = {name: getattr(stored, name) for name in self.view_state.PER_VIEW_FIELDS}
        self.update_view_state(view=next_view, **fields)

    def set_inputs(self, inputs: InputsT, undo_group: Hashable = None) -> None:
        if inputs != self.inputs:
            self.history.record_change(self._take_snapshot(), undo_group)
            self._set_state(inputs, self.view_state)

    def open_inputs(
        self, inputs: InputsT, view_state: StateT | None = None, undo_group: Hashable = None
    ) -> None:
        """Show other inputs. The current ones remain in `documents` and in the undo history."""
        self.documents.store(self.inputs)
        if (source := get_source(inputs)) and not source.is_example:
            inputs = replace(inputs, source=self.documents.rename_if_taken(source))
        if inputs != self.inputs:
            self.history.record_change(self._take_snapshot(), undo_group)
            self.open_count += 1
        self.opened_inputs = inputs
        self._states_by_view.clear()
        default_state = type(self.view_state)(fractions=self.view_state.fractions)
        self._set_state(inputs, view_state or default_state)

    def start_with_inputs(self, inputs: InputsT) -> None:
        """Open the command line's inputs. Undo returns only to inputs that were resumed."""
        was_default = self.inputs == type(self.inputs)()
        self.open_inputs(inputs)
        if was_default:
            self.history = UndoHistory()

    def open_unsaved(self, inputs: InputsT, view_state: StateT | None = None) -> None:
        """Open inputs whose text exists in no file."""
        self.open_inputs(inputs, view_state)
        if self.source:
            self.documents.unsaved_names.add(self.source.name)

    def set_edited_inputs(self, inputs: InputsT, undo_group: Hashable = None) -> None:
        """Change to inputs that the user authored, and mark them unsaved.

        Typing, which has an `undo_group`, changes an unsaved document itself, and so what a reset
        returns to. Any other edit of the opened document makes a copy.
        """
        source, opened_source = get_source(inputs), get_source(self.opened_inputs)
        assert source
        is_opened = opened_source is not None and source.name == opened_source.name
        is_unsaved = source.name in self.documents.unsaved_names
        edits_in_place = is_unsaved and (undo_group is not None or not is_opened)
        if not edits_in_place:
            source = self.documents.name_edited_copy(source.load(self.limits))
        self.documents.unsaved_names.add(source.name)
        self.set_inputs(replace(inputs, source=source), undo_group)
        if edits_in_place and is_opened:
            self.opened_inputs = self.inputs

    def mark_saved(self, inputs: InputsT) -> None:
        self.documents.mark_saved(inputs)
        if inputs == self.inputs:
            self.opened_inputs = inputs
        self.notify_listeners()

    def reset(self) -> None:
        state = self.view_state
        self.open_inputs(self.opened_inputs, type(state)(state.view, fractions=state.fractions))

    def undo(self) -> None:
        self._restore_snapshot(self.history.undo(self._take_snapshot()))

    def redo(self) -> None:
        self._restore_snapshot(self.history.redo(self._take_snapshot()))

    def _restore_snapshot(self, snapshot: Snapshot[InputsT, StateT]) -> None:
        if snapshot.opened_inputs != self.opened_inputs:
            self.open_count += 1
        self.opened_inputs = snapshot.opened_inputs
        self._set_state(snapshot.inputs, snapshot.view_state)


type AnyTabModel = TabModel[Any, Any]
