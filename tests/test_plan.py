"""A run's plan: what it trains on, what it never does, and which run it is."""

import errno
import hashlib
import json
import os
import shutil
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from omegaconf import OmegaConf
from sweeping import BRIEFLY, read, weights
from test_train import ENDLESS, RELATED, TARGET, results, write

import udparse
from udparse.corpus.sentence import NO_HEAD, Sentence
from udparse.mixing import text
from udparse.options import flatten
from udparse.runs.identity import FORMAT_1_DEFAULTS, condition
from udparse.runs.plan import make_plan
from udparse.runs.settings import compose_settings
from udparse.segmentation.segmenter import Segmenter

SUD = {"nsubj": "subj", "obj": "comp:obj", "obl": "udep", "amod": "mod", "case": "comp:obl"}


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def planned(cli):
    def dry_run(*keys):
        outcome = cli("train", *BRIEFLY, *keys, "dry_run=true", "format=json")
        assert outcome.status == 0, outcome.err
        return json.loads(outcome.out)

    return dry_run


@pytest.fixture
def pool():
    """Four treebanks of different sentences, under different licences."""
    licences = {
        "pl_pdb": "CC BY-NC-SA 4.0",
        "cs_b": "CC BY-SA 4.0",
        "sk_c": "PD",
        "ru_d": "GNU GPL 3",
    }
    for part, (code, licence) in enumerate(licences.items()):
        (folder := Path("pool", code)).mkdir(parents=True)
        write(folder / f"{code}-ud-train.conllu", RELATED.sentences[part::4])
        readme = f"License: {licence}\nContributors: Novák, Jan; <b>Li|Bo\n"
        (folder / "README.md").write_text(readme, encoding="utf-8")
    return "pool=pool"


def in_sud(corpus):
    return [replace(s, deprels=tuple(SUD.get(r, r) for r in s.deprels)) for s in corpus]


@pytest.mark.parametrize("seed", range(3))
def test_a_dry_run_a_sweeps_job_and_a_run_have_the_same_supplements(cli, planned, pool, seed):
    random = Random(seed)
    write(Path("pool/pl_pdb/pl_pdb-ud-train.conllu"), [*RELATED, ENDLESS][seed % 2 :: 2])
    for code, sentences in ("gl_own", TARGET.train), ("gl_held", TARGET.test):
        Path("pool", code).mkdir()
        write(Path(f"pool/{code}/{code}-ud-{random.choice(['train', 'test'])}.conllu"), sentences)
    options = [
        ["budget=300", "budget=60000"],
        ["zero_shot=true", "target_sentences=9", "seed=1"],
        ["scorer.threshold=-inf", "licences=permissive", "exclude=cs", "supplements=all"],
    ]
    keys = pool, *map(random.choice, options)
    expected = planned(*keys)["supplements"]
    sweep = *keys, "hydra/sweeper=screen", "hydra.sweeper.threshold=-inf", "out=sweep"
    job = planned(*sweep)["conditions"][-1]
    assert not list(Path().glob("sweep")) and expected
    assert cli("train", "-m", *BRIEFLY, *keys, "out=sweep").status == 0
    assert job["supplements"] == expected == results(Path("sweep", job["name"]))["supplements"]


def test_licences_are_shown_and_limit_the_pool(cli, planned, pool):
    keys = pool, "supplements=all", "zero_shot=true", "dev=none", "test=none"
    assert planned(*keys, "licences=permissive", "exclude=slovak,no")["supplements"] == ["cs_b"]
    assert "Chose pl_pdb (CC BY-NC-SA 4.0)" in cli("train", pool, "base=false", "dry_run=true").err
    ranked = cli("rank", "target=sample_target", pool, "exclude=cs,ru_d", "format=json")
    licences = {each["name"]: each["licence"] for each in json.loads(ranked.out)["candidates"]}
    assert licences == {"pl_pdb": "CC BY-NC-SA 4.0", "sk_c": "PD"}
    assert "exclude=Polsh is no language" in cli("train", pool, "exclude=Polsh").err


def test_a_model_has_a_card_with_credits_terms_and_scores(train, pool):
    out, _ = train(pool, "supplements=all")
    card = (out / "model/README.md").read_text(encoding="utf-8")
    assert card.startswith("# A parser for Galician")
    assert "| pl_pdb | Polish | supplement |" in card
    assert r"Novák, Jan; \<b\>Li\|Bo" in card
    assert "| CC BY-NC-SA 4.0 | pl_pdb | No commercial use." in card
    assert f"{results(out)['test']['las']:.1f}" in card
    assert str(out.parent) not in card


def test_relatives_come_first_and_those_not_on_disk_are_named(cli, pool):
    keys = "train", pool, "scorer.threshold=99", "dry_run=true", "format=json"
    outcome = cli(*keys, "related=polish,Karelian")
    assert json.loads(outcome.out)["supplements"] == ["pl_pdb"]
    assert "udparse fetch treebanks=krl_kkpp" in outcome.err
    assert "Did you mean Slavic" in cli(*keys, "related=Slavik").err


