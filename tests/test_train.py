import csv
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from omegaconf import OmegaConf
from sweeping import BRIEFLY

import udparse
from udparse.corpus.corpus import Corpus
from udparse.corpus.mixture import Mixture
from udparse.corpus.sentence import NO_HEAD, Sentence
from udparse.corpus.treebank import find
from udparse.evidence.keys import key
from udparse.runs.settings import compose_settings
from udparse.training.progress import Progress
from udparse.training.schedule import draw, plan

TARGET, RELATED = find("sample_target"), find("sample_related").train
ENDLESS = Sentence.of(["a"] * 2001, ["X"] * 2001, range(2001), ["root"] + ["dep"] * 2000)


def write(path, sentences):
    path.write_text("".join(sentence.to_conllu() for sentence in sentences), encoding="utf-8")
    return path


def results(out):
    return json.loads((out / "results.json").read_text(encoding="utf-8"))


def weights(out):
    return (out / "model/weights.safetensors").read_bytes()


def recipe(name, *overrides):
    return compose_settings(f"recipe={name}", *overrides).recipe


def test_the_main_job_leaves_a_parser_and_its_scores(trained):
    found = results(trained)
    assert found["supplements"] == ["sample_related"]
    assert found["test"]["las"] > 60
    assert OmegaConf.load(trained / "config.yaml").target == "sample_target"
    with (trained / "logs/metrics.csv").open(encoding="utf-8") as stream:
        curve = list(csv.DictReader(stream))
    assert float(curve[-1]["loss"]) < float(curve[0]["loss"])
    assert [curve[0]["phase"], curve[-1]["phase"]] == ["1", "2"]


def test_a_test_set_that_the_model_of_init_had_as_a_supplement_is_named(trained, train, tmp_path):
    held = write(tmp_path / "held.conllu", RELATED.sentences[:7])
    _, outcome = train(f"init={trained}", f"test={held}")
    assert "7 of the test sentences are trained on too" in outcome.err


def test_a_model_is_json_and_safetensors_that_say_what_it_learned_from(trained):
    files = sorted(path.name for path in (trained / "model").iterdir())
    text = (trained / "model/model.json").read_text(encoding="utf-8")
    provenance = json.loads(text)["provenance"]
    assert files == [
        "README.md",
        "graphs.safetensors",
        "model.json",
        "segmenter.json",
        "tables.safetensors",
        "weights.safetensors",
    ]
    assert provenance["udparse"]
    assert [(c["name"], c["sha256"], c["licence"]) for c in provenance["corpora"]] == [
        ("sample_target", TARGET.train.digest, "CC0 1.0"),
        ("sample_related", RELATED.digest, "CC0 1.0"),
    ]
    assert str(RELATED.files[0].parent) not in text


def test_auto_says_why_it_chose_or_did_not(train, tmp_path):
    assert "Chose sample_related" in train(out="a")[1].err
    assert "Nothing will help" in train("pool=sample_unrelated", out="b")[1].err
    mine = write(tmp_path / "mine.conllu", TARGET.train)
    out, outcome = train(f"target={mine}", out="c")
    assert "no pool" in outcome.err
    assert "UD_TREEBANKS" in outcome.err
    assert results(out)["supplements"] == []


def test_the_seed_decides_the_model_and_dev_and_test_sets_do_not(train, tmp_path):
    other = write(tmp_path / "other.conllu", find("sample_unrelated").train)
    first, _ = train("supplements=none", out="a")
    again, _ = train("supplements=none", f"dev={other}", f"test={other}", out="b")
    reseeded, _ = train("supplements=none", "seed=1", out="c")
    assert weights(first) == weights(again) != weights(reseeded)
    assert "las" in results(again)["dev"]


