"""The chess board."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import chess
from rich.style import Style
from textual.geometry import Offset, Region, Size, clamp
from textual.timer import Timer

from engine.document.figures import Cell
from tui.drawing.canvas import Canvas
from tui.drawing.sprites import MAX_SPRITE_ROWS, MIN_SPRITE_ROWS, load_sprite
from tui.terminal import get_display_mode
from tui.widgets.tiles import HEAT_LEVEL_COUNT, TiledView, Tiling, format_to_width, rank_heat_levels

MOVE_SECONDS = 0.3
# More frames would saturate a slow connection.
MOVE_FRAME_COUNT = 9
_RANK_LABEL_WIDTH = 2
# The file letters and the heat map's scale, where there is room for them.
_FOOTER_HEIGHT = 2


@dataclass(frozen=True)
class BoardState:
    """A position, and what is drawn on it. Squares are python-chess's.

    `destinations` are the legal moves, each with its value or None. `chosen` is the destination
    that will be played, and `best` the optimal one. `is_pawn_covered` means that the pawn is on
    the knight's square.
    """

    board: chess.Board
    obstacles: Collection[chess.Square] = ()
    trail: Sequence[chess.Square] = ()
    destinations: Mapping[chess.Square, float | None] = frozendict()
    max_decimals: int = 1
    chosen: chess.Square | None = None
    best: chess.Square | None = None
    heat: Mapping[chess.Square, float] = frozendict()
    is_low_hot: bool = False
    is_pawn_covered: bool = False
    is_catch: bool = False
    cursor: chess.Square | None = None

    @property
    def last_move(self) -> chess.Move | None:
        """The knight's move along the end of `trail`, whose last square is the knight's."""
        return chess.Move(*self.trail[-2:]) if len(self.trail) > 1 else None

    def get_mark(self, destination: chess.Square) -> str:
        return "★" if destination == self.best else "◆" if destination == self.chosen else "○"


def measure_square(available: Size) -> Size:
    """Return the size of a square. Twice as many columns as rows look square."""
    rows_by_width = ((available.width - _RANK_LABEL_WIDTH) // 8 - 1) // 2
    rows = clamp(min(available.height // 8, rows_by_width), 1, MAX_SPRITE_ROWS)
    return Size(2 * rows + 1, rows)


def _to_cell(square: chess.Square) -> Cell:
    return 7 - chess.square_rank(square), chess.square_file(square)


@lru_cache(maxsize=8)
def _list_square_regions(tiling: Tiling) -> list[Region]:
    return [tiling.get_region(_to_cell(square)) for square in chess.SQUARES]


class BoardView(TiledView):
    """Draws a `BoardState`, and moves the knight along its L when the trail grows by one square."""

    COMPONENT_CLASSES = {
        *(f"board--{name}" for name in ("light", "dark", "obstacle", "moved", "chosen", "catch")),
        *(f"board--{name}" for name in ("knight", "pawn", "path", "cursor", "label")),
        *(f"board--heat-{level}" for level in range(HEAT_LEVEL_COUNT)),
    }
    DEFAULT_CSS = """
    BoardView {
        & > .board--light { color: #000000; background: #f0dfc4; }
        & > .board--dark { color: #000000; background: #b99470; }
        & > .board--obstacle { color: #8a8a92; background: #38383e; }
        & > .board--moved { color: #000000; background: #dfe066; }
        & > .board--chosen { color: #000000; background: #55d878; text-style: bold; }
        & > .board--catch { color: #000000; background: #ffd21f; text-style: bold; }
        & > .board--knight { color: #ffffff; background: #10289a; text-style: bold; }
        & > .board--pawn { color: #ffffff; background: #b01010; text-style: bold; }
        & > .board--path { color: #10289a; }
        & > .board--cursor { color: #ffffff; background: #c010b0; text-style: bold; }
        & > .board--label { color: $muted; }
        & > .board--heat-0 { color: #000000; background: #f4f6f2; }
        & > .board--heat-1 { color: #000000; background: #dcece8; }
        & > .board--heat-2 { color: #000000; background: #bfe0dc; }
        & > .board--heat-3 { color: #000000; background: #9dd2d0; }
        & > .board--heat-4 { color: #000000; background: #78c0c4; }
        & > .board--heat-5 { color: #000000; background: #52acb8; }
        & > .board--heat-6 { color: #000000; background: #2c96ac; }
    }
    """

    shape = (8, 8)
    _frame_index = MOVE_FRAME_COUNT
    _timer: Timer | None = None
    _state: BoardState | None = None
    _previous_state: BoardState | None = None

    def show(self, state: BoardState) -> None:
        previous, self._state = self._state, state
        if state == previous:
            return
        is_move = previous and previous.trail and list(state.trail[:-1]) == list(previous.trail)
        if is_move and not self.app.is_headless:
            if self._timer:
                self._timer.stop()
            self._previous_state, self._frame_index = previous, 1
            self._timer = self.set_interval(MOVE_SECONDS / MOVE_FRAME_COUNT, self._advance_frame)
        elif previous is None or state.trail != previous.trail or state.board != previous.board:
            self._previous_state = None
        self.repaint()

    def _advance_frame(self) -> None:
        self._frame_index += 1
        if self._timer and self._frame_index >= MOVE_FRAME_COUNT:
            self._timer.stop()
        self.repaint()

    def get_content_width(self, container: Size, viewport: Size) -> int:
        """With `width: auto`, take the width that the height allows, up to 3/5 of the screen."""
        available = Size(max(43, viewport.width * 3 // 5), container.height)
        return 8 * measure_square(available).width + _RANK_LABEL_WIDTH + 1

    def paint(self, canvas: Canvas) -> None:
        if (state := self._state) is None:
            return
        size = measure_square(canvas.size)
        x = max(0, canvas.size.width - 8 * size.width - _RANK_LABEL_WIDTH) // 2 + _RANK_LABEL_WIDTH
        y = max(0, canvas.size.height - 8 * size.height - _FOOTER_HEIGHT) // 2
        self.tiling = Tiling(Offset(x, y), size)
        # While the knight moves, the pawn is still where it was.
        origin = self._previous_state if self._frame_index < MOVE_FRAME_COUNT else None
        self._paint_squares(canvas, state, is_moving=origin is not None)
        path = self._trace_path(state.last_move) if state.last_move else []
        canvas.draw_path(path, self.get_overlay_style("board--path"))
        if not origin:
            self._paint_marks(canvas, state)
        for square, piece in (origin or state).board.piece_map().items():
            if not origin or piece.piece_type != chess.KNIGHT:
                self._paint_piece(canvas, self._get_region(square), piece.piece_type)
        if origin and path:
            offset = _interpolate(path, self._frame_index / MOVE_FRAME_COUNT)
            offset -= self.tiling.get_center((0, 0))
            self._paint_piece(
                canvas, self.tiling.get_region((0, 0)).translate(offset), chess.KNIGHT
            )
        elif state.is_pawn_covered:
            self._paint_covered_pawn(canvas, state)
        else:
            for square in state.destinations.keys() & state.board.piece_map().keys():
                canvas.overlay(*self._get_region(square).offset, state.get_mark(square), Style())
        if state.cursor is not None:
            self._paint_cursor(canvas, self._get_region(state.cursor))
        self._paint_coordinates(canvas)
        if state.heat and get_display_mode(self).has_color:
            self._paint_heat_scale(canvas, state)

    def _get_region(self, square: chess.Square) -> Region:
        return _list_square_regions(self.tiling)[square]

    def _trace_path(self, move: chess.Move) -> list[Offset]:
        """Return the start, corner and end of the L, whose long side comes first."""
        start, end = _to_cell(move.from_square), _to_cell(move.to_square)
        corner = (end[0], start[1]) if abs(end[0] - start[0]) == 2 else (start[0], end[1])
        return [self.tiling.get_center(cell) for cell in (start, corner, end)]

    def _paint_squares(self, canvas: Canvas, state: BoardState, is_moving: bool) -> None:
        sign = -1 if state.is_low_hot else 1
        levels = rank_heat_levels({square: sign * value for square, value in state.heat.items()})
        names = {square: f"heat-{level}" for square, level in levels.items()}
        names |= dict.fromkeys(state.trail[-2:], "moved")
        if state.chosen is not None and not is_moving:
            names[state.chosen] = "chosen"
        if state.is_catch and not is_moving:
            names[state.trail[-1]] = "catch"
        has_color = get_display_mode(self).has_color
        for square, region in enumerate(_list_square_regions(self.tiling)):
            is_light = bool(chess.BB_SQUARES[square] & chess.BB_LIGHT_SQUARES)
            name = names.get(square, "light" if is_light else "dark")
            style = self.get_style(f"board--{'obstacle' if square in state.obstacles else name}")
            if not has_color:
                self._paint_colorless_square(canvas, state, square, is_light)
                continue
            canvas.fill(region, style)
            if square in state.obstacles:
                canvas.put(*self.tiling.get_center(_to_cell(square)), "×", style)

    def _paint_colorless_square(
        self, canvas: Canvas, state: BoardState, square: chess.Square, is_light: bool
    ) -> None:
        """Glyphs stand in for the colours, and numbers for the heat map."""
        region, style = self._get_region(square), self.get_style()
        if square in state.obstacles:
            canvas.fill(region, style, "▒")
        elif square in state.destinations:
            return
        elif square in state.heat:
            text = format_to_width(state.heat[square], region.width - 1, state.max_decimals)
            canvas.write_centered(region, region.height // 2, text, style)
        elif not is_light:
            canvas.fill(region, style, "┈")

    def _paint_marks(self, canvas: Canvas, state: BoardState) -> None:
        for square in state.trail[:-1]:
            canvas.overlay(
                *self.tiling.get_center(_to_cell(square)),
                "●",
                self.get_overlay_style("board--path"),
            )
        for square, value in state.destinations.items():
            if state.board.piece_at(square):
                continue
            region, center = self._get_region(square), self.tiling.get_center(_to_cell(square))
            text = "" if value is None else format_to_width(value, region.width, state.max_decimals)
            mark = state.get_mark(square)
            is_stacked = region.height > 1
            if is_stacked or not text or mark == "★":
                canvas.overlay(*center, mark, Style.null())
            if is_stacked or mark != "★":
                canvas.overlay(
                    center.x - len(text) // 2, center.y + is_stacked, text, Style(bold=True)
                )

    def _paint_piece(self, canvas: Canvas, region: Region, piece_type: chess.PieceType) -> None:
        name, mode = chess.piece_name(piece_type), get_display_mode(self)
        style = self.get_style(f"board--{name}")
        if region.height >= MIN_SPRITE_ROWS and mode.has_color and not mode.is_ascii:
            for y, line in enumerate(load_sprite(name, region.height), region.y):
                canvas.overlay(region.x, y, line, Style(color=style.bgcolor))
            return
        if not mode.has_color:
            style = self.get_style() + Style(bold=True, reverse=True)
        # The black pawn is an emoji on some terminals, so the white one stands in for it.
        glyph, letter = ("♞", "N") if piece_type == chess.KNIGHT else ("♙", "P")
        middle = (region.height - 1) // 2
        canvas.fill(region, style)
        canvas.write_centered(region, middle, letter if mode.is_ascii else glyph, style)
        if region.height > 1 + mode.is_ascii:
            canvas.write_centered(region, middle + 1, name if region.height > 2 else letter, style)

    def _paint_covered_pawn(self, canvas: Canvas, state: BoardState) -> None:
        [square] = state.board.pieces(chess.KNIGHT, chess.WHITE)
        region = self._get_region(square)
        if state.is_catch:
            text = next(text for text in ("caught", "catch", "♞×♙") if len(text) <= region.width)
            style = self.get_style("board--catch")
        else:
            text, style = "♞+♙", self.get_style("board--pawn")
        canvas.write(region.x, region.bottom - 1, text.center(region.width), style)

    def _paint_cursor(self, canvas: Canvas, region: Region) -> None:
        style = self.get_style("board--cursor")
        for y in region.line_range:
            canvas.put(region.x, y, "[", style)
            canvas.put(region.right - 1, y, "]", style)

    def _paint_coordinates(self, canvas: Canvas) -> None:
        """Without a line below the board, the file letters stand in the corners of rank 1."""
        style, left = self.get_style("board--label"), self.tiling.origin.x - _RANK_LABEL_WIDTH
        for index, file_name in enumerate(chess.FILE_NAMES):
            center = self.tiling.get_center((index, index))
            square = self.tiling.get_region((7, index))
            canvas.put(left, center.y, chess.RANK_NAMES[7 - index], style)
            if square.bottom < canvas.size.height:
                canvas.put(center.x, square.bottom, file_name, style)
            else:
                canvas.overlay(square.x, square.bottom - 1, file_name, Style.null())

    def _paint_heat_scale(self, canvas: Canvas, state: BoardState) -> None:
        style, corner = self.get_style("board--label"), self.tiling.get_region((7, 0))
        extremes = min(state.heat.values()), max(state.heat.values())
        cold, hot = (format_to_width(end, 6) for end in sorted(extremes, reverse=state.is_low_hot))
        ramp = [("  ", self.get_style(f"board--heat-{n}")) for n in range(HEAT_LEVEL_COUNT)]
        x = corner.x
        for text, span_style in ((f"{cold} ", style), *ramp, (f" {hot}", style)):
            canvas.write(x, corner.bottom + 1, text, span_style)
            x += len(text)


def _interpolate(path: Sequence[Offset], progress: float) -> Offset:
    """Return the point at `progress` along an L, whose first side is twice the second."""
    start, corner, end = path
    if progress < 2 / 3:
        return start.blend(corner, progress * 3 / 2)
    return corner.blend(end, progress * 3 - 2)
