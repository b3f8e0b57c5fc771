"""Weights & Biases, offline only: these read back the records that it would upload."""

import json
import os
import signal
import socket
import struct

import pytest
from sweeping import DEV, TINY, read, runs

from udparse.training import stages, tracking

BLOCK, HEADER = 32768, 7


@pytest.fixture(autouse=True)
def keyless(tmp_path, monkeypatch):
    """No key is to be found, and the only server is a port of ours that nothing listens on."""
    for name in [name for name in os.environ if name.startswith("WANDB_")]:
        monkeypatch.delenv(name)
    for name in "NETRC", "WANDB_CONFIG_DIR", "WANDB_CACHE_DIR", "WANDB_DATA_DIR":
        monkeypatch.setenv(name, str(tmp_path / name))
    monkeypatch.setenv("WANDB_ERROR_REPORTING", "false")
    monkeypatch.setenv("WANDB_SILENT", "true")
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        monkeypatch.setenv("WANDB_BASE_URL", f"http://127.0.0.1:{port.getsockname()[1]}")
        yield
        tracking._wandb().teardown()


def records(file):
    """A `.wandb` file is a LevelDB log of protocol buffers, which may span blocks."""
    from wandb.proto.wandb_internal_pb2 import Record

    data, at, pieces = file.read_bytes(), HEADER, b""
    while at + HEADER <= len(data):
        if -at % BLOCK < HEADER:
            at += -at % BLOCK
        _, length, kind = struct.unpack_from("<IHB", data, at)
        pieces += data[at + HEADER : at + HEADER + length]
        at += HEADER + length
        if kind in (1, 4):  # whole, or the last piece
            yield Record.FromString(pieces)
            pieces = b""


def logged(folder):
    """What each start of the folder's run wrote, by kind of record."""
    starts = []
    for file in sorted(folder.glob("logs/wandb/offline-run-*/*.wandb"), key=os.path.getmtime):
        starts.append({})
        for record in records(file):
            kind = record.WhichOneof("record_type")
            starts[-1].setdefault(kind, []).append(getattr(record, kind))
    return starts


def values(items):
    return {item.key or ".".join(item.nested_key): json.loads(item.value_json) for item in items}


def test_a_sweep_without_a_key_logs_offline_and_says_so_once(cli, tmp_path):
    sweep = tmp_path / "study"
    outcome = cli(
        "train",
        *TINY,
        "supplements=sample_related,sample_unrelated",
        DEV,
        "hydra/sweeper=screen",
        "scorer=cosine_ttr",
        "logger=wandb",
        f"out={sweep}",
    )
    assert outcome.status == 0, outcome.err
    assert outcome.err.count("offline") == 1
    assert len(runs(sweep)) == 2
    for folder in runs(sweep):
        (start,), results = logged(folder), read(folder / "results.json")
        run = start["run"][0]
        assert (run.run_group, run.display_name) == ("study", folder.name)
        assert values(run.config.update)["recipe"]["phases"]["mixture"]["epochs"] == 2
        history = [values(row.item) for row in start["history"]]
        for key in "loss", "dev_las", "batch_size", "dropout", "phase":
            assert [row[key] for row in history] == [row[key] for row in results["curve"]]
        summary = values(item for each in start["summary"] for item in each.update)
        assert (summary["score"], summary["test/las"]) == (results["score"], results["test"]["las"])

        assert not {"output", "output_raw", "stats", "environment", "files"} & start.keys()
        assert not (run.host or run.git.remote_url or run.git.commit)
        assert not list(folder.glob("logs/wandb/offline-run-*/files/*"))

    assert logged(sweep)[0]["run"][0].run_group == "study"
    table = read(next(sweep.glob("logs/wandb/offline-run-*/files/media/table/plan*")))
    planned = [dict(zip(table["columns"], row, strict=True)) for row in table["data"]]
    assert [row["launched"] for row in planned] == [True, True, False]


def test_a_sweep_runs_with_wandb_switched_off(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("WANDB_MODE", "disabled")
    outcome = cli("train", "-m", *TINY, "supplements=none", "logger=wandb", f"out={tmp_path / 's'}")
    assert outcome.status == 0, outcome.err
    (run,) = runs(tmp_path / "s")
    assert not logged(run)


def test_a_resumed_run_keeps_its_id_and_has_every_epoch(cli, tmp_path, monkeypatch):
    command = "train", *TINY, "supplements=none", "logger=wandb", "logger.mode=offline"
    with monkeypatch.context() as patch:
        patch.setattr(stages, "save", lambda *_: os.kill(os.getpid(), signal.SIGTERM))
        assert cli(*command, f"out={tmp_path / 'run'}").status == 143
    assert cli(*command, f"out={tmp_path / 'run'}").status == 0
    first, second = logged(tmp_path / "run")
    assert first["run"][0].run_id == second["run"][0].run_id
    assert [first["exit"][0].exit_code, second["exit"][0].exit_code] == [1, 0]
    assert [values(row.item)["epoch"] for row in second["history"]] == [1, 2]
