"""ONNX Runtime gives what torch gives, and is used wherever it can be."""

import json
import pickle
import random
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from test_model import KINDS, SENTENCES, untrained

import udparse
from udparse.corpus.sentence import Sentence
from udparse.nn import operators, store
from udparse.nn.backend import TorchBackend
from udparse.pipeline.runtime import OnnxBackend

WORDS = [word for s in SENTENCES for word in zip(s.forms, s.upos, strict=True)]
WORDS += [("未知", "NOUN"), ("x" * 1000, "X"), ("descoñecidas", "ADJ")]


def salad(lengths):
    chance = random.Random(0)
    made = [Sentence.of(*zip(*chance.choices(WORDS, k=n), strict=True)) for n in lengths]
    return [s.with_layer("gloss", s.upos) if len(s) % 3 == 0 else s for s in made]


class Both:
    """A backend that runs both on the same inputs, and compares every array."""

    def __init__(self, fast, slow):
        self.fast, self.slow, self.architecture = fast, slow, slow.architecture
        self.stages = set()

    def run(self, stage, /, **inputs):
        self.stages.add(stage)
        found, wanted = self.fast.run(stage, **inputs), self.slow.run(stage, **inputs)
        assert found.keys() == wanted.keys()
        for name in wanted:
            np.testing.assert_allclose(found[name], wanted[name], 1e-4, 1e-3, strict=True)
        return found


@pytest.mark.parametrize("kind", KINDS)
def test_every_stage_gives_torchs_numbers(kind, tmp_path):
    slow = untrained(kind)
    with torch.no_grad():  # some start as zeros, which would hide a fault
        for weights in slow.backend.network.parameters():
            if not weights.any():
                weights.normal_(std=0.1)
    store.save(slow, tmp_path)
    fast = udparse.load(tmp_path, "cpu")
    assert isinstance(fast.backend, OnnxBackend)
    both = Both(fast.backend, slow.backend)
    for sentences in salad([1]), salad([4, 5]), salad([1, 2, 3, 9, 30]):
        fast_parse = list(fast.stream(sentences))
        assert list(replace(fast, backend=both).stream(sentences)) == fast_parse
        assert list(slow.stream(sentences)) == fast_parse
    if slow.architecture.has_arc_scorer:
        half_done = [replace(s, heads=(-1, *s.heads[1:])) for s in SENTENCES[:3]]
        list(replace(fast, backend=both).stream(half_done, keep=True))
    assert both.stages == fast.backend.stages.keys()


def test_a_trained_model_parses_alike_in_both_whatever_its_neighbours(trained):
    fast, slow = udparse.load(trained, "cpu"), store.load(trained, "cpu")
    sentences = [*SENTENCES, *salad(range(1, 20))]
    together = list(fast.stream(sentences))
    assert together == list(slow.stream(sentences))
    assert together == [next(fast.stream([sentence])) for sentence in sentences]


def test_a_prediction_imports_no_torch_and_stores_nothing(trained, tmp_path):
    """ONNX Runtime's telemetry would leave an id in the user's cache."""
    script = (
        "import sys, udparse.cli.main as cli; cli.main(sys.argv[1:]); "
        "assert 'onnxruntime' in sys.modules and 'torch' not in sys.modules"
    )
    keys = "predict", f"model={trained}", "input_format=text", "device=cpu"
    environment = {"HOME": str(tmp_path), "PYTHONUTF8": "1"}
    done = subprocess.run(
        [sys.executable, "-c", script, *keys],
        input=b"O can dorme.",
        capture_output=True,
        env=environment,
    )
    assert not done.returncode, done.stderr
    assert b"\tdorme\t" in done.stdout
    assert not [
        file
        for file in tmp_path.rglob("*")
        if "udparse" not in str(file.relative_to(tmp_path)) and file.is_file()
    ]


def test_torch_serves_where_the_graphs_are_missing_or_of_another_version(trained, tmp_path):
    model = shutil.copytree(trained / "model", tmp_path / "model")
    description = json.loads((model / "model.json").read_bytes())
    description["graphs"]["version"] += 1
    (model / "model.json").write_text(json.dumps(description), encoding="utf-8")
    assert isinstance(udparse.load(model).backend, TorchBackend)
    shutil.copy(trained / "model" / "model.json", model)
    (model / "graphs.safetensors").write_bytes(b"cut short")
    with pytest.raises(udparse.UserError, match="damaged"):
        udparse.load(model, "cpu")
    (model / "graphs.safetensors").unlink()
    assert isinstance(udparse.load(model).backend, TorchBackend)


def test_a_model_that_cannot_be_exported_is_still_saved(tmp_path, monkeypatch, caplog):
    monkeypatch.delitem(operators.RULES, "lstm")
    store.save(untrained("graph"), tmp_path)
    assert "no rule for torch's lstm" in caplog.text
    assert udparse.load(tmp_path).parse([["can"]])[0][0].head == 0


def test_the_backend_can_be_sent_to_another_process(trained):
    parser = udparse.load(trained, "cpu")
    sent = replace(parser, backend=pickle.loads(pickle.dumps(parser.backend)))
    assert list(sent.stream(SENTENCES[:3])) == list(parser.stream(SENTENCES[:3]))
