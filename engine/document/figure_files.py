"""The image files that are written beside a report."""

import re
from pathlib import PurePath

from engine.document.figures import Figure
from engine.document.images import draw_svg

# Contents by name, relative to the directory of the first, which is the main file.
type Files = dict[str, bytes]


class FigureFiles:
    """Collects a report's figures as SVG files, in a directory that is named after the report."""

    def __init__(self, report_filename: str) -> None:
        stem = re.sub(r"[^\w.-]", "-", PurePath(report_filename).name.replace(".", "-"))
        self.directory = f"{stem}-figures"
        self.files: Files = {}

    def add_figure(self, figure: Figure) -> tuple[str, str]:
        """Draw the figure, and return its file's relative name and its SVG."""
        name, svg = f"{self.directory}/figure-{len(self.files) + 1}.svg", draw_svg(figure)
        self.files[name] = svg.encode()
        return name, svg
