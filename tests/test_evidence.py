"""Glosses, the lexicon and dictionaries, as the network is given them."""

from collections import Counter
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from udparse.corpus.sentence import Sentence
from udparse.corpus.treebank import find
from udparse.corpus.trees import cycles
from udparse.evidence import dictionary, lexicon
from udparse.evidence.glosses import TAG_NUMBERS, GlossWords, analyse, gloss_keys
from udparse.evidence.keys import Index
from udparse.evidence.language import Language, usual_glosses
from udparse.training.episodes import disguise
from udparse.training.episodes.sampler import Entry

SENTENCES = find("sample_related").train.sentences


@pytest.mark.parametrize(
    ("gloss", "words", "labels"),
    [
        ("dog-ERG", ["dog"], ["ERG"]),
        ("dog.ergative", ["dog"], ["ERG"]),
        ("3sg", [], ["3", "SG"]),
        ("1Plur.Sub", [], ["1", "PL", "SUB"]),
        ("3SG.M-be_there\\AOR", ["be", "there"], ["3", "SG", "M", "AOR"]),
        ("def+школа", ["школа"], ["DEF"]),
        ("past", ["past"], ["PST"]),
        ("I", ["i"], []),
        ("XYZ", [], ["XYZ"]),
    ],
)
def test_a_gloss_is_words_and_labels(gloss, words, labels):
    assert analyse(gloss)[:2] == (words, labels)


def test_the_spelling_of_a_label_does_not_matter():
    first, *others = gloss_keys(["go-3SG.PST", "go-3sg.past", "go.3Sing-Past"]).tolist()
    assert others == [first, first]


@given(st.lists(st.integers(1, 2**64 - 2), unique=True), st.lists(st.integers(0, 2**64 - 1)))
def test_an_index_finds_what_a_list_would(keys, asked):
    asked += keys
    rows = Index(keys).rows(np.array(asked, np.uint64))
    assert rows.tolist() == [keys.index(key) + 1 if key in keys else 0 for key in asked]


@given(st.integers(0, 19))
def test_a_counted_sentence_reads_as_if_it_had_not_been_counted(place):
    trees = SENTENCES[:20]
    own, others = [trees[place]], trees[:place] + trees[place + 1 :]
    left_out = Language().counting(trees).inputs(trees, counted=True)["lexicon"]
    start = sum(map(len, trees[:place]))
    as_new = Language().counting(others).inputs(own)["lexicon"]
    word = slice(len(lexicon.COLUMNS))
    np.testing.assert_allclose(
        left_out[start : start + len(as_new), word], as_new[:, word], atol=1e-5
    )
    assert ((left_out[start : start + len(as_new)] > 1e-4) == (as_new > 1e-4)).all()


def test_the_typology_tells_prepositions_from_postpositions():
    column = len(lexicon.COLUMNS) + lexicon.NUMBERS["case"]
    turned = [disguise.reordered(sentence, {"case"}) for sentence in SENTENCES]
    assert Language().counting(SENTENCES).lexicon.typology[column] > 0.4
    assert Language().counting(turned).lexicon.typology[column] < -0.4
    relatives = [lexicon.word_order(turned)]
    assert Language().counting([], relatives).lexicon.typology[column] < -0.3


@given(st.sampled_from(SENTENCES), st.integers(0, 10**6))
def test_reordering_keeps_every_arc(sentence, seed):
    def arcs(s):
        return Counter(zip(s.forms, s.deprels, [("", *s.forms)[h] for h in s.heads], strict=True))

    turned = disguise.reordered(sentence, disguise.movable_relations(Random(seed)))
    assert arcs(turned) == arcs(sentence)
    assert not any(cycles(turned.heads))


def test_a_word_glossed_elsewhere_brings_its_gloss_along():
    glossed = Sentence.of(["Kalu", "mi"]).with_layer("gloss", ["dog", "1SG"])
    language = Language(GlossWords(), usual_glosses([glossed]))
    bare = Sentence.of(["kalu", "mi"])
    assert (language.gloss_keys([bare]) == language.gloss_keys([glossed])).all()
    assert "gloss_features" not in language.inputs([Sentence.of(["other"])])
    assert not replace(language, gloss_words=None).inputs([glossed])


@pytest.mark.parametrize(
    ("word", "match", "tag"),
    [
        ("Kalama", 0, "NOUN"),
        ("geld", 0, "VERB"),  # a listed form
        ("kalamatek", 1, "NOUN"),
        ("sorvat", 2, "VERB"),  # without the infinitive's ending
        ("nikalama", 3, "NOUN"),
        ("pirra", 0, "ADJ"),  # by its gloss
    ],
)
def test_inflected_words_match_their_entries(word, match, tag):
    entries = [
        Entry("kalama", ["NOUN"], "", []),
        Entry("sorvimi", ["VERB"], "", ["geld"]),
        Entry("pirra", [], "very big, large", []),
    ]
    known = dictionary.Dictionary.of(entries, GlossWords.count(Counter({("big", "ADJ"): 3})))
    tags = known.look_up([word]).reshape(dictionary.MATCHES, -1)[match, : len(TAG_NUMBERS)]
    assert np.flatnonzero(tags).tolist() == [TAG_NUMBERS[tag]]
