"""Saving and exporting. No file is replaced without a question."""

from collections.abc import Iterable
from functools import partial
from pathlib import PurePath

from engine.analysis.course_report import COURSE_SUFFIXES, DEFAULT_TITLE
from engine.analysis.export import ExportChoice, export_analysis, list_exports
from engine.analysis.registry import TAB_NAMES
from engine.errors import InputError
from tui.screens.picker import Item
from tui.services.activity import ActionCancelledError
from tui.services.container import Services
from tui.services.file_store import NO_FILE_ACCESS, FileStore, resolve_export_names
from tui.services.reports import export_models
from tui.tabs.tab import AnyTab
lazy from engine.document.figure_files import Files

_TYPED_TEXT = ExportChoice("Your text, as typed", (".txt",), saves_inputs=True)
_JOINED_REPORT = ExportChoice("One report on all open tabs", COURSE_SUFFIXES)


async def save_or_export(tab: AnyTab, services: Services) -> None:
    if not services.files.has_access:
        raise InputError(NO_FILE_ACCESS)
    inputs, source = tab.inputs, tab.model.source
    choices = await _list_choices(tab)
    items = [Item(choice.description, choice, " ".join(choice.suffixes)) for choice in choices]
    choice = await tab.choose("Save or export", items)
    filename = await tab.prompt(
        "Save as",
        f"{choice.description}. End the name in {_join_suffixes(choice)}.",
        _suggest_filename(tab, choice),
        partial(_complete_filename, choice),
    )
    await _confirm_overwrite(tab, services.files, [filename])
    if choice == _TYPED_TEXT:
        assert source and source.text is not None
        files = {PurePath(filename).name: source.text.encode(errors="replace")}
    else:
        files = await _render_files(tab, services, choice, filename)
    files = resolve_export_names(filename, files)
    await _confirm_overwrite(tab, services.files, list(files)[1:])
    services.files.write_files(files)
    if choice.saves_inputs:
        tab.model.mark_saved(inputs)
    tab.notify(f"Saved {filename}" + (f" and {len(files) - 1} more" if len(files) > 1 else ""))


async def _list_choices(tab: AnyTab) -> list[ExportChoice]:
    """Return the exports, led by the one that saves the text if that is unsaved."""
    source = tab.model.source
    has_text = source is not None and source.text is not None
    try:
        choices = [*await tab.compute_for_edit(list_exports), _JOINED_REPORT]
    except InputError:
        if has_text:
            return [_TYPED_TEXT]
        raise
    if has_text and not any(choice.saves_inputs for choice in choices):
        choices.append(_TYPED_TEXT)
    if source and source.name in tab.model.documents.unsaved_names:
        choices.sort(key=lambda choice: not choice.saves_inputs)
    return choices


def _join_suffixes(choice: ExportChoice) -> str:
    *others, last = choice.suffixes
    return f"{', '.join(others)} or {last}" if others else last


def _suggest_filename(tab: AnyTab, choice: ExportChoice) -> str:
    source = tab.model.source
    stem = "-".join(source.title.split()) if source else tab.model.name
    if choice == _JOINED_REPORT:
        stem = "report"
    elif ".npy" in choice.suffixes:
        stem = f"{stem}-N" if source else "value_table"
    is_text = choice.saves_inputs and ".txt" in choice.suffixes
    return stem + (".txt" if is_text else choice.suffixes[0])


def _complete_filename(choice: ExportChoice, text: str) -> str:
    filename = text.strip()
    if not filename or filename.endswith("/"):
        raise InputError("Type the name of a file.")
    if not (suffix := PurePath(filename).suffix.lower()):
        return filename + choice.suffixes[0]
    if suffix not in choice.suffixes and choice != _TYPED_TEXT:
        raise InputError(f"End the name in {_join_suffixes(choice)}; got {suffix}.")
    return filename


async def _confirm_overwrite(tab: AnyTab, files: FileStore, names: Iterable[str]) -> None:
    if existing := [name for name in names if files.exists(name)]:
        items = [Item("Keep it", False, shortcut="n"), Item("Overwrite it", True, shortcut="y")]
        others = f", and {len(existing) - 1} more" if len(existing) > 1 else ""
        if not await tab.choose("Overwrite?", items, f"{existing[0]} exists already{others}."):
            raise ActionCancelledError


async def _render_files(
    tab: AnyTab, services: Services, choice: ExportChoice, filename: str
) -> Files:
    if choice == _JOINED_REPORT:
        workspace = services.workspace
        models = [
            (name, workspace.models[name].inputs) for name in TAB_NAMES if name in workspace.models
        ]
        title = await tab.prompt("Title", "The title of the report.", DEFAULT_TITLE, str.strip)
        author = await tab.prompt("Authors", "Leave this empty for none.", "", str.strip)
        authors = (author,) if author else ()
        export = partial(export_models, models, filename, title, authors)
        return await tab.client.run_in_background(tab.inputs, export)
    is_image = ".svg" in choice.suffixes
    figure = await tab.active_view.get_figure() if is_image and tab.active_view else None
    export_one = partial(
        export_analysis, filename=filename, description=choice.description, figure=figure
    )
    return await tab.compute(export_one, in_background=not choice.saves_inputs)
