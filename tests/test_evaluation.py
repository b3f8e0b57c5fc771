import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from udparse.corpus.sentence import NO_HEAD, Sentence
from udparse.evaluation.bootstrap import Comparison, compare
from udparse.evaluation.scores import MEASURES, Counts, add_up, count, percentages
from udparse.evaluation.subsequence import common

GOLD = Sentence.of(
    ["My", "dog", "barks", "."],
    ["PRON", "NOUN", "VERB", "PUNCT"],
    [2, 3, 0, 3],
    ["nmod:poss", "nsubj", "root", "punct"],
)
NO_OTHERS = {"lemmas": None, "feats": None, "xpos": None, "words": 4}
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
    assert percentages(count(GOLD, system)) == {
        "las": 50,
        "full_las": 25,
        "uas": 75,
        "upos": 100,
        **NO_OTHERS,
    }


def test_blank_gold_cells_are_neither_right_nor_wrong():
    partial = replace(
        GOLD,
        upos=("_", "_", "_", "PUNCT"),
        heads=(NO_HEAD, 3, 0, 3),
        deprels=("nmod", "_", "root", "punct"),
    )

    def scores(gold, system):
        return [count(gold, system).score(name) for name in ("upos", "uas", "las", "clas", "mlas")]

    assert scores(partial, GOLD) == scores(partial, partial) == [(n, n, n) for n in (1, 3, 2, 1, 0)]
    assert scores(GOLD, partial) == [(1, 4, 4), (3, 4, 4), (2, 4, 4), (1, 3, 2), (0, 3, 2)]


def test_a_blank_is_a_value_only_in_a_sentence_with_a_tree():
    cells = ("lemmas", "feats", "xpos")
    gold = replace(GOLD, **dict.fromkeys(cells, ("Case=Nom", "Case=Nom", "_", "_")))
    system = replace(GOLD, **dict.fromkeys(cells, ("Case=Nom", "_", "Case=Acc", "Case=Acc")))
    assert [percentages(count(gold, system))[name] for name in cells] == [75, 25, 25]
    treeless = replace(gold, heads=(NO_HEAD,) * 4)
    assert [percentages(count(treeless, system))[name] for name in cells] == [50, 50, 50]


def test_other_words_cannot_be_counted_unaligned():
    with pytest.raises(ValueError, match="aligned"):
        count(GOLD, Sentence.of(["My"]))


def test_a_score_without_gold_is_none():
    tagged = Sentence.of(GOLD.forms, GOLD.upos)
    assert percentages(count(tagged, GOLD)) == {
        "las": None,
        "full_las": None,
        "uas": None,
        "upos": 100,
        **NO_OTHERS,
    }


def test_counts_add_up():
    total = add_up([count(GOLD, GOLD)] * 3)
    assert [total.score(name) for name in MEASURES] == [(12, 12, 12)] * 7 + [(9, 9, 9)] * 3
    assert add_up([]) == Counts(*[0] * len(Counts._fields))


@given(st.text("abc", max_size=40), st.text("abc", max_size=40))
def test_a_common_subsequence_is_longest(gold, system):
    row = [0] * (len(system) + 1)
    for letter in gold:
        above, row = row, [0]
        for j, other in enumerate(system):
            row.append(above[j] + 1 if letter == other else max(above[j + 1], row[j]))
    found = list(common(gold, system))
    assert len(found) == row[-1] and all(gold[g] == system[s] for g, s in found)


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


def test_the_bootstrap_resamples_f1_when_tokens_differ():
    draw = random.Random(2)
    sentences = [
        [(n, n + draw.randint(-1, extra), draw.randint(n // 2, n - 1)) for extra in (1, 3)]
        for n in draw.choices(range(4, 30), k=40)
    ]

    def delta(sample):
        sums = (map(sum, zip(*side, strict=True)) for side in zip(*sample, strict=True))
        ours, theirs = (200 * right / (gold + system) for gold, system, right in sums)
        return ours - theirs

    observed = delta(sentences)
    naive = sum(delta(draw.choices(sentences, k=40)) > 2 * observed for _ in range(4000)) / 4000
    found = compare(*zip(*sentences, strict=True))
    assert found.difference == pytest.approx(observed)
    assert 0.03 < found.p_value == pytest.approx(naive, abs=0.03)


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
