"""The shipped base model, and what it makes of glosses, a dictionary and text."""

import json
import re
from dataclasses import replace
from random import Random

import pytest
from sweeping import read
from test_train import RELATED, TARGET, results, write

import udparse
from udparse.corpus.catalogue import catalogue
from udparse.corpus.sentence import Sentence
from udparse.evaluation.scores import add_up, count, percentages
from udparse.pipeline.folder import BASE
from udparse.training.episodes.disguise import cipher

FROM_BASE = "base=true", "supplements=none"
GLOSSED = [
    "the-DEF dog-NOM see-3SG.PST 1SG.ACC in house .",
    "old woman-ERG eat-3SG.PRS two fish-PL .",
]
TAGS = ["DET NOUN VERB PRON ADP NOUN PUNCT", "ADJ NOUN VERB NUM NOUN PUNCT"]


def disguised(sentences):
    """A language that no base can know."""
    respell = cipher(1, True, Random(3))
    return [replace(s, forms=tuple(map(respell, s.forms)), inserts=()) for s in sentences]


def scores(parser, gold):
    return percentages(add_up(map(count, gold, (each.sentence for each in parser.analyse(gold)))))


@pytest.fixture(scope="module")
def base():
    return udparse.load("base")


def test_the_base_is_small_permissive_credited_and_has_no_measured_language():
    assert sum(file.stat().st_size for file in BASE.iterdir()) < 20e6
    provenance = read(BASE / "model.json")["provenance"]
    card = (BASE / "README.md").read_text(encoding="utf-8")
    for corpus in provenance["corpora"]:
        assert re.fullmatch(r"CC BY(-SA)? [0-9.]+|CC0.*|PD", corpus["licence"]), corpus
        assert corpus["name"] in card
    measured = "hsb kk kmr bxr olo ab bej bho bm br ckt kpv mdf quc sab say"
    names = {
        e.language for code, e in catalogue().items() if code.split("_")[0] in measured.split()
    }
    assert len(names) >= 16
    assert names.isdisjoint(provenance["languages"])


def test_the_base_holds_no_words():
    vocabulary = read(BASE / "model.json")["vocabulary"]
    assert not vocabulary["glossary"]
    assert not vocabulary["inventory"]["lemma"]
    assert all(len(character) == 1 for character in vocabulary["characters"])


def test_the_base_parses_a_relative_of_its_languages_with_no_training(base):
    assert scores(base, TARGET.test.sentences)["las"] > 55


def test_glosses_tell_the_base_the_tags_of_an_unknown_language(base):
    right = 0
    for glosses, tags in zip(GLOSSED, TAGS, strict=True):
        forms = [*["kuna", "tiro", "meka", "sulo", "pani", "wero"][: glosses.count(" ")], "."]
        (parsed,) = base.stream([Sentence.of(forms).with_layer("gloss", glosses.split())])
        right += sum(map(str.__eq__, parsed.upos, tags.split()))
    assert right >= 11


def test_a_few_trees_teach_the_base_a_new_language_before_any_step(train, base, tmp_path):
    mine = write(tmp_path / "mine.conllu", disguised(RELATED.sentences[:30]))
    gold = disguised(RELATED.sentences[30:70])
    out, _ = train(*FROM_BASE, f"target={mine}", "recipe.phases.target.learning_rate=1e-9")
    assert scores(udparse.load(out), gold)["las"] > scores(base, gold)["las"] + 15


def test_a_dictionary_helps_with_new_words_and_is_kept_as_hashes(train, tmp_path):
    mine = write(tmp_path / "mine.conllu", disguised(RELATED.sentences[:5]))
    gold = disguised(RELATED.sentences[30:70])
    entries = {pair for s in gold for pair in zip(s.forms, s.upos, strict=True)}
    rows = ["headword\tpos", "xyzzyword\tnoun", *map("\t".join, sorted(entries))]
    (dictionary := tmp_path / "words.tsv").write_text("\n".join(rows), encoding="utf-8")
    without, _ = train(*FROM_BASE, f"target={mine}", out="without")
    out, _ = train(*FROM_BASE, f"target={mine}", f"dictionary={dictionary}")
    upos = [scores(udparse.load(run), gold)["upos"] for run in (out, without)]
    assert upos[0] > upos[1] + 10
    assert not any(b"xyzzyword" in file.read_bytes() for file in (out / "model").glob("*.*"))


def test_text_is_self_trained_on_and_its_vectors_are_kept(train, tmp_path):
    text = "\n".join(sentence.text for sentence in RELATED.sentences[:60])
    (tmp_path / "story.txt").write_text(text, encoding="utf-8")
    out, outcome = train(*FROM_BASE, f"text={tmp_path / 'story.txt'}", "format=json")
    assert "(text)" in outcome.err
    parser = udparse.load(out)
    assert len(parser.vocabulary.language.vectors.index) > 100
    test = json.loads(outcome.out)["test"]["las"]
    assert scores(parser, TARGET.test.sentences)["las"] == pytest.approx(test, abs=1.5)
    assert results(out)["supplements"] == []


def test_with_glosses_off_they_change_nothing(train, tmp_path):
    glossed = [s.with_layer("gloss", s.upos) for s in TARGET.train]
    mine = write(tmp_path / "mine.conllu", glossed)
    parser = udparse.load(train(*FROM_BASE, f"target={mine}", "glosses=false")[0])
    assert not parser.vocabulary.language.glossary
    misleading = [s.with_layer("gloss", ["dog"] * len(s)) for s in TARGET.test]
    assert scores(parser, misleading) == scores(parser, TARGET.test.sentences)
