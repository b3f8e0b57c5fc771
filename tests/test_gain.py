"""The gain scorer, and the mixture that `supplements=auto` builds from its ranking."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_train import ENDLESS, RELATED, TARGET, write

from udparse.cli.overrides import for_hydra
from udparse.mixing.budget import DRAWN, MOST_SOURCES, share_out
from udparse.mixing.choice import LARGE
from udparse.plugin import Corpus, Sentence
from udparse.ranking import Candidate, rank
from udparse.runs.plan import make_plan
from udparse.runs.settings import compose_settings
from udparse_metrics.gain import fitted
from udparse_metrics.pairs import Pair

CYRILLIC = str.maketrans("abdefgiklmnoprstuvz", "абдефгиклмнопрстувз")
WORD = Sentence.of(["a"], ["X"], [0], ["root"])


def gain(target, candidate):
    return rank(Corpus.of("target", target), [Corpus.of("other", candidate)], threads=1)[0].score


def mirrored(s):
    heads = [head and len(s) + 1 - head for head in s.heads]
    return Sentence.of(*(column[::-1] for column in (s.forms, s.upos, heads, s.deprels)))


def test_spelling_counts_across_scripts():
    other = [replace(s, forms=tuple(f.translate(CYRILLIC) for f in s.forms)) for s in TARGET.train]
    pair = Pair(TARGET.train, Corpus.of("cyrillic", other))
    assert pair.value("overlap.tagged_words") == pytest.approx(1)
    assert pair.value("overlap.spellings") == pytest.approx(1)
    assert pair.value("cosine.chars") < 0.1


def test_another_word_order_or_spelling_promises_less():
    respelt = [replace(s, forms=tuple(form[::-1] + "q" for form in s.forms)) for s in RELATED]
    alike = gain(TARGET.train, RELATED)
    assert gain(TARGET.train, map(mirrored, RELATED)) < alike > gain(TARGET.train, respelt)


def test_a_larger_target_or_a_smaller_supplement_promises_less():
    usual = gain(TARGET.train, RELATED.sentences * 2)
    assert gain(TARGET.train.sentences * 50, RELATED.sentences * 2) < usual / 4
    assert gain(TARGET.train, RELATED) < usual


def test_sentences_that_are_yet_to_be_annotated_do_not_lower_the_gain():
    waiting = [Sentence.of(sentence.forms) for sentence in TARGET.test] * 20
    assert gain([*TARGET.train, *waiting], RELATED) == pytest.approx(gain(TARGET.train, RELATED))


def test_rank_gives_intervals_and_says_when_the_target_is_too_small(cli, tmp_path):
    outcome = cli("rank", "target=sample_target", "format=json")
    assert all(c["low"] < c["score"] < c["high"] for c in json.loads(outcome.out)["candidates"])
    assert "too small" not in cli("rank", "target=sample_related").err
    tiny = write(tmp_path / "tiny.conllu", TARGET.train.sentences[:3])
    assert "too small" in cli("rank", f"target={tiny}", "pool=sample_related").err


def test_the_stored_formula_is_what_the_studys_table_gives(monkeypatch):
    monkeypatch.setattr(sys, "path", [str(Path(__file__).parents[1]), *sys.path])
    from benchmarks.study.fit import FORMULAS, conditions, fit

    stored, again = fitted()["formulas"][0], fit(FORMULAS[0], conditions())
    assert again.weights == pytest.approx(stored["weights"], abs=0.02)
    assert again.target_exponent == pytest.approx(stored["target_exponent"], abs=0.02)


@given(
    st.lists(st.tuples(st.floats(-5, 20), st.integers(1, 900)), max_size=8), st.integers(1, 2000)
)
def test_a_mixture_keeps_to_its_budget_and_to_what_is_recommended(pool, budget):
    candidates = [
        Candidate(Corpus.of(str(n), [WORD] * words), str(n), score, score > 1)
        for n, (score, words) in enumerate(sorted(pool, reverse=True))
    ]
    usable = [c.corpus for c in candidates if c.recommended][:MOST_SOURCES]
    chosen = share_out(candidates, 1, budget, lambda corpus: corpus.words)
    assert set(chosen) <= set(usable)
    assert sum(each.cap for each in chosen.values()) == min(budget, sum(c.words for c in usable))
    assert all(0 < each.weight <= 1 for each in chosen.values())
    assert sum(each.cap * each.weight for each in chosen.values()) <= DRAWN * budget + 5


def test_one_that_is_taken_whatever_its_score_gets_a_real_share():
    scores = {"relative": -2, "best": 11, "next": 6, "tags only": 0}
    candidates = [Candidate(Corpus(name), name, score, True) for name, score in scores.items()]
    chosen = share_out(candidates, 1, 1000, lambda _: 1000)
    assert [each.cap for each in chosen.values()] == [400, 400, 100, 100]


def gathered(*keys):
    return make_plan(compose_settings(*for_hydra(["threads=1", "base=false", *keys]))).data.mixture


@pytest.fixture
def pool(tmp_path):
    near = write(tmp_path / "near.conllu", RELATED.sentences[::2])
    far = write(tmp_path / "far.conllu", map(mirrored, RELATED.sentences[1::2]))
    return f"pool=[{far},{near},sample_unrelated]"


def test_auto_mixes_several_sources_by_merit(pool):
    first, second = gathered(pool, "budget=600").supplements
    assert (first.name, second.name) == ("near", "far")
    assert second.words < first.words < 620 - second.words


def test_what_a_cap_leaves_is_drawn_in_every_pass(pool):
    assert set(gathered(pool, "cap=100").weights) == {1}


@pytest.mark.parametrize(
    "keys", ["budget=100", "scorer.threshold=-inf", "zero_shot=true scorer.threshold=inf"]
)
def test_auto_takes_the_best_at_any_budget_or_threshold(pool, keys):
    assert gathered(pool, *keys.split()).supplements[0].name == "near"


def test_a_large_target_trains_alone_unless_the_budget_is_larger(pool, tmp_path):
    copies = LARGE // TARGET.train.words + 1
    large = write(tmp_path / "large.conllu", TARGET.train.sentences * copies)
    keys = f"target={large}", pool, "scorer.threshold=-inf"
    assert not gathered(*keys).supplements
    assert gathered(*keys, "budget=10000000").supplements


def test_auto_passes_over_a_candidate_that_cannot_be_trained_on(tmp_path):
    long = write(tmp_path / "long.conllu", [*RELATED.sentences * 3, ENDLESS])
    chosen = gathered(f"pool=[{long},sample_related]").supplements
    assert [corpus.name for corpus in chosen] == ["sample_related"]


def test_auto_never_takes_the_test_set_that_the_target_was_copied_from(tmp_path, monkeypatch):
    monkeypatch.setenv("UD_TREEBANKS", str(tmp_path))
    for code, sentences in ("gl_own", TARGET.test), ("pt_other", RELATED):
        (tmp_path / code).mkdir()
        write(tmp_path / code / f"{code}-ud-test.conllu", sentences)
    mine = write(tmp_path / "mine.conllu", TARGET.test.sentences[:20])
    assert [corpus.name for corpus in gathered(f"target={mine}").supplements] == ["pt_other"]
