"""Themes, few colours, no colour and ASCII."""

import pytest
from rich.color import Color, ColorSystem

from engine.analysis.registry import TAB_NAMES
from tests.tui.driver import run_app
from tui.cli.arguments import THEME_NAMES
from tui.themes import THEMES, get_role_styles


def compute_luminance(color, system):
    red, green, blue = ((x / 255) ** 2.2 for x in color.downgrade(system).get_truecolor())
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05


@pytest.mark.parametrize("name", THEME_NAMES)
@pytest.mark.parametrize(
    ("system", "min_contrast"),
    [(ColorSystem.TRUECOLOR, 3.4), (ColorSystem.EIGHT_BIT, 3.4), (ColorSystem.STANDARD, 2.4)],
)
def test_every_role_contrasts_with_the_background(name, system, min_contrast):
    background = compute_luminance(Color.parse(THEMES[name].background), system)
    for role, style in get_role_styles(name).items():
        if style.color:
            low, high = sorted([background, compute_luminance(style.color, system)])
            assert high / low > min_contrast, role


@pytest.mark.parametrize("tab_number", range(1, len(TAB_NAMES) + 1))
async def test_ascii_mode_draws_nothing_else(tab_number):
    async with run_app(is_ascii=True) as driver:
        await driver.press(str(tab_number))
        view_keys = ["right", "w", "end", "escape ?", "escape v"] * len(driver.tab.VIEWS)
        for keys in [*view_keys, "o", "escape ctrl+p", "escape e", "escape t"]:
            screen = await driver.press(keys)
            assert {glyph for glyph in screen if not glyph.isascii()} == set(), screen


async def test_cursor_shows_without_color(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with run_app() as driver:
        await driver.press("v")
        styles = {segment.text: segment.style for strip in driver.strips for segment in strip}
        assert all(style.color.is_default for style in styles.values() if style.color)
        assert all(style.bgcolor.is_default for style in styles.values() if style.bgcolor)
        assert styles["[100]"].reverse
