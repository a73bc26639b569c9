"""Key bindings, with the texts that the footer, the help and the palette show."""

from collections.abc import Callable
from typing import NamedTuple

from textual.binding import Binding

# Cursor movements come last in the help, and are left out of the palette.
NAVIGATION = Binding.Group("Navigation")


class Command(NamedTuple):
    """An entry of the command palette that has no key."""

    title: str
    run: Callable[[], object]


def bind_key(
    keys: str, action: str, description: str, hint: str = "", *, priority: bool = False
) -> Binding:
    """Bind comma-separated `keys`. A `hint` such as "m merge" puts the key in the footer."""
    key_display, _, label = hint.partition(" ")
    return Binding(keys, action, label, bool(hint), key_display or None, priority, description)


def bind_pair(
    keys: str, action: str, description: str, hint: str = "", *, stride: int = 1
) -> tuple[Binding, Binding]:
    """Bind two movement keys, such as "left right", to `action(-stride)` and `action(stride)`."""
    key_display, _, label = hint.partition(" ")
    backward, forward = (
        Binding(
            key,
            f"{action}({sign * stride})",
            label,
            show=bool(hint),
            key_display=key_display or None,
            tooltip=description,
            group=NAVIGATION,
        )
        for key, sign in zip(keys.split(), (-1, 1), strict=True)
    )
    return backward, forward