def test_a_file_that_is_scored_on_is_never_trained_on(cli, train):
    Path("tb").mkdir()
    write(Path("tb/mine.conllu"), [*TARGET.train, *TARGET.test.sentences[:2]])
    write(Path("tb/heldout.conllu"), TARGET.test)
    out, outcome = train("target=tb", "test=./tb/heldout.conllu", "format=json")
    assert results(out)["data"]["target"]["sentences"] == len(TARGET.train.sentences) + 2
    assert json.loads(outcome.out)["test"]["seen"] == results(out)["test"]["seen"] == 2
    (row,) = json.loads(cli("report", "runs=run", "format=json").out)["conditions"]
    assert row["seen"] == 2
    assert "2 scored sentences seen" in Path("report.html").read_text(encoding="utf-8")
    assert "both to train on" in cli("train", "target=tb/mine.conllu", "dev=tb/mine.conllu").err


@pytest.mark.parametrize("key", ["zero_shot=true", "target_sentences=3", "target_words=20"])
def test_withheld_trees_come_back_through_no_copy(planned, key):
    write(Path("copy.conllu"), TARGET.train)
    write(Path("both.conllu"), [*RELATED, *TARGET.train])
    for keys in "pool=copy.conllu,both.conllu", "supplements=copy.conllu,both.conllu":
        (used,) = planned(key, keys)["data"]["supplements"]
        assert (used["name"], used["sentences"]) == ("both", len(RELATED.sentences))


def test_a_target_in_another_scheme_is_promised_and_given_no_ud_trees(cli, planned, train):
    write(Path("sud.conllu"), in_sud(TARGET.train))
    write(Path("held.conllu"), in_sud(TARGET.test))
    write(Path("kin.conllu"), in_sud(RELATED))
    both = "pool=sample_related,kin.conllu"
    ranked = cli("rank", "target=sud.conllu", both, "base=false", "format=json")
    kin, ud = json.loads(ranked.out)["candidates"]
    assert kin["recommended"] and (ud["score"], ud["recommended"]) == (0, False)
    assert planned("target=sud.conllu", "pool=sample_related")["supplements"] == []
    close = planned("target=sud.conllu", "pool=sample_related", "related=Portuguese")
    assert close["supplements"] == ["sample_related"]
    assert planned("target=sud.conllu", both, "related=Portuguese")["supplements"][0] == "kin"
    assert planned("pool=kin.conllu")["supplements"] == []
    out, _ = train("target=sud.conllu", "test=held.conllu", "supplements=sample_related")
    assert next(iter(results(out)["test"])) == "full_las"
    assert "nsubj" not in udparse.load(out).vocabulary.relations


def test_a_file_with_no_trees_trains_a_tagger_and_lemmatiser(train):
    bare = [replace(s, heads=(NO_HEAD,) * len(s), deprels=("_",) * len(s)) for s in TARGET.train]
    write(Path("tags.conllu"), bare)
    keys = (
        "columns=lemma",
        "test=sample_target",
        "supplements=none",
        "recipe.phases.mixture.passes=9",
    )
    out, outcome = train("target=tags.conllu", *keys)
    scores = results(out)["test"]
    assert scores["upos"] > 50 and scores["lemmas"] > 50 and scores["las"] is None
    assert "only tag and lemmatise" in outcome.err
    assert "only tag" in train("target=tags.conllu", f"init={out}", out="later")[1].err


def test_a_run_whose_model_was_deleted_makes_it_again(train):
    out, _ = train("supplements=none")
    before = weights(out)
    shutil.rmtree(out / "model")
    assert weights(train("supplements=none")[0]) == before


