"""The manual's kiosk recipe, against a real sshd on 127.0.0.1."""

import getpass
import os
import re
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest

from tests.tui.terminal import COMMAND, Terminal

SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
MANUAL = Path(__file__).parents[3] / "docs" / "exam.md"
pytestmark = pytest.mark.skipif(not SSHD or not shutil.which("ssh"), reason="needs OpenSSH")


@pytest.fixture
def ssh_command(tmp_path):
    """The start of a command that logs in as a guest."""
    for name in ("host", "guest"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", name], check=True)
    options = re.search(r'^restrict,pty,command=".*"', MANUAL.read_text(), re.MULTILINE)[0]
    options = re.sub(r"/\S*/markov-tui", f"{COMMAND} --idle-minutes 9.{os.getpid()}", options)
    Path("authorized_keys").write_text(f"{options} {Path('guest.pub').read_text()}")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    Path("sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {tmp_path}/host\nPidFile none\nStrictModes no\n"
        f"AuthorizedKeysFile {tmp_path}/authorized_keys\nPasswordAuthentication no\nUsePAM no\n"
    )
    if os.getuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)
    server = subprocess.Popen(
        [SSHD, "-D", "-e", "-f", f"{tmp_path}/sshd_config"], stderr=subprocess.PIPE
    )
    assert b"listening" in server.stderr.readline()
    Path("known_hosts").write_text(f"[127.0.0.1]:{port} {Path('host.pub').read_text()}")
    options = f"-F none -i guest -p {port} -o IdentitiesOnly=yes -o UserKnownHostsFile=known_hosts"
    yield ["ssh", *options.split(), f"{getpass.getuser()}@127.0.0.1"]
    server.terminate()
    server.communicate()


def count_guest_processes():
    listing = subprocess.check_output(["ps", "-ww", "-eo", "args"], text=True)
    return listing.count(f"--idle-minutes 9.{os.getpid()}")


def test_guest_uses_the_app_and_leaves_nothing_running(ssh_command):
    with Terminal(*ssh_command, "-t") as terminal:
        terminal.wait_for_text("►")
        assert "►" in terminal.wait_for_text("28 states")
        terminal.send_keys("3y")
        terminal.wait_for_text("Copied")
        assert b"\x1b]52;c;" in terminal.output
        terminal.send_keys("s")
        terminal.wait_for_text("no access to files")
        assert count_guest_processes() > 0
        terminal.process.kill()
        time.sleep(2)
        assert count_guest_processes() == 0


def test_oral_exam_takes_a_few_keys_for_each_question(ssh_command):
    with Terminal(*ssh_command, "-t") as terminal:
        terminal.wait_for_text("28 states")
        for keys, expected_text in (
            ("2", "[12/11]"),
            # N[s0,s1] = 4(p + 1)/(6 − p), where p is P[s0,s1].
            ("\r1/3\r", "12/11 → 16/17"),
            ("\rp\r", "4(p + 1)/(6 − p)"),
            ("uu=", "Closed form"),
            ("3v", "ρ < 1 + √5"),
            ("4w", "the knight goes to a3"),
        ):
            terminal.send_keys(keys)
            assert expected_text in terminal.wait_for_text(expected_text)


def test_guest_cannot_choose_the_command(ssh_command):
    command = [*ssh_command, "touch", f"{os.getcwd()}/mark"]
    result = subprocess.run(command, capture_output=True, input=b"")
    assert result.returncode == 2
    assert b"ssh -t" in result.stderr
    assert not Path("mark").exists()
