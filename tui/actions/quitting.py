"""Quitting, which loses nothing without a question."""

from collections.abc import Awaitable, Callable

from textual.dom import DOMNode

from engine.errors import InputError
from tui.screens.dialog import show_dialog
from tui.screens.picker import ChoiceDialog, Item
from tui.services.container import Services
from tui.state.documents import get_source


async def confirm_quit(
    node: DOMNode, services: Services, save_active_tab: Callable[[], Awaitable[None]]
) -> None:
    """Exit, after asking about unsaved text and about state that cannot be written."""
    unsaved = [
        (model, inputs, source.name)
        for model in services.workspace.models.values()
        for inputs in model.documents.list_unsaved()
        if (source := get_source(inputs))
    ]
    warnings = [f"Not saved: {', '.join(name for *_, name in unsaved)}."] if unsaved else []
    can_recover = services.recovery is not None
    try:
        services.save_state()
    except InputError as error:
        can_recover = False
        models = services.workspace.models.values()
        if any(model.inputs != type(model.inputs)() for model in models) or unsaved:
            warnings.append(f"Nothing can be kept for the next start: {error}")
    if not warnings:
        node.app.exit()
        return
    items = [Item("Stay", "stay", shortcut="n")]
    if unsaved and services.files.has_access:
        items.append(Item(f"Save {unsaved[0][2]}", "save", shortcut="s"))
    if can_recover:
        items.append(Item("Quit, and offer it back at the next start", "keep", shortcut="k"))
    items.append(Item("Quit, and discard it", "discard", shortcut="y"))
    match await show_dialog(node, ChoiceDialog("Quit?", items, " ".join(warnings))):
        case "save":
            model, inputs, _ = unsaved[0]
            services.workspace.activate_tab(model.name).open_inputs(inputs)
            await save_active_tab()
        case "keep":
            node.app.exit()
        case "discard":
            services.discard_unsaved()
            node.app.exit()
