"""The help and the palette's commands, both read from the active key bindings."""

from collections.abc import Iterable
from functools import partial
from inspect import getdoc
from typing import NamedTuple

from textual.binding import ActiveBinding
from textual.keys import key_to_character
from textual.screen import Screen

from engine.document.blocks import Block, Heading, Paragraph, Table
from tui.bindings import NAVIGATION, Command

_KEY_NAMES = {
    "left": "←",
    "right": "→",
    "up": "↑",
    "down": "↓",
    "escape": "Esc",
    "slash": "/",
    "pageup": "PageUp",
    "pagedown": "PageDown",
}


class KeyCommand(NamedTuple):
    """An action, with all the keys that run it."""

    keys: str
    command: Command
    is_navigation: bool


def _format_key(key: str) -> str:
    character = key_to_character(key)
    if character and character.isprintable() and not character.isspace():
        return character
    return "+".join(_KEY_NAMES.get(part, part.capitalize()) for part in key.split("+"))


def list_key_commands(screen: Screen[None]) -> list[KeyCommand]:
    """Return the screen's described bindings, from the focused widget outwards."""
    groups: dict[str, list[ActiveBinding]] = {}
    for active in screen.active_bindings.values():
        if active.binding.tooltip and active.enabled:
            groups.setdefault(active.binding.tooltip, []).append(active)
    return [
        KeyCommand(
            " ".join(_format_key(active.binding.key) for active in group),
            Command(title, partial(screen.app.run_action, group[0].binding.action, group[0].node)),
            group[0].binding.group == NAVIGATION,
        )
        for title, group in groups.items()
    ]


def build_help(screen: Screen[None], view: object, commands: Iterable[Command]) -> list[Block]:
    """Return the view's docstring and the keys, with the cursor movements last."""
    key_commands = list_key_commands(screen)

    def tabulate_keys(is_navigation: bool) -> Table:
        rows = [[c.keys, c.command.title] for c in key_commands if c.is_navigation == is_navigation]
        return Table(["key", "action"], rows)

    description = " ".join((getdoc(type(view)) or "").split()) if view else ""
    return [
        Paragraph(description),
        tabulate_keys(False),
        Heading("Moving"),
        tabulate_keys(True),
        Heading("Only in the palette, Ctrl+P"),
        Paragraph("; ".join(command.title for command in commands) + "."),
    ]
