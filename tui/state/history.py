"""Undo and redo."""

from collections import deque
from collections.abc import Hashable

from engine.errors import InputError

MAX_UNDO_STEPS = 200


class UndoHistory[T]:
    """Snapshots to return to. Consecutive changes in one undo group are undone together."""

    def __init__(self) -> None:
        self._undo_stack: deque[T] = deque(maxlen=MAX_UNDO_STEPS)
        self._redo_stack: list[T] = []
        self.last_group: Hashable = None

    def record_change(self, before: T, undo_group: Hashable = None) -> None:
        if undo_group is None or undo_group != self.last_group:
            self._undo_stack.append(before)
        self._redo_stack.clear()
        self.last_group = undo_group

    def undo(self, current: T) -> T:
        if not self._undo_stack:
            raise InputError("There is nothing to undo.")
        self._redo_stack.append(current)
        self.last_group = None
        return self._undo_stack.pop()

    def redo(self, current: T) -> T:
        if not self._redo_stack:
            raise InputError("There is nothing to redo.")
        self._undo_stack.append(current)
        self.last_group = None
        return self._redo_stack.pop()
