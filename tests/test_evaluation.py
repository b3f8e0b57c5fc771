import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from udparse.corpus.sentence import NO_HEAD, Sentence
from udparse.evaluation.bootstrap import Comparison, compare
from udparse.evaluation.scores import Counts, add_up, count, percentages

GOLD = Sentence.of(
    ["My", "dog", "barks", "."],
    ["PRON", "NOUN", "VERB", "PUNCT"],
    [2, 3, 0, 3],
    ["nmod:poss", "nsubj", "root", "punct"],
)
# For each sentence: its words, and how many the system and the baseline have right.
TRIPLES = st.lists(
    st.integers(0, 30).flatmap(
        lambda n: st.tuples(st.just(n), st.integers(0, n), st.integers(0, n))
    )
)


def pairs(triples):
    return [(n, a) for n, a, _ in triples], [(n, b) for n, _, b in triples]


def test_punctuation_counts_and_subtypes_do_not():
    system = replace(GOLD, heads=(2, 3, 0, 2), deprels=("nmod", "obj", "root", "punct"))
    assert percentages(count(GOLD, system)) == {"las": 50, "uas": 75, "upos": 100, "words": 4}


def test_blank_gold_cells_are_neither_right_nor_wrong():
    partial = replace(
        GOLD,
        upos=("_", "_", "_", "PUNCT"),
        heads=(NO_HEAD, 3, 0, 3),
        deprels=("nmod", "_", "root", "punct"),
    )
    assert count(partial, GOLD) == count(partial, partial) == Counts(4, 1, 3, 2, 1, 3, 2)
    assert count(GOLD, partial) == Counts(4, 1, 3, 2, 4, 4, 4)


def test_a_score_without_gold_is_none():
    tagged = Sentence.of(GOLD.forms, GOLD.upos)
    assert percentages(count(tagged, GOLD)) == {"las": None, "uas": None, "upos": 100, "words": 4}


def test_counts_add_up():
    assert add_up([count(GOLD, GOLD)] * 3) == Counts(*[12] * 7)
    assert add_up([]) == Counts(*[0] * 7)


@pytest.mark.parametrize("advantage", [-0.02, 0.01, 0.03, 0.2])
def test_the_bootstrap_is_figure_5_1(advantage):
    draw = random.Random(1)
    triples = [
        (n, *(sum(draw.random() < rate for _ in range(n)) for rate in (0.6 + advantage, 0.6)))
        for n in draw.choices(range(1, 30), k=60)
    ]

    def delta(sample):
        words, system, baseline = map(sum, zip(*sample, strict=True))
        return 100 * (system - baseline) / words

    observed = delta(triples)
    naive = sum(delta(draw.choices(triples, k=60)) > 2 * observed for _ in range(4000)) / 4000
    found = compare(*pairs(triples))
    assert found.difference == pytest.approx(observed)
    assert found.p_value == pytest.approx(naive, abs=0.03)
    assert found.improvement == (found.difference if found.p_value < 0.05 else 0)


@given(TRIPLES)
def test_a_system_is_no_better_than_itself(triples):
    system, _ = pairs(triples)
    assert compare(system, system) == Comparison(0, 1, 0)


@given(TRIPLES)
def test_a_comparison_repeats_in_any_order_of_sentences(triples):
    assert compare(*pairs(triples), samples=200) == compare(*pairs(triples[::-1]), samples=200)


def test_one_sentence_proves_nothing():
    assert compare([(10, 9)], [(10, 1)]) == Comparison(80, 1, 0)


def test_a_worse_system_is_no_improvement():
    assert compare([(10, 1), (5, 1)] * 9, [(10, 9), (5, 5)] * 9) == Comparison(-80, 1, 0)


def test_different_test_sets_are_refused():
    with pytest.raises(ValueError, match="same sentences"):
        compare([(3, 1), (4, 1)], [(3, 1), (5, 1)])
