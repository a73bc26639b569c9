"""The installed command, in a real terminal."""

import signal
import termios
from pathlib import Path

import pytest

from tests.tui.terminal import COMMAND, ESCAPE, RIGHT, Terminal


def test_each_tab_works_by_keyboard_and_is_silent_when_idle():
    with Terminal(COMMAND) as terminal:
        terminal.wait_for_text("28 states")
        for keys, expected_text in (
            (RIGHT * 18, "10 states, 15 arcs"),
            ("2", "12/11"),
            ("3", "11/23"),
            ("4", "Legal moves"),
            ("5", "grid-4x3"),
            ("3s\r\r", "Saved bus.pdf"),
        ):
            terminal.send_keys(keys)
            terminal.wait_for_text(expected_text)
        assert Path("bus.pdf").read_bytes().startswith(b"%PDF")
        terminal.count_bytes(1)
        assert terminal.count_bytes(1) == 0
        terminal.send_keys("q")
        assert terminal.wait_for_exit() == 0


@pytest.mark.parametrize("event", ["q", "\x03", signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_terminal_is_restored_on_exit(event):
    with Terminal(COMMAND, "bus") as terminal:
        terminal.wait_for_text("11/23")
        (terminal.send_keys if isinstance(event, str) else terminal.process.send_signal)(event)
        terminal.wait_for_exit()
        assert termios.tcgetattr(terminal.descriptor) == terminal.initial_modes
        assert terminal.output.rfind(b"\x1b[?1049l") > terminal.output.rfind(b"\x1b[?1049h")
        assert terminal.output.rfind(b"\x1b[?25h") > terminal.output.rfind(b"\x1b[?25l")


def test_typed_text_survives_a_hangup():
    with Terminal(COMMAND) as terminal:
        terminal.wait_for_text("28 states")
        terminal.send_keys("e\x01xyzzy")
        terminal.wait_for_text("Words: xyzzy")
        terminal.hang_up()
        terminal.process.wait(5)
    with Terminal(COMMAND) as terminal:
        terminal.wait_for_text("An earlier run left")
        terminal.send_keys("\r")
        assert "Words: xyzzy" in terminal.wait_for_text("xyzzy")


def test_resume_restores_the_tab_and_the_inputs_of_the_command_line():
    with Terminal(COMMAND, "bus", "--lambda", "2/3") as terminal:
        terminal.wait_for_text("2/161")
        terminal.send_keys("q")
        terminal.wait_for_exit()
    with Terminal(COMMAND) as terminal:
        terminal.wait_for_text("28 states")
        terminal.send_keys("q")
        terminal.wait_for_exit()
    with Terminal(COMMAND, "--resume") as terminal:
        terminal.wait_for_text("2/161")
        assert "2/161" in terminal.wait_for_text("loss probability")


@pytest.mark.parametrize(
    ("next_key", "expected_text"), [("3", "11/23"), ("?", "Help:"), ("T", "Caption of stop")]
)
def test_escape_and_the_next_key_both_arrive(next_key, expected_text):
    with Terminal(COMMAND) as terminal:
        terminal.wait_for_text("28 states")
        terminal.send_keys("w")
        terminal.wait_for_text("Why?")
        terminal.send_keys(ESCAPE + next_key)
        assert expected_text in terminal.wait_for_text(expected_text)


@pytest.mark.parametrize("arguments", [["-"], []])
def test_piped_input_leaves_the_keyboard_working(arguments):
    Path("words.txt").write_text("xyzzy\n")
    with (
        open("words.txt") as piped,
        Terminal(COMMAND, "automaton", *arguments, stdin=piped) as terminal,
    ):
        terminal.wait_for_text("Words: xyzzy")
        terminal.send_keys("3")
        terminal.wait_for_text("11/23")
        assert "11/23" in terminal.wait_for_text("one bus")


@pytest.mark.parametrize(
    ("environment", "is_ascii"),
    [
        ({"TERM": "linux"}, True),
        ({"LANG": "C"}, True),
        ({"LANG": None}, True),
        ({"LC_ALL": "POSIX"}, True),
        ({"LANG": None, "LC_CTYPE": "C.UTF-8"}, False),
        ({"LANG": "fr_FR.UTF-8"}, False),
    ],
)
def test_ascii_is_chosen_by_terminal_and_locale(environment, is_ascii):
    with Terminal(COMMAND, "bus", **environment) as terminal:
        terminal.wait_for_text("two buses")
        assert terminal.output.isascii() == is_ascii


def test_idle_guest_is_logged_out():
    with Terminal(COMMAND, "--kiosk", "--idle-minutes", "0.02") as terminal:
        assert terminal.wait_for_exit() == 0
        assert b"Logged out" in terminal.output


@pytest.mark.parametrize("arguments", [["bus", "--mu", "0"], ["--resume"]])
def test_bad_input_never_opens_the_app(arguments):
    with Terminal(COMMAND, *arguments) as terminal:
        assert terminal.wait_for_exit() == 2
        assert b"?1049h" not in terminal.output


def test_worker_ignores_modules_in_the_current_directory():
    Path("multiprocessing.py").write_text("open('imported', 'w')")
    with Terminal(COMMAND, "bus") as terminal:
        terminal.wait_for_text("11/23")
        terminal.send_keys("s\r\r")
        terminal.wait_for_text("Saved bus.pdf")
    assert not Path("imported").exists()
