"""What a training step really applies, as a callback of the user's sees it."""

import json
import os
import signal

import pytest
import pytorch_lightning as pl
import torch
from sweeping import DEV, TINY, read, weights

from udparse import UserError
from udparse.nn.devices import choose_device
from udparse.training import callbacks

STEPS = []
WATCHED = "+callbacks.watch._target_=test_steps.Watch"
SIZES = "word_size", "context_size", "item_size", "stack_size", "state_size"
HERS = ["recipe=dissertation", *(f"recipe.network.{size}=32" for size in SIZES)]
HERS += ["recipe.network.kernels=[3]", "supplements=none", "threads=1"]


class Watch(pl.Callback):
    def __init__(self):
        STEPS.clear()

    def on_train_start(self, trainer, module):
        module.network.encoder.dropout.register_forward_hook(self.dropped)

    def dropped(self, layer, inputs, output):
        if layer.training:
            self.kept = (output != 0)[(inputs[0] != 0).all(1)]

    def on_before_optimizer_step(self, trainer, module, optimizer):
        self.rates = [group["lr"] for group in optimizer.param_groups]

    def on_train_batch_end(self, trainer, module, outputs, example, number):
        sentences = len(example.batch.lengths)
        step = {"epoch": trainer.current_epoch, "sentences": sentences, "kept": self.kept}
        STEPS.append(step | {"rates": self.rates})
        if trainer.global_step == int(os.environ.get("STOP_AT", -1)):
            os.kill(os.getpid(), signal.SIGINT)


@pytest.fixture(scope="module")
def hers(tmp_path_factory):
    from udparse.cli.main import main

    out = tmp_path_factory.mktemp("hers")
    rates = [f"recipe.phases.{phase}.learning_rate=0.01" for phase in ("mixture", "target")]
    main(["train", *HERS, *rates, "recipe.phases.mixture.passes=2", WATCHED, f"out={out}"])
    return list(STEPS), read(out / "results.json")


def test_her_recipe_learns(hers):
    _, results = hers
    assert results["curve"][-1]["loss"] < results["curve"][0]["loss"] * 0.6
    assert results["test"]["upos"] > 55
    assert results["test"]["las"] > 30


def test_her_batches_grow_by_half_at_each_epoch(hers):
    steps, _ = hers
    sizes = [max(step["sentences"] for step in steps if step["epoch"] == e) for e in range(10)]
    assert sizes == [1, 1, 2, 3, 5, 7, 11, 17, 25, 38]


def test_a_variational_mask_serves_every_word_of_a_step_and_grows_by_the_epoch(hers):
    steps, results = hers
    assert all((step["kept"] == step["kept"][0]).all() for step in steps)
    assert len({tuple(step["kept"][0].tolist()) for step in steps}) > 0.9 * len(steps)
    early, late = (
        1 - torch.stack([step["kept"][0] for step in steps if step["epoch"] in epochs]).double()
        for epochs in ([0, 1], [6, 7, 8, 9])
    )
    assert early.mean() == pytest.approx(0.105, abs=0.02)
    assert late.mean() == pytest.approx(0.17, abs=0.03)
    assert [row["dropout"] for row in results["curve"]] == [(10 + e) / 100 for e in range(10)]


def test_the_rate_rises_then_falls_and_a_part_may_have_its_own(cli, tmp_path):
    phase = "recipe.phases.mixture"
    keys = f"{phase}.warmup=0.25", f"{phase}.batch_words=20", f"{phase}.learning_rate=0.01"
    keys += WATCHED, "+recipe.rates.arcs=0.5", "supplements=none", f"out={tmp_path}"
    outcome = cli("train", *TINY, *keys)
    assert not outcome.status, outcome.err
    rates = [step["rates"][0] for step in STEPS]
    peak = rates.index(max(rates))
    assert peak / len(rates) == pytest.approx(0.25, abs=0.1)
    assert rates[: peak + 1] == sorted(rates[: peak + 1])
    assert rates[peak:] == sorted(rates[peak:], reverse=True)
    assert rates[-1] < rates[0] < 0.004 < 0.008 < rates[peak] <= 0.01
    assert [step["rates"][1] for step in STEPS] == pytest.approx([rate / 2 for rate in rates])
    assert not (STEPS[0]["kept"] == STEPS[0]["kept"][0]).all()


