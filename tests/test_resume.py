import os
import signal

import pytest
from filelock import FileLock
from sweeping import DEV, TINY, read, runs, weights

from udparse.cli.main import main
from udparse.runs import folder
from udparse.training import stages
from udparse.training.module import ParserModule

RUN = [*TINY, "supplements=sample_related", DEV]


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    out = tmp_path_factory.mktemp("unbroken")
    main(["train", *RUN, f"out={out}"])
    return out


@pytest.fixture
def epochs(monkeypatch):
    """The epochs that were started. `epochs.stop = (epoch, signal)` sends it at that one, once."""

    class Started(list):
        stop = None

    started, original = Started(), ParserModule.on_train_epoch_start

    def start(module):
        started.append(module.current_epoch)
        if started.stop and started.stop[0] == module.current_epoch:
            number, started.stop = started.stop[1], None
            os.kill(os.getpid(), number)
        original(module)

    monkeypatch.setattr(ParserModule, "on_train_epoch_start", start)
    return started


def assert_same(run, other):
    assert weights(run) == weights(other)
    assert (run / "logs/metrics.csv").read_bytes() == (other / "logs/metrics.csv").read_bytes()
    assert not (run / "checkpoints").exists()


@pytest.mark.parametrize(
    ("epoch", "number"),
    [(1, signal.SIGINT), (2, signal.SIGTERM)],
    ids=["inside a phase", "between phases"],
)
def test_a_stopped_run_resumes_to_the_same_model(cli, epochs, unbroken, tmp_path, epoch, number):
    epochs.stop = epoch, number
    stopped = cli("train", *RUN, f"out={tmp_path}")
    assert stopped.status == 128 + number
    assert not (tmp_path / "results.json").exists()
    epochs.clear()
    assert "Resuming" in cli("train", *RUN, f"out={tmp_path}").err
    assert epochs == list(range(epoch, 4))
    assert_same(tmp_path, unbroken)


def test_a_run_stopped_after_its_last_epoch_trains_no_more(
    cli, epochs, unbroken, tmp_path, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(stages, "save", lambda *_: os.kill(os.getpid(), signal.SIGTERM))
        assert cli("train", *RUN, f"out={tmp_path}").status == 143
    assert cli("train", *RUN, f"out={tmp_path}").status == 0
    assert epochs == [0, 1, 2, 3]
    assert_same(tmp_path, unbroken)


def test_a_signal_stops_the_whole_sweep(cli, epochs, unbroken, tmp_path):
    epochs.stop = 1, signal.SIGINT
    command = "train", "-m", *RUN, "seed=0,1", f"out={tmp_path}"
    assert cli(*command).status == 130
    assert epochs == [0, 1]
    assert cli(*command).status == 0
    assert_same(runs(tmp_path)[0], unbroken)


def test_two_processes_cannot_write_one_run(cli, unbroken):
    with FileLock(unbroken / ".lock"):
        assert "Another process" in cli("train", *RUN, f"out={unbroken}").err


def test_another_configuration_never_overwrites_a_run(cli, unbroken):
    before = read(unbroken / "results.json")
    assert "differs in seed" in cli("train", *RUN, "seed=1", f"out={unbroken}").err
    assert "single run" in cli("train", "-m", *RUN, f"out={unbroken}").err
    assert read(unbroken / "results.json") == before


def test_the_seconds_up_to_the_last_checkpoint_still_count(tmp_path):
    folder.start_clock(tmp_path, 0)
    clock, checkpoint = tmp_path / "checkpoints/clock.json", tmp_path / "checkpoints/last.ckpt"
    folder.write_json(clock, {"seconds": 5})
    checkpoint.touch()
    os.utime(clock, (100, 100))
    os.utime(checkpoint, (130, 130))
    assert folder.start_clock(tmp_path, 1000) == 1000 - 35
