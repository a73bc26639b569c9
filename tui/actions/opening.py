"""Opening a file, an example, an earlier input or the previous session."""

from collections.abc import Callable
from functools import partial

from textual.dom import DOMNode

from engine.errors import InputError
from engine.examples import EXAMPLES
from engine.source import Source
from tui.screens.dialog import show_dialog
from tui.screens.picker import ChoiceDialog, Item, SearchDialog, filter_items
from tui.services.container import Services
from tui.services.file_store import FileStore
from tui.state.documents import get_source
from tui.tabs.tab import AnyTab

type Opener = Callable[[], object]


async def open_input(tab: AnyTab, services: Services) -> None:
    known_items = _list_known_inputs(tab, services)
    offers_files = tab.OPENS_FILES and services.files.has_access

    def search(query: str) -> list[Item[Opener]]:
        matches = filter_items(known_items, query)
        if not offers_files:
            return matches
        matches += _list_paths(tab, services.files, query)
        typed = Item[Opener](query, partial(_open_file, tab, services.files, query), "file")
        return [typed, *matches] if services.files.is_file(query) or not matches else matches

    description = "Type to filter, or type a file's path." if offers_files else "Type to filter."
    opener = await show_dialog(tab, SearchDialog("Open", search, description))
    opener()


def _list_known_inputs(tab: AnyTab, services: Services) -> list[Item[Opener]]:
    model, items = tab.model, list[Item[Opener]]()
    for name, inputs in reversed(model.documents.by_name.items()):
        # An unchanged example is listed in the gallery.
        if get_source(inputs) != Source(name) or inputs != tab.create_inputs(Source(name)):
            is_unsaved = name in model.documents.unsaved_names
            detail = "typed here, not saved" if is_unsaved else "opened earlier"
            items.append(Item(name, partial(model.open_inputs, inputs), detail, group="Recent"))
    if (session := services.session) and session.has_previous_session:
        detail = "resume every tab as it was last saved"
        items.append(Item("Last session", session.resume_session, detail, group="Recent"))
    for preset in tab.list_presets():
        opener = partial(model.open_inputs, preset.value)
        items.append(Item(preset.label, opener, preset.detail, group=preset.group or "Presets"))
    for name, example in EXAMPLES.items():
        if example.tab == model.name:
            opener = partial(tab.open_source, Source(name))
            items.append(Item(name, opener, example.description, group=example.topic))
    return items


def _list_paths(tab: AnyTab, files: FileStore, query: str) -> list[Item[Opener]]:
    return [
        Item(
            path,
            partial(_open_file, tab, files, path),
            "directory" if path.endswith("/") else "file",
            group="Files",
            completion=path if path.endswith("/") else "",
        )
        for path in files.list_directory(query[: query.rfind("/") + 1])
        if path != query and path.casefold().startswith(query.casefold())
    ]


def read_regular_file(files: FileStore, name: str) -> Source:
    """Read a file for the app, which must not block on a pipe or on standard input."""
    if not files.is_file(name):
        reason = "This is not a regular file." if files.exists(name) else "No such file."
        raise InputError(reason, filename=name)
    return files.read_source("./-" if name == "-" else name)


def _open_file(tab: AnyTab, files: FileStore, name: str) -> None:
    tab.open_source(read_regular_file(files, name))


async def offer_recovery(node: DOMNode, services: Services) -> None:
    """Offer the unsaved text that earlier runs have left."""
    if not (recovery := services.recovery):
        return
    stops = recovery.claim_orphaned_files()
    answer = "keep"
    try:
        if names := [source.name for stop in stops if (source := get_source(stop.inputs))]:
            items = [
                Item("Restore it", "restore", shortcut="r"),
                Item("Ask me again next time", "keep", shortcut="n"),
                Item("Discard it", "discard", shortcut="d"),
            ]
            description = f"An earlier run left: {', '.join(names)}."
            choice = await show_dialog(node, ChoiceDialog("Unsaved text", items, description))
            if choice == "restore":
                for stop in stops:
                    services.workspace.activate_tab(stop.tab).open_unsaved(stop.inputs)
                recovery.write_recovery_file()
            answer = choice
    finally:
        recovery.release_orphaned_files(delete=answer != "keep")