@pytest.mark.parametrize(("threads", "used"), [("null", 1), ("2", 2)])
def test_training_steps_take_one_thread_unless_asked(train, monkeypatch, threads, used):
    asked, seen = [], set()
    torch.set_num_threads(1)  # two would stall a busy machine, so what is asked is only recorded
    monkeypatch.setattr(torch, "set_num_threads", asked.append)
    monkeypatch.setattr(Progress, "on_train_batch_start", lambda *_: seen.add(asked[-1]))
    train("supplements=none", f"threads={threads}")
    assert seen == {used}


def test_json_is_all_that_standard_output_holds(train):
    out, outcome = train("supplements=none", "format=json")
    assert json.loads(outcome.out)["test"] == results(out)["test"]


@pytest.mark.parametrize("name", ["Sámi, 2.10 [a=b] #1 ~'x'.conllu", "${HOME} (old)\\.conllu"])
def test_any_path_works_as_typed(train, tmp_path, name):
    path = write(tmp_path / name, TARGET.train)
    supplement = write(tmp_path / f"more {name}", RELATED)
    out, _ = train(f"target={path}", f"supplements={supplement}", out=f"run {name}")
    assert results(out)["supplements"] == [supplement.stem]


def test_an_untidy_copy_is_the_same_run_and_an_edited_one_is_not(train, cli, tmp_path):
    path = write(tmp_path / "mine.conllu", TARGET.train)
    out, _ = train(f"target={path}")
    text = path.read_text(encoding="utf-8")
    untidy = text.replace("\tNOUN\t", "\tnoun\t").replace("\troot\t", "\tROOT\t")
    untidy = "\ufeff" + untidy.replace("\n\n", "\n \n\n").replace("\t_\t", "\t\t").rstrip()
    path.write_bytes(untidy.replace("\n", "\r\n").encode())
    assert "is finished" in train(f"target={path}")[1].err
    assert weights(train(f"target={path}", out="untidy")[0]) == weights(out)
    path.write_text(text.replace("\tobj\t", "\tobl\t"), encoding="utf-8")
    refusal = cli("train", *BRIEFLY, f"target={path}", f"out={out}")
    assert refusal.status
    assert "differs in the target data" in refusal.err


def test_a_supplement_has_a_cap_and_loses_what_the_test_set_holds(train, tmp_path):
    leaky = write(tmp_path / "läaky.conllu", [*TARGET.test.sentences[:7], *RELATED])
    capped = write(tmp_path / "Sámi.conllu", find("sample_unrelated").train)
    out, outcome = train(f"supplements=[{leaky},{{corpus:{capped},weight:2,cap:50}}]")
    whole, capped = results(out)["data"]["supplements"]
    assert "Left out 7 of läaky's sentences" in outcome.err
    assert whole["sentences"] == len(RELATED.sentences)
    assert 50 <= capped["words"] < 70


def test_a_subtype_is_kept_only_if_the_target_uses_it(train, tmp_path):
    def with_subtype(corpus, old, new):
        return [
            replace(s, deprels=tuple(new if r == old else r for r in s.deprels)) for s in corpus
        ]

    target = write(tmp_path / "a.conllu", with_subtype(TARGET.train, "obj", "obj:ours"))
    supplement = write(tmp_path / "b.conllu", with_subtype(RELATED, "obj", "orphan:theirs"))
    out, _ = train(f"target={target}", f"supplements={supplement}")
    relations = udparse.load(out).vocabulary.relations
    assert {"obj:ours", "orphan"} <= set(relations)
    assert "orphan:theirs" not in relations


@pytest.mark.parametrize("overrides", [["recipe=quick"], ["recipe=dissertation"], ["model=graph"]])
def test_partial_annotation_trains_and_a_blank_is_never_learned(train, tmp_path, overrides):
    sentences = TARGET.train.sentences
    partial = [
        *(Sentence.of(s.forms, s.upos) for s in sentences[:4]),
        *(Sentence.of(s.forms, (), s.heads) for s in sentences[4:8]),
        *(replace(s, heads=(NO_HEAD, *s.heads[1:])) for s in sentences[8:12]),
        *(Sentence.of(s.forms) for s in sentences[12:14]),
        *sentences[14:],
    ]
    out, _ = train(f"target={write(tmp_path / 'half.conllu', partial)}", "cap=100", *overrides)
    vocabulary = udparse.load(out).vocabulary
    assert "_" not in vocabulary.tags + vocabulary.relations


