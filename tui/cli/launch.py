"""Starting the app in a terminal, and ending it when the terminal goes away."""

import asyncio
import gc
import locale
import os
import select
import signal
import sys
import threading
from collections.abc import Callable
lazy import ctypes

from engine.analysis.registry import TAB_NAMES, TabName, get_analysis
from engine.errors import InputError, attach_filename
from engine.numbers import parse_number
from tui.cli.arguments import build_inputs
from tui.cli.headless import read_tour
from tui.cli.options.common import Options
from tui.services.file_store import FileStore
lazy from engine.analysis.base import Analysis
lazy from tui.app import MarkovApp
lazy from tui.escape_key import install_escape_key_parser
lazy from tui.services.container import Services
lazy from tui.state.tour import evaluate_captions
lazy from tui.tabs.registry import get_tab_type

DEFAULT_IDLE_MINUTES = 10
EXIT_HANGUP = 129


def launch_app(options: Options) -> int:
    # One BLAS thread leaves a core for the keys while a worker computes.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A worker process must not import modules from the user's current directory.
    os.environ["PYTHONSAFEPATH"] = "1"
    # Textual waits for one frame period before its first paint. An idle app paints no frames.
    os.environ.setdefault("TEXTUAL_FPS", "240")
    gc.disable()
    is_kiosk = "kiosk" in options
    services = Services(is_kiosk=is_kiosk)
    _open_initial_state(services, options)
    if sys.stdin is None or not sys.stdin.isatty():
        _reopen_terminal()
    idle_seconds = 60 * float(parse_number(options.get("idle_minutes", DEFAULT_IDLE_MINUTES)))
    _prefetch_analysis(services)
    app = MarkovApp(
        services,
        options.get("theme", "dark"),
        is_ascii="ascii" in options or is_ascii_terminal(),
        idle_seconds=idle_seconds if is_kiosk and idle_seconds > 0 else None,
    )
    if os.name == "posix":
        install_escape_key_parser()
    loop = asyncio.new_event_loop()
    _handle_hangup(services.close, lambda: loop.call_soon_threadsafe(app.exit))
    get_tab_type(services.workspace.active_tab)
    gc.freeze()
    gc.enable()
    try:
        app.run(loop=loop)
    finally:
        services.close()
    return app.return_code or 0


def _open_initial_state(services: Services, options: Options) -> None:
    if "resume" in options:
        if services.session is None:
            raise InputError("A kiosk saves nothing, so --resume does not apply.")
        services.session.resume_session()
    if (command := options["command"]) == "tour":
        stops = read_tour(options, FileStore())
        if "tour" in options:
            with attach_filename(options["tour"]):
                evaluate_captions(stops, services.workspace.limits)
        services.tour.start_tour(stops, options.get("tour"))
    elif command in TAB_NAMES:
        _open_tab(services, command, options)


def _open_tab(services: Services, tab: TabName, options: Options) -> None:
    """Open the command's inputs. Invalid ones are refused here, unless a key can fix them."""
    inputs, model = build_inputs(tab, options, FileStore()), services.workspace.activate_tab(tab)
    if inputs == type(inputs)():
        return
    if services.get_client(tab).is_instant(inputs):
        try:
            get_analysis(tab, inputs, model.limits)
        except InputError as error:
            if not error.fixes:
                raise
    model.start_with_inputs(inputs)


def _prefetch_analysis(services: Services) -> None:
    """Let the worker parse large inputs while this process imports Textual."""
    inputs = services.workspace.active_model.inputs
    client = services.get_client(services.workspace.active_tab)
    if inputs != type(inputs)() and not client.is_instant(inputs):
        client.prefetch(inputs, Analysis.get_title_and_notes)


def is_ascii_terminal() -> bool:
    """Return whether the terminal is the Linux console, or the locale is not UTF-8."""
    if os.name != "posix":
        return False
    variables = ["LC_ALL", "LC_CTYPE", "LANG"]
    # In the C locale Python sets LC_CTYPE=C.UTF-8 itself, which says nothing about the terminal.
    if "LC_CTYPE" in os.environ and _is_locale_coerced():
        variables.remove("LC_CTYPE")
    name = next(filter(None, map(os.environ.get, variables)), "C")
    encoding = name if "." in name or name in ("C", "POSIX") else locale.getencoding()
    return os.environ.get("TERM") == "linux" or "utf" not in encoding.lower()


def _is_locale_coerced() -> bool:
    is_coerced = ctypes.c_int()
    ctypes.pythonapi.PyConfig_GetInt(b"coerce_c_locale", ctypes.byref(is_coerced))
    return bool(is_coerced.value)


def _reopen_terminal() -> None:
    """Read keys from the terminal itself, since the input was piped."""
    try:
        name = os.ttyname(sys.stderr.fileno()) if os.name == "posix" else "CONIN$"
        os.dup2(os.open(name, os.O_RDWR), 0)
    except OSError:
        raise InputError("The keyboard cannot be reached. Add '--format text' to print.") from None


def _handle_hangup(close: Callable[[], None], request_exit: Callable[[], object]) -> None:
    """Textual would spin on a closed terminal, and leave a live one unrestored on a signal."""

    def handle_signal(*_: object) -> None:
        if os.isatty(0):
            request_exit()
            return
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        try:
            close()
        finally:
            os._exit(EXIT_HANGUP)

    def watch_terminal() -> None:
        """Raise SIGHUP, which not every closed terminal sends."""
        poll = select.poll()
        poll.register(0, select.POLLHUP)
        if poll.poll()[0][1] & select.POLLHUP:
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGHUP)

    for name in ("SIGHUP", "SIGTERM", "SIGINT", "SIGQUIT"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), handle_signal)
    if hasattr(select, "poll"):
        threading.Thread(target=watch_terminal, daemon=True).start()