def test_a_long_epoch_resumes_where_it_stopped(cli, tmp_path, monkeypatch):
    run = *TINY, "supplements=none", DEV, "recipe.phases.mixture.batch_words=20", WATCHED
    cli("train", *run, f"out={tmp_path / 'unbroken'}")
    first_epoch, steps = sum(step["epoch"] == 0 for step in STEPS), len(STEPS)
    monkeypatch.setattr(callbacks, "SECONDS_BETWEEN_CHECKPOINTS", -1)
    monkeypatch.setenv("STOP_AT", str(first_epoch + 3))
    assert cli("train", *run, f"out={tmp_path / 'run'}").status == 130
    monkeypatch.delenv("STOP_AT")
    assert not cli("train", *run, f"out={tmp_path / 'run'}").status
    assert len(STEPS) == steps - first_epoch - 2
    assert weights(tmp_path / "run") == weights(tmp_path / "unbroken")
    curves = [read(tmp_path / name / "results.json")["curve"] for name in ("run", "unbroken")]
    assert curves[0] == curves[1]


@pytest.mark.parametrize("damage", [lambda half: half, lambda half: half + bytes(len(half))])
def test_a_damaged_checkpoint_is_trained_again(cli, tmp_path, monkeypatch, damage):
    run = *TINY, "supplements=none", WATCHED, f"out={tmp_path}"
    monkeypatch.setenv("STOP_AT", "2")
    monkeypatch.setattr(callbacks, "SECONDS_BETWEEN_CHECKPOINTS", -1)
    assert cli("train", *run).status == 130
    checkpoint = tmp_path / "checkpoints/last.ckpt"
    content = checkpoint.read_bytes()
    checkpoint.write_bytes(damage(content[: len(content) // 2]))
    monkeypatch.delenv("STOP_AT")
    outcome = cli("train", *run)
    assert not outcome.status
    assert "starts again" in outcome.err
    assert STEPS[0]["epoch"] == 0


def test_a_phase_may_name_its_corpora(cli, tmp_path):
    keys = "supplements=sample_related,sample_unrelated", WATCHED, "fine_tune=false"
    keys += "recipe.phases.mixture.batch_words=100000", "recipe.phases.mixture.passes=1"
    keys += "recipe.passes_exponent=0", "recipe.phases.mixture.data=[sample_unrelated]"
    assert not cli("train", *TINY, *keys, f"out={tmp_path}").status
    sizes = {each["name"]: each for each in read(tmp_path / "results.json")["data"]["supplements"]}
    assert STEPS[0]["sentences"] == sizes["sample_unrelated"]["sentences"]
    wrong = cli("train", *TINY, "recipe.phases.mixture.data=[czech]", f"out={tmp_path / 'other'}")
    assert "Unknown corpus of a phase 'czech'" in wrong.err


def test_the_trainers_options_are_the_users_to_set(cli, tmp_path):
    run = *TINY, "supplements=none", WATCHED, "format=json"
    outcome = cli("train", *run, "+trainer.max_steps=1", f"out={tmp_path / 'one'}")
    assert json.loads(outcome.out)["test"]
    assert len(STEPS) == 1
    assert "max_steps" in cli("train", *run, "+trainer.max_stepz=1", f"out={tmp_path}/no").err


def test_a_gpu_that_cannot_compute_is_passed_over(monkeypatch):
    ones = torch.ones

    def no_kernel(size, device):
        if device == "cuda":
            raise RuntimeError("CUDA error: no kernel image is available")
        return ones(size, device=device)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", no_kernel)
    assert choose_device("auto").type == "cpu"
    with pytest.raises(UserError, match="no kernel image"):
        choose_device("cuda")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_a_gpu_trains_the_same_model_twice_in_full_precision(cli, tmp_path):
    for out in "ab":
        assert not cli("train", "recipe=quick", "device=cuda", f"out={tmp_path / out}").status
    assert weights(tmp_path / "a") == weights(tmp_path / "b")
    assert not torch.backends.cudnn.allow_tf32
