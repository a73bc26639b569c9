"""The provider of the command palette."""

from collections.abc import Callable, Iterable
from functools import partial
from inspect import isawaitable
from typing import override

from textual.command import CommandList, CommandPalette, DiscoveryHit, Hit, Hits, Provider
from textual.content import Content

from tui.bindings import Command
from tui.main_screen import MainScreen
from tui.services.activity import run_async_action
from tui.terminal import format_text
lazy from tui.actions.help import list_key_commands

_TITLE_WIDTH = 58


class Palette(CommandPalette):
    """Textual's palette, which fails to page through a list that is not yet on screen."""

    @override
    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        is_paging = parameters in (("page_up",), ("page_down",))
        return not is_paging or bool(self.query_one(CommandList).scrollable_content_region)


class CommandProvider(Provider):
    """Offers the main screen's bindings but for cursor movements, and the commands with no key."""

    def _list_entries(self) -> Iterable[tuple[str, Content, Callable[[], None]]]:
        screen = self.screen
        assert isinstance(screen, MainScreen)
        keyed = [(c.command, c.keys) for c in list_key_commands(screen) if not c.is_navigation]
        system = [Command(c.title, c.callback) for c in self.app.get_system_commands(screen)]
        for command, keys in [*keyed, *((c, "") for c in [*screen.list_commands(), *system])]:
            title = format_text(screen, command.title)
            prompt = Content.assemble(title.ljust(_TITLE_WIDTH), (f" {keys}", "$primary bold"))
            yield title, prompt, partial(run_async_action, screen, partial(_run_command, command))

    @override
    async def discover(self) -> Hits:
        for title, prompt, run in self._list_entries():
            yield DiscoveryHit(prompt, run, title)

    @override
    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for title, prompt, run in self._list_entries():
            is_exact = title.casefold() == query.casefold()
            if score := matcher.match(title):
                yield Hit(2 * score if is_exact else score, prompt, run, title)


async def _run_command(command: Command) -> None:
    if isawaitable(result := command.run()):
        await result
