"""Opening a tour, jumping within one, and recording stops."""

from copy import replace
from functools import partial

from engine.analysis.base import Analysis
from engine.document.text import format_inline
from engine.errors import InputError, attach_filename
from tui.actions.opening import read_regular_file
from tui.screens.picker import Item
from tui.services.container import Services
from tui.state.tour import (
    CAPTION_FORMAT,
    Stop,
    append_stop,
    check_caption,
    evaluate_captions,
    load_tour,
)
from tui.tabs.tab import AnyTab


async def open_tour(tab: AnyTab, services: Services) -> None:
    read_file = partial(read_regular_file, services.files)
    default_name = services.tour.filename or "tour.toml"
    source = await tab.prompt("Open a tour", "A TOML file.", default_name, read_file)
    stops = load_tour(source)
    with attach_filename(source.name):
        check = partial(evaluate_captions, stops, services.workspace.limits)
        await tab.client.run_in_background(tab.inputs, check)
    services.tour.start_tour(stops, source.name)


async def jump_to_stop(tab: AnyTab, services: Services) -> None:
    items = [
        Item(
            f"{index + 1} {stop.tab}",
            index,
            format_inline(stop.fill_caption(lambda _: "…"), CAPTION_FORMAT),
        )
        for index, stop in enumerate(services.tour.stops)
    ]
    services.tour.go_to_stop(await tab.search("Go to a stop", items))


async def record_stop(tab: AnyTab, services: Services) -> None:
    tour, files = services.tour, services.files
    if tab.input_error or not tab.active_view:
        raise InputError("A stop needs valid inputs, with their results on screen.")
    view_state = replace(tab.state, view=tab.active_view.NAME)

    async def create_stop(caption: str) -> Stop:
        check_caption(caption)
        stop = Stop(tab.model.name, caption, tab.inputs, view_state)
        for key in stop.list_caption_keys():
            await tab.compute(Analysis.evaluate_quantity, key)
        return stop

    title = f"Caption of stop {len(tour.recorded_stops) + 1}"
    description = "A line or two. A quantity such as {=N[s0,s1]} is replaced by its value."
    stop: Stop = await tab.prompt(title, description, "", create_stop)
    if not files.has_access:
        tour.set_recorded_stops([*tour.recorded_stops, stop], None)
        tab.notify(f"Recorded stop {len(tour.recorded_stops)}.")
        return
    filename, appends = tour.filename, True
    if filename is None:
        description = "Each stop that you record is added to this file."
        filename = await tab.prompt("Save the tour as", description, "tour.toml", str.strip)
        if files.exists(filename):
            items = [
                Item("Add to it", True, shortcut="a"),
                Item("Overwrite it", False, shortcut="y"),
            ]
            appends = await tab.choose("Add or overwrite?", items, f"{filename} exists already.")
    source = read_regular_file(files, filename) if appends and files.exists(filename) else None
    stops = [*(load_tour(source) if source else ()), stop]
    files.write_files({filename: append_stop(source, stop).encode(errors="replace")})
    tour.set_recorded_stops(stops, filename)
    tab.notify(f"Recorded stop {len(stops)} in {filename}.")
