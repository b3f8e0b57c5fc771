"""The real engines. Each process that they start spends seconds on imports, so tests are few."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from omegaconf import OmegaConf
from sweeping import DEV, TINY, read, runs, wait_for, weights

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
LONGER = [*TINY, "supplements=none", "recipe.phases.mixture.epochs=8"]


@pytest.fixture
def start(tmp_path):
    started = []

    def run(*overrides):
        command = [sys.executable, "-m", "udparse", "train", *overrides]
        with (tmp_path / "log").open("w") as log:
            started.append(subprocess.Popen(command, stdout=log, stderr=log, cwd=tmp_path))
        return started[-1]

    yield run
    for process in started:
        process.terminate()
        process.wait()


def children(pid, marked):
    threads = Path(f"/proc/{pid}/task").glob("*/children")
    found = [int(child) for thread in threads for child in thread.read_text().split()]
    return [child for child in found if marked in Path(f"/proc/{child}/cmdline").read_text()]


def under_way(sweep):
    return [path.parents[1] for path in sweep.glob("*/checkpoints/last.ckpt")]


def job_log(sweep):
    return next(sweep.glob(".submitit/*/*.err")).read_text()


def test_joblib_outlives_a_worker_and_its_workers_do_not_outlive_it(start, cli, tmp_path):
    sweep, jobs = tmp_path / "sweep", [*LONGER, "seed=range(4)"]
    process = start(*jobs, "threads=2", "hydra/launcher=joblib", "out=sweep")
    worker = wait_for(lambda: children(process.pid, "LokyProcess"), process)[0]
    wait_for(lambda: "[1/4]" in (tmp_path / "log").read_text(), process)
    os.kill(worker, signal.SIGKILL)
    wait_for(lambda: len(runs(sweep)) > 1 and set(under_way(sweep)) - set(runs(sweep)), process)
    assert len(children(process.pid, "LokyProcess")) == 2
    process.kill()
    process.wait()
    for lock in sweep.glob("*/.lock"):
        with FileLock(lock, timeout=60):
            pass
    assert len(runs(sweep)) < 4
    assert {OmegaConf.load(run / "config.yaml").threads for run in runs(sweep)} == {1}

    unfinished = next(seed for seed in range(4) if not any(sweep.glob(f"*seed={seed}*/results*")))
    assert cli("train", "-m", *jobs, f"out={sweep}").status == 0
    cli("train", *LONGER, f"seed={unfinished}", f"out={tmp_path / 'unbroken'}")
    assert weights(runs(sweep)[unfinished]) == weights(tmp_path / "unbroken")


def test_a_job_that_submitit_requeues_resumes(start, cli, tmp_path):
    sweep = tmp_path / "sweep"
    process = start(*LONGER, "hydra/launcher=submitit_local", "out=sweep")
    wait_for(lambda: under_way(sweep), process)
    (controller,) = children(process.pid, "submitit")
    (job,) = children(controller, "submitit")
    os.kill(job, signal.SIGTERM)  # as Slurm preempts a job
    wait_for(lambda: "Resuming" in job_log(sweep), process)
    os.kill(job, signal.SIGUSR2)
    assert process.wait() == 0, (tmp_path / "log").read_text()
    log = job_log(sweep)
    assert log.count("Resuming") == 2
    assert "Traceback" not in log
    assert "Epoch 1/" not in log.partition("Resuming")[2]
    cli("train", *LONGER, f"out={tmp_path / 'unbroken'}")
    assert weights(runs(sweep)[0]) == weights(tmp_path / "unbroken")


def test_ddp_trains_one_parser_in_two_processes(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    command = "train", *LONGER, "recipe.phases.mixture.passes=0.5", DEV, "device=cpu"
    for devices in 1, 2:
        outcome = cli(
            *command,
            "logger=wandb" if devices == 2 else "logger=csv",
            f"devices={devices}",
            f"out={tmp_path / str(devices)}",
        )
        assert outcome.status == 0, outcome.err
    alone, shared = (read(tmp_path / name / "results.json") for name in "12")
    assert weights(tmp_path / "1") != weights(tmp_path / "2")
    assert shared["test"]["las"] == pytest.approx(alone["test"]["las"], abs=12)
    assert shared["curve"][-1]["dev_las"] == pytest.approx(shared["dev"]["las"], abs=0.5)
    assert shared["curve"][-1]["loss"] < shared["curve"][0]["loss"] / 2
    assert len((tmp_path / "2/logs/metrics.csv").read_text().splitlines()) == 1 + 8
    assert b"dev_las" in next(tmp_path.glob("2/logs/wandb/offline-run-*/*.wandb")).read_bytes()