def test_a_target_without_trees_takes_its_labels_from_the_supplement(train, tmp_path):
    tagged = write(tmp_path / "tags.conllu", [Sentence.of(s.forms, s.upos) for s in TARGET.train])
    wiring = "model=graph", "delexicalize=true", "recipe.phases.mixture.passes=3"
    out, _ = train(f"target={tagged}", "supplements=sample_related", "test=sample_target", *wiring)
    assert {row["phase"] for row in results(out)["curve"]} == {1}
    assert results(out)["test"]["las"] > 50
    assert results(out)["test"]["upos"] == 100


def test_zero_shot_selection_does_not_see_the_targets_trees(train, tmp_path):
    chains = [replace(s, heads=(*range(2, len(s) + 1), 0)) for s in TARGET.train]
    wiring = "supplements=sample_related", "selection=reorder", "zero_shot=true"
    other, _ = train(f"target={write(tmp_path / 'chains.conllu', chains)}", *wiring, out="chains")
    assert weights(other) == weights(train(*wiring)[0])


def test_her_variants_are_overrides(train):
    zero_shot = results(train("supplements=sample_related", "zero_shot=true", out="a")[0])
    subsampled = results(train("target_sentences=5", "fine_tune=false", out="b")[0])
    assert zero_shot["data"]["target"]["sentences"] == 0
    assert subsampled["data"]["target"]["sentences"] == 5
    assert {row["phase"] for row in subsampled["curve"]} == {1}


def test_init_takes_in_new_words_and_labels_and_keeps_what_it_knew(train, trained, tmp_path):
    new = Sentence.of(["Ŋaŋa", "žužu"], ["INTJ", "SYM"], [0, 1], ["root", "goeswith"])
    more = write(tmp_path / "more.conllu", [*TARGET.train, new])
    out, _ = train(f"target={more}", f"init={trained}", "test=sample_target")
    vocabulary = udparse.load(out).vocabulary
    assert "goeswith" in vocabulary.relations
    assert key("=ŋaŋa") in vocabulary.features.keys.tolist()
    assert results(out)["supplements"] == []
    assert results(out)["test"]["las"] > results(trained)["test"]["las"] - 5
    assert len(udparse.load(out).provenance["corpora"]) == 3


def test_folds_score_only_unseen_sentences_and_find_a_slip(train, trained, cli, tmp_path):
    sentences = list(TARGET.test.sentences)
    place = next(n for n, s in enumerate(sentences) if s.deprels[0] == "det")
    sentences[place] = replace(sentences[place], deprels=("obj", *sentences[place].deprels[1:]))
    more = write(tmp_path / "more.conllu", [*TARGET.train, *sentences])
    out, outcome = train(f"target={more}", f"init={trained}", "folds=2")
    folds = results(out)["folds"]
    assert folds["words"] == TARGET.test.words
    assert folds["spread"]["las"] >= 0
    assert ("2 obj", "2 det") in [(slip["annotated"], slip["suggested"]) for slip in folds["slips"]]
    assert "Likely slips" in outcome.out
    refusal = cli("train", *BRIEFLY, f"init={trained}", "folds=2", f"out={tmp_path / 'seen'}")
    assert "has not seen" in refusal.err


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["taget=x"], "taget"),
        (["recipe=fast"], "quick"),
        (["seed=one"], "seed"),
        (["threads=0"], "threads must be"),
        (["target=hsb_ufal"], "udparse fetch"),
        (["scorer=cosin_ttr"], "cosine_ttr"),
        (["selection=perplexity", "selection.cuont=3"], "count"),
        (["supplements=[{corpus:sample_related,weight:0}]"], "weight"),
        (["zero_shot=true", "supplements=none"], "no trees"),
        (["init=nowhere"], "no model"),
        (["hsb_ufal"], "key=value"),
    ],
)
def test_a_mistake_gets_a_message_and_no_folder(cli, tmp_path, overrides, message):
    outcome = cli("train", *overrides, f"out={tmp_path / 'run'}")
    assert outcome.status
    assert message in outcome.err
    assert not (tmp_path / "run").exists()


