import os
from pathlib import Path

import pytest

from engine.errors import InputError
from tui.services.file_store import FileStore


def test_failed_write_leaves_the_old_file(monkeypatch):
    def raise_disk_full(_):
        raise OSError(28, "No space left on device")

    Path("kept.txt").write_text("old")
    monkeypatch.setattr(os, "fsync", raise_disk_full)
    with pytest.raises(InputError, match="No space left"):
        FileStore().write_files({"kept.txt": b"new"})
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("kept.txt", "old")]


def test_write_keeps_the_mode_and_follows_a_link():
    Path("target.txt").write_text("old")
    Path("target.txt").chmod(0o600)
    Path("link.txt").symlink_to("target.txt")
    FileStore().write_files({"link.txt": b"new"})
    assert Path("target.txt").read_text() == "new"
    assert Path("target.txt").stat().st_mode & 0o777 == 0o600


def test_named_pipe_is_not_replaced():
    os.mkfifo("pipe.txt")
    with pytest.raises(InputError, match="not a regular file"):
        FileStore().write_files({"pipe.txt": b"new"})
