"""Draws the README's pictures and animation from the real app: `python -m tests.screenshots`.

It needs the DejaVu Sans Mono font.
"""

import asyncio
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from rich.cells import cell_len

from tests.tui.driver import run_app
from tui.services.container import Services

OUTPUT_DIRECTORY = Path(__file__).parents[1] / "docs" / "pictures"
CELL_WIDTH, CELL_HEIGHT = 10, 20
PICTURE_KEYS = {
    "automaton": "right right right",
    "chain": "2 w",
    "bus": "3",
    "knight": "4 right right",
    "mdp": "5 right right right",
}
# The keys that lead to each frame, and the seconds for which it is shown.
ANIMATION = [
    ("2", 2.0),
    ("enter", 1.0),
    ("p", 0.8),
    ("enter", 2.5),
    ("w", 3.0),
    ("escape 3", 1.5),
    *[("shift+right", 0.4)] * 4,
    ("4", 1.0),
    *[("right", 0.6)] * 3,
    ("5", 1.0),
    *[("right", 0.5)] * 5,
]
# The index of each glyph is a bit mask of its quadrants, from the top left.
QUADRANT_GLYPHS = " ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█"
BRAILLE_DOTS = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]


def draw_glyph(draw, x, y, glyph, color, font):
    """Draw block and braille glyphs as shapes, since the font's do not fill a cell."""
    if glyph in QUADRANT_GLYPHS:
        for bit in range(4):
            if QUADRANT_GLYPHS.index(glyph) >> bit & 1:
                left, top = x + bit % 2 * CELL_WIDTH // 2, y + bit // 2 * CELL_HEIGHT // 2
                box = left, top, left + CELL_WIDTH // 2 - 1, top + CELL_HEIGHT // 2 - 1
                draw.rectangle(box, color)
    elif "▁" <= glyph <= "▇":
        top = y + CELL_HEIGHT - CELL_HEIGHT * (ord(glyph) - 0x2580) // 8
        draw.rectangle((x, top, x + CELL_WIDTH - 1, y + CELL_HEIGHT - 1), color)
    elif "⠀" <= glyph <= "⣿":
        for bit, (column, row) in enumerate(BRAILLE_DOTS):
            if ord(glyph) >> bit & 1:
                left, top = x + 1 + 5 * column, y + 1 + 5 * row
                draw.ellipse((left, top, left + 2, top + 2), color)
    else:
        draw.text((x, y), glyph, color, font)


def render_screen(driver):
    regular, bold = (ImageFont.truetype(f"DejaVuSansMono{x}.ttf", 17) for x in ("", "-Bold"))
    columns, rows = driver.app.size
    image = Image.new("RGB", (columns * CELL_WIDTH, rows * CELL_HEIGHT))
    draw = ImageDraw.Draw(image)
    for row, strip in enumerate(driver.strips):
        x, y = 0, row * CELL_HEIGHT
        for text, style, _ in strip:
            foreground = tuple(style.color.get_truecolor()) if style.color else "white"
            background = tuple(style.bgcolor.get_truecolor()) if style.bgcolor else "black"
            if style.reverse:
                foreground, background = background, foreground
            right, bottom = x + cell_len(text) * CELL_WIDTH, y + CELL_HEIGHT
            draw.rectangle((x, y, right, bottom), background)
            if style.underline:
                draw.line((x, bottom - 2, right, bottom - 2), foreground)
            for glyph in text:
                font = bold if style.bold and not "─" <= glyph <= "▟" else regular
                draw_glyph(draw, x, y, glyph, foreground, font)
                x += cell_len(glyph) * CELL_WIDTH
    return image


async def capture_frames(key_sequences):
    frames = []
    async with run_app(Services(is_kiosk=True)) as driver:
        for keys in key_sequences:
            await driver.press(keys)
            # Lets a knight finish its move.
            await asyncio.sleep(0.6)
            await driver.wait_until_idle()
            frames.append(render_screen(driver))
    return frames


async def main():
    for name, keys in PICTURE_KEYS.items():
        (image,) = await capture_frames([keys])
        image.save(OUTPUT_DIRECTORY / f"{name}.png", optimize=True)
    first, *others = await capture_frames(keys for keys, _ in ANIMATION)
    durations = [1000 * seconds for _, seconds in ANIMATION]
    path = OUTPUT_DIRECTORY / "demo.gif"
    first.save(path, save_all=True, append_images=others, duration=durations, loop=0)


if __name__ == "__main__":
    asyncio.run(main())
