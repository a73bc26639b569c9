"""Undo, reset and the names of edited documents."""

from copy import replace

import pytest

from engine.errors import InputError
from engine.source import Source
from tui.state.workspace import Workspace


@pytest.fixture
def model():
    return Workspace().get_model("automaton")


def edit_text(model, text, undo_group=None):
    inputs = replace(model.inputs, source=Source(model.source.name, text))
    model.set_edited_inputs(inputs, undo_group)


def test_changes_in_one_group_are_undone_together(model):
    for text in ("a", "ab", "abc"):
        edit_text(model, text, "typing")
    model.undo()
    assert model.source == Source("three-games")
    model.redo()
    assert model.source == Source("three-games edited", "abc")


def test_undo_without_history_is_refused(model):
    with pytest.raises(InputError, match="nothing to undo"):
        model.undo()


def test_reset_returns_to_the_text_as_typed(model):
    model.open_unsaved(replace(model.inputs, source=Source("typed", "")))
    edit_text(model, "abba", "typing")
    edit_text(model, "abab")
    assert model.source == Source("typed edited", "abab")
    model.reset()
    assert model.source == Source("typed", "abba")


def test_another_text_of_the_same_name_gets_a_number(model):
    for text in ("a", "b"):
        model.open_inputs(replace(model.inputs, source=Source("words.txt", text)))
    assert model.documents.by_name["words.txt"].source.text == "a"
    assert model.source == Source("words 2.txt", "b")


def test_each_view_keeps_its_cursor(model):
    model.update_view_state(view="pairs", cursor=(2, 3))
    model.switch_view("pairs", "arcs")
    assert model.view_state.cursor is None
    model.switch_view("arcs", "pairs")
    assert model.view_state.cursor == (2, 3)
