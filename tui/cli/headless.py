"""The commands that print or write files. None of them imports Textual."""

import io
import sys
from collections.abc import Iterable

from engine.analysis.registry import TabName, get_analysis_type
from engine.errors import InputError, SuggestedFix
from engine.examples import EXAMPLES
from tui.cli.arguments import build_inputs
from tui.cli.options.common import Options
from tui.services.file_store import FileStore, resolve_export_names
lazy from engine.analysis.base import Precision
lazy from engine.analysis.export import export_analysis, format_report
lazy from engine.document.figure_files import Files
lazy from tui.services.reports import export_models
lazy from tui.state.tour import Stop, evaluate_captions, list_distinct_models, load_tour

_WRITE_CHUNK_LENGTH = 65_536
_TYPESET_SUFFIXES = (".pdf", ".typ", ".ipynb", ".svg", ".png")


def print_examples() -> None:
    name_width = max(19, *map(len, EXAMPLES))
    for name, example in EXAMPLES.items():
        write_output(f"{example.tab:<10} {name:<{name_width}} {example.description}\n")


def read_tour(options: Options, files: FileStore) -> list[Stop]:
    return load_tour(files.read_source(options["tour"]) if "tour" in options else None)


def print_tour(options: Options) -> None:
    for number, caption in enumerate(evaluate_captions(read_tour(options, FileStore())), 1):
        write_output(f"{number}. {caption}\n")


def export_tour_report(options: Options) -> None:
    files = FileStore()
    models = list_distinct_models(read_tour(options, files))
    _check_writable([options["export"]], options, files)
    title, authors = options.get("title"), options.get("authors", ())
    precision: Precision = "exact" if "exact" in options else "auto"
    _write_export(
        export_models(models, options["export"], title, authors, precision), options, files
    )


def print_analysis(tab: TabName, options: Options) -> None:
    files = FileStore()
    inputs = build_inputs(tab, options, files)
    if "export" in options:
        _check_writable([options["export"]], options, files)
    analysis = get_analysis_type(tab)(inputs, _choose_precision(options))
    analysis.precompute_in_parallel()
    if "export" in options:
        _write_export(export_analysis(analysis, options["export"]), options, files)
    if "format" in options or "export" not in options:
        format_name = options.get("format", "text")
        if format_name != "text" and isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="replace")
        write_output(format_report(analysis, format_name))


def _choose_precision(options: Options) -> Precision:
    """Typeset documents and figures have fractions wherever the app has them."""
    if "exact" in options:
        return "exact"
    is_typeset = options.get("export", "").lower().endswith(_TYPESET_SUFFIXES)
    return "auto" if is_typeset and "format" not in options else "float"


def write_output(text: str) -> None:
    if sys.stdout is None:
        raise InputError("Standard output is closed.")
    # One call would encode a copy of the whole text, which may have hundreds of megabytes.
    for start in range(0, len(text), _WRITE_CHUNK_LENGTH):
        sys.stdout.write(text[start : start + _WRITE_CHUNK_LENGTH])


def _check_writable(names: Iterable[str], options: Options, files: FileStore) -> None:
    for name in names:
        if files.was_read(name):
            raise InputError("This is an input. Export to another name.", filename=name)
        if files.exists(name) and "force" not in options:
            fix = SuggestedFix("replace it", "force")
            raise InputError("The file exists already.", fixes=[fix], filename=name)


def _write_export(contents: Files, options: Options, files: FileStore) -> None:
    contents = resolve_export_names(options["export"], contents)
    _check_writable(contents, options, files)
    files.write_files(contents)
