"""Damaged weights and a full disk get a message, and never a wrong parse or a traceback."""

import errno
import os
import shutil
from pathlib import Path

import pytest
from sweeping import TINY, weights
from test_stored import STORED

import udparse


@pytest.fixture(params=[1, 2], ids="format-{}".format)
def model(request, trained, tmp_path):
    if request.param == 2:
        return shutil.copytree(trained / "model", tmp_path / "model")
    shutil.unpack_archive(STORED[0], tmp_path)
    return tmp_path / "run" / "model"


@pytest.mark.parametrize("half", [0, 1])
def test_weights_with_half_their_bytes_zeroed_are_refused(model, half):
    file = model / "weights.safetensors"
    content = file.read_bytes()
    header = 8 + int.from_bytes(content[:8], "little")
    size = (len(content) - header) // 2
    start = header + half * size
    file.write_bytes(content[:start] + bytes(size) + content[start + size :])
    with pytest.raises(udparse.UserError, match="damaged"):
        udparse.load(model)


def test_a_disk_that_fills_during_a_checkpoint_keeps_the_last_one(cli, tmp_path, monkeypatch):
    checkpoints = tmp_path / "run" / "checkpoints"

    def write_bytes(path, content, real=Path.write_bytes):
        if path.suffix == ".ckpt" and (checkpoints / path.name).exists():
            real(path, content[:100])
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real(path, content)

    train = "train", *TINY, "supplements=none", "dev=none", "test=none", f"out={checkpoints.parent}"
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", write_bytes)
        stopped = cli(*train)
    assert stopped.status
    assert "last.ckpt: No space left" in stopped.err
    assert not list(checkpoints.glob(".*"))
    assert "Resuming" in cli(*train).err
    assert weights(checkpoints.parent)


def test_a_run_that_has_lost_its_model_is_not_called_unfinished(trained, tmp_path):
    run = shutil.copytree(trained, tmp_path / "run", ignore=shutil.ignore_patterns("model"))
    with pytest.raises(udparse.UserError, match="is gone"):
        udparse.load(run)