def test_a_full_disk_gets_a_message_and_the_run_goes_on_later(cli, train, monkeypatch):
    def write_text(path, text, real=Path.write_text, **options):
        if path.name == "results.json":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real(path, text, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_text", write_text)
        outcome = cli("train", *BRIEFLY, "supplements=none", "out=run")
    assert outcome.status and "results.json: No space left" in outcome.err
    assert "Resuming" in train("supplements=none")[1].err


def test_names_that_are_not_utf_8_are_recorded(cli, train):
    name = os.fsdecode(b"S\xe1mi")
    keys = f"target={write(Path(f'{name}.conllu'), TARGET.train)}", "test=sample_target"
    out, _ = train(*keys, out=name)
    assert results(out)["target"] == name
    assert "is finished" in train(*keys, out=name)[1].err
    assert not cli("train", "-m", *BRIEFLY, *keys, "supplements=sample_related", "out=s").status
    assert len(json.loads(cli("report", "runs=.", "format=json").out)["conditions"]) == 2


@pytest.fixture
def old_command():
    """That which made the run of format 1 that is now in `run`."""
    shutil.unpack_archive(Path(__file__).with_name("stored") / "model-1-run-1.zip")
    stored = OmegaConf.to_container(OmegaConf.load("run/config.yaml"))
    usual = read(FORMAT_1_DEFAULTS)["default"]
    changed = [key for key, value in condition(stored).items() if value != usual[key]]
    return "train", *(f"{key}={flatten(stored)[key]}" for key in changed)


@pytest.mark.parametrize("target", ["tb", "tb/held.conllu", "prague.conllu"])
def test_a_run_of_format_1_is_finished_though_its_files_are_now_read_otherwise(
    cli, old_command, target
):
    """It trained on a file that it scored on, and took any scheme's `Obj` for UD's `obj`."""
    Path("tb").mkdir()
    held = write(Path("tb/held.conllu"), TARGET.test).read_bytes()
    mine = write(Path("tb/mine.conllu"), TARGET.train).read_bytes()
    other = write(Path("prague.conllu"), in_sud(TARGET.train)).read_bytes()
    Path("prague.conllu").write_bytes(other.replace(b"\tdet\t", b"\tDet\t"))
    as_read = {"tb": held + mine, "tb/held.conllu": held, "prague.conllu": other}[target]
    record = read(Path("run/run.json"))
    record["identity"]["the target data"] = hashlib.sha256(as_read).hexdigest()
    Path("run/run.json").write_text(json.dumps(record), encoding="utf-8")
    keys = *old_command, f"target={target}", "test=tb/held.conllu", "out=run"
    assert "is finished" in cli(*keys).err
    write(Path("tb/mine.conllu" if target == "tb" else target), RELATED)
    assert "differs in the target data" in cli(*keys).err


def test_a_run_of_format_1_is_finished_whatever_defaults_have_become(cli, old_command):
    keys = old_command
    before = read(Path("run/results.json"))
    assert "is finished" in cli(*keys, "out=run").err
    for other in "seed=1", "recipe=quick", "recipe.dropout=0.4", "test=none", "supplements=none":
        assert "different run" in cli(*keys, other, "out=run").err
    shutil.copytree("run", "sweep/sample_target,seed=0,under=another-name")
    assert "0 to launch, 1 finished" in cli(*keys, "-m", "out=sweep").err
    shutil.rmtree("run/model")
    assert "is gone" in cli(*keys, "out=run").err
    assert read(Path("run/results.json")) == before


def test_the_text_loses_what_is_scored_on_however_it_is_divided():
    held = [
        Sentence.of(line.split())
        for line in ("A nena le o libro novo na casa da súa avoa .", "O can come carne .")
    ]
    lines = [
        "Onte a nena le o libro novo na casa da súa avoa e ri.",
        "O can come carne, dixo ela.",
        "A nena le o libro.",
        "O gato dorme.",
    ]
    Path("story.txt").write_text("\n\n".join(lines), encoding="utf-8")
    words, _ = text.read([Path("story.txt")], Segmenter(), held, ())
    assert words == [("O", "gato", "dorme", ".")]


def test_a_dictionary_and_a_text_count_by_their_content(cli, train, monkeypatch):
    Path("words.tsv").write_text("headword\tpos\ncan\tNOUN\ncomer\tVERB\n", encoding="utf-8")
    Path("story.txt").write_text("O gato dorme. O can corre.\n", encoding="utf-8")
    keys = "supplements=none", "dictionary=words.tsv", "text=story.txt"
    out, _ = train(*keys)
    assert "dictionary" in udparse.load(out).architecture.inputs
    assert "- the text story.txt" in (out / "model/README.md").read_text(encoding="utf-8")
    Path("story.txt").write_bytes(b"\xef\xbb\xbfO gato dorme. O can corre.\r\n")
    assert "is finished" in train(*keys)[1].err
    Path("story.txt").write_text("O gato come. O can corre.\n", encoding="utf-8")
    assert "differs in text" in cli("train", *BRIEFLY, *keys, f"out={out}").err
    monkeypatch.setattr(text, "MOST_WORDS", 3)
    assert "the limit" in cli("train", *keys, "out=long").err
    assert not Path("long").exists()


def test_each_dictionary_is_read_in_the_encoding_that_is_named(cli):
    Path("new.tsv").write_text("headword\tpos\navoa\tNOUN\nsúa\tDET\n", encoding="utf-8")
    Path("old.tsv").write_text("headword\tpos\nmañá\tNOUN\n", encoding="cp1252")
    keys = "supplements=none", "dictionary=[new.tsv,old.tsv]"
    assert "encoding=cp1252" in cli("train", *keys).err
    assert "one name for each" in cli("train", *keys, "encoding=cp1252").err
    plan = make_plan(compose_settings(*keys, "encoding=[utf-8,cp1252]"))
    assert [entry.headword for entry in plan.entries] == ["avoa", "súa", "mañá"]
    assert "3 entries" in cli("train", *keys, "encoding=utf-8,cp1252", "dry_run=true").err