def test_a_run_that_failed_at_once_does_not_block_its_correction(cli, train, tmp_path):
    assert cli("train", *BRIEFLY, "folds=99", f"out={tmp_path / 'run'}").status
    out, _ = train("supplements=none")
    refusal = cli("train", *BRIEFLY, f"init={out}", f"out={out}")
    assert "must stay as it is" in refusal.err


def test_scores_are_not_flattered_in_silence(train, tmp_path):
    bare = write(
        tmp_path / "bare.conllu",
        [replace(s, upos=("_",) * len(s), deprels=("_",) * len(s)) for s in TARGET.train],
    )
    out, outcome = train(f"target={bare}", f"test={TARGET.train.files[0]}", "supplements=none")
    assert "20 of the test sentences are trained on too" in outcome.err
    assert results(out)["test"]["upos"] == 0
    out, _ = train(f"init={out}", out="labelled")
    assert "_" not in udparse.load(out).vocabulary.tags


def test_a_broken_tree_stops_training_at_its_line(cli, tmp_path):
    cycle = Sentence.of("ab", ["X", "X"], [2, 1], ["dep", "dep"])
    outcome = cli("train", f"target={write(tmp_path / 'bad.conllu', [cycle])}", f"out={tmp_path}/r")
    assert "bad.conllu:1" in outcome.err
    assert "cycle" in outcome.err


def test_a_moved_model_still_parses(trained, tmp_path):
    shutil.copytree(trained / "model", tmp_path / "elsewhere")
    words = [TARGET.test.sentences[0].forms]
    assert udparse.load(tmp_path / "elsewhere").parse(words) == udparse.load(trained).parse(words)


def test_the_dissertations_schedule_is_hers():
    epochs = plan(recipe("dissertation"), Mixture(TARGET.train, [RELATED], [1]), True, False)
    assert [e.batch_size for e in epochs] == [int(1.5**n) for n in range(10)]
    assert [e.dropout for e in epochs] == pytest.approx(np.linspace(0.10, 0.19, 10))
    assert [len(e.mixture.supplements) for e in epochs] == [1] * 7 + [0] * 3
    assert {e.learning_rate(0.5) for e in epochs} == {5e-4}
    lengths = np.array(list(map(len, TARGET.train)))
    batches = draw(epochs[-2], lengths, np.ones(len(lengths)), np.random.default_rng(0))
    assert list(map(len, batches)) == [25, 25, 10]


def test_the_default_schedule_fits_the_data():
    def schedule(copies):
        target = Corpus.of("x", TARGET.train.sentences * copies)
        return plan(recipe("default"), Mixture(target), True, False)

    tiny, large = schedule(1), schedule(2500)
    assert sum(e.passes for e in tiny) > 80 > 20 > sum(e.passes for e in large) > 3
    assert tiny[0].batch_size < large[0].batch_size


def test_weights_set_how_often_sentences_are_drawn():
    (epoch, *_) = plan(recipe("default"), Mixture(RELATED), True, False)
    lengths, heavy = np.full(100, 10), np.arange(100) < 50
    batches = draw(epoch, lengths, np.where(heavy, 3.0, 1.0), np.random.default_rng(0))
    drawn = np.concatenate(batches)
    assert heavy[drawn].mean() == pytest.approx(0.75, abs=0.03)
    assert 10 * len(drawn) == pytest.approx(epoch.words, rel=0.05)
