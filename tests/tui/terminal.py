"""A program in a real pseudo-terminal, and the screen that its output makes."""

import fcntl
import os
import pty
import select
import shutil
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path

import pyte

COMMAND = os.environ.get("MARKOV_TUI_COMMAND") or shutil.which(
    "markov-tui", path=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
)
RIGHT, LEFT, DOWN, ESCAPE = "\x1b[C", "\x1b[D", "\x1b[B", "\x1b"
# Makes the terminal the program's controlling terminal, as a login does.
_LAUNCHER = (
    "import fcntl, os, sys, termios; fcntl.ioctl(1, termios.TIOCSCTTY, 0);"
    "os.execvp(sys.argv[1], sys.argv[1:])"
)


class Terminal:
    """An environment variable with the value None is unset."""

    def __init__(self, *command, size=(80, 24), stdin=None, **environment):
        self.descriptor, child_descriptor = pty.openpty()
        window_size = struct.pack("HHHH", size[1], size[0], 0, 0)
        fcntl.ioctl(child_descriptor, termios.TIOCSWINSZ, window_size)
        self.initial_modes = termios.tcgetattr(self.descriptor)
        variables = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("LC_", "LINES", "COL"))
        }
        variables |= {"TERM": "xterm-256color", "LANG": "C.UTF-8", **environment}
        assignments = [f"{name}={value}" for name, value in variables.items() if value is not None]
        self.process = subprocess.Popen(
            [sys.executable, "-S", "-c", _LAUNCHER, "env", "-i", *assignments, *command],
            stdin=stdin or child_descriptor,
            stdout=child_descriptor,
            stderr=child_descriptor,
            start_new_session=True,
        )
        os.close(child_descriptor)
        self.output, self._parsed_length = b"", 0
        self._screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self._screen)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.hang_up()
        self.process.kill()
        self.process.wait()

    def send_keys(self, keys):
        os.write(self.descriptor, keys.encode())

    def read_output(self, timeout_seconds):
        """Return the first output that arrives within the timeout."""
        try:
            is_ready = select.select([self.descriptor], [], [], timeout_seconds)[0]
            data = os.read(self.descriptor, 1 << 16) if is_ready else b""
        except OSError:
            data = b""
        self.output += data
        return data

    def count_bytes(self, seconds):
        initial_length, deadline = len(self.output), time.monotonic() + seconds
        while (remaining_seconds := deadline - time.monotonic()) > 0:
            self.read_output(remaining_seconds)
        return len(self.output) - initial_length

    @property
    def screen(self):
        self._stream.feed(self.output[self._parsed_length :])
        self._parsed_length = len(self.output)
        return "\n".join(self._screen.display)

    def wait_for_text(self, text, timeout_seconds=60):
        deadline = time.monotonic() + timeout_seconds
        while text not in self.screen:
            assert time.monotonic() < deadline, f"no {text!r} in:\n{self.screen}"
            self.read_output(0.1)
        return self.screen

    def wait_for_exit(self, timeout_seconds=30):
        deadline = time.monotonic() + timeout_seconds
        while self.read_output(0.05) or self.process.poll() is None:
            assert time.monotonic() < deadline, self.screen
        return self.process.returncode

    def hang_up(self):
        if self.descriptor is not None:
            os.close(self.descriptor)
            self.descriptor = None
