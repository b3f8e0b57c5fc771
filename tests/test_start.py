"""Starting from a base model, which must never flatter a score."""

import json
import shutil
from random import Random

import pytest
from sweeping import BRIEFLY, read
from test_train import RELATED, TARGET, results, write

from udparse.cli.main import main
from udparse.corpus.seen import Seen, make_filter
from udparse.corpus.sentence import Sentence
from udparse.runs import identity, start
from udparse_metrics.gain import FROM_BASE, fitted

SIZES = "filters", "word_size", "feature_size", "context_size", "arc_size"


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    out = tmp_path_factory.mktemp("base") / "run"
    keys = [f"recipe.network.{size}=8" for size in SIZES]
    keys += ["recipe.phases.mixture.epochs=1", "recipe.phases.mixture.passes=0.5", "threads=1"]
    main(["train", "experiment=base", "pool=sample_related,sample_unrelated", *keys, f"out={out}"])
    return out / "model"


@pytest.fixture
def starts_from_base(cli, base, monkeypatch):
    for module in start, identity:
        monkeypatch.setattr(module, "BASE", base)

    def dry_run(*keys):
        outcome = cli("train", "supplements=sample_unrelated", *keys, "dry_run=true", "format=json")
        assert outcome.status == 0, outcome.err
        return json.loads(outcome.out)["base"]

    return dry_run


def test_only_the_default_recipe_starts_from_the_base_unasked(starts_from_base, base):
    for keys in [], ["model=graph"], ["recipe=quick", "base=true"], [f"init={base}"]:
        assert starts_from_base(*keys)
    for key in "base=false", "recipe=quick", "delexicalize=true", "recipe.network.filters=9":
        assert not starts_from_base(key)


def test_a_base_that_would_flatter_the_score_is_not_used(starts_from_base, tmp_path):
    held = write(tmp_path / "held.conllu", RELATED.sentences[:30])
    assert starts_from_base(f"target={held}")
    for keys in [f"test={held}"], [f"dev={held}"], [f"target={held}", "folds=2"]:
        assert not starts_from_base(*keys)
    assert not starts_from_base(f"target={held}", "target_sentences=5")
    unseen = write(tmp_path / "pt_gsd.conllu", [Sentence.of(["novo"], ["ADJ"], [0], ["root"])])
    assert not starts_from_base(f"target={unseen}", "zero_shot=true")


def test_a_descendant_keeps_the_bases_filter_and_credits(train, base, tmp_path):
    assert read(base / "model.json")["provenance"]["supplement_sentences"] == []
    assert (
        (base / "README.md").read_text(encoding="utf-8").startswith("# A base model trained on 2")
    )
    first, _ = train(f"base={base}", "supplements=none")
    assert results(first)["base"]
    long = [sentence for sentence in RELATED if len(sentence) > 4][:7]
    out, _ = train(f"init={first}", f"test={write(tmp_path / 'held.conllu', long)}", out="later")
    assert results(out)["test"]["seen"] == 7
    assert "| Portuguese | base |" in (out / "model/README.md").read_text(encoding="utf-8")


def test_a_run_stays_finished_when_another_base_is_shipped(cli, train, base, tmp_path, monkeypatch):
    shipped = shutil.copytree(base, tmp_path / "shipped")
    for module in start, identity:
        monkeypatch.setattr(module, "BASE", shipped)
    out, _ = train("base=true", "supplements=none")
    (shipped / "weights.safetensors").write_bytes(b"other weights")
    assert "is finished" in train("base=true", "supplements=none")[1].err
    assert "differs in base" in cli("train", *BRIEFLY, "supplements=none", f"out={out}").err


def test_gains_are_those_of_the_start_that_the_run_will_have(cli, base, train, tmp_path):
    new = write(tmp_path / "new.conllu", RELATED)
    keys = "target=sample_target", f"pool=sample_related,{new}", "format=json"

    def gains(*keys):
        ranked = json.loads(cli("rank", *keys).out)["candidates"]
        return {each["name"]: each["score"] for each in ranked}

    whole, left = gains(*keys, "base=false"), gains(*keys, f"base={base}")
    for name, kind in ("sample_related", "seen"), ("new", "unseen"):
        share, offset = map(fitted(FROM_BASE)[kind].get, ("share", "offset"))
        assert left[name] == pytest.approx(share * whole[name] - offset)
    sweep = "supplements=sample_related", f"base=false,{base}", "hydra/sweeper=screen"
    jobs = json.loads(cli("train", *sweep, "dry_run=true", "format=json").out)["conditions"]
    screened = [job["score"] for job in jobs if job["supplements"]]
    assert screened == pytest.approx([whole["sample_related"], left["sample_related"]])
    auto = "pool=sample_related", "scorer.threshold=-inf", "budget=100"
    first, _ = train(f"base={base}", *auto)
    later, _ = train(f"init={first}", *auto, out="later")
    assert results(first)["score"] == results(later)["score"] == left["sample_related"]

    (flattered := tmp_path / "tb").mkdir()
    write(flattered / "train.conllu", TARGET.train)
    write(flattered / "test.conllu", RELATED)
    assert "from nothing" in cli("rank", f"target={flattered}", keys[1], f"base={base}").err


def test_from_a_base_only_a_target_with_nothing_to_learn_is_forced_a_supplement(
    cli, base, tmp_path
):
    def supplements(sentences, start):
        target = write(tmp_path / "mine.conllu", sentences)
        keys = f"target={target}", "pool=sample_related", "scorer.threshold=99", f"base={start}"
        return json.loads(cli("train", *keys, "dry_run=true", "format=json").out)["supplements"]

    tagged = [Sentence.of(s.forms, s.upos) for s in TARGET.train]
    assert not supplements(tagged, base)
    assert supplements(tagged, False)
    assert supplements([Sentence.of(s.forms) for s in tagged], base)


def test_a_sweep_asks_the_base_once_what_it_has_seen(cli, base, monkeypatch):
    asked = []
    monkeypatch.setattr(Seen, "substantially", lambda _, sentences: asked.append(sentences))
    keys = f"base={base}", "supplements=none", "seed=0,1,2", "dry_run=true"
    assert "3 to launch" in cli("train", "-m", *keys).err
    assert len(asked) == 1


def test_the_filter_knows_all_its_sentences_and_no_others():
    random = Random(0)
    sentences = [Sentence.of([str(random.random()), *"abcd"]) for _ in range(6000)]
    short = Sentence.of(["Thank", "you"])
    seen = Seen({"filter": make_filter([*sentences[:2000], short])})
    assert [sentence in seen for sentence in sentences] == [True] * 2000 + [False] * 4000
    assert short not in seen
