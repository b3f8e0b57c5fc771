import json
import math
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from omegaconf import OmegaConf

from udparse.plugin import Corpus, Sentence, UserError, create_strategies, find, run_strategies
from udparse.testing import SelectionContract, invented, without_trees
from udparse_selection.ngrams import Ngrams

BY_TAGS = ["perplexity", "cross_entropy_difference", "coverage"]
TARGET = without_trees(invented("target"))
POOL = [invented("far", mirrored=True), invented("near")]


def choose(name, target=TARGET, pool=POOL, seed=0, **options):
    chosen = run_strategies(create_strategies({"name": name, **options}, seed), target, pool)
    return [sentence for corpus in chosen for sentence in corpus.sentences]


def tagged(name, *sentences):
    return Corpus.of(name, [Sentence.of(tags, tags) for tags in sentences])


class TestRandom(SelectionContract):
    name = "random"


class TestPerplexity(SelectionContract):
    name = "perplexity"


class TestCrossEntropyDifference(SelectionContract):
    name = "cross_entropy_difference"


class TestCoverage(SelectionContract):
    name = "coverage"


def plain_cross_entropy(training, tags, tagset):
    def grams(sentence):
        padded = ("<", "<", *sentence, ">")
        return [padded[i : i + 3] for i in range(len(sentence) + 1)]

    seen = [gram[n:] for sentence in training for gram in grams(sentence) for n in range(3)]
    bits = 0
    for gram in grams(tags):
        probability = 1 / tagset
        for part in gram[2:], gram[1:], gram:
            if after := Counter(g[-1] for g in seen if g[:-1] == part[:-1] and "_" not in g):
                kinds = len(after)
                probability = (after[part[-1]] + kinds * probability) / (after.total() + kinds)
        bits -= math.log2(probability)
    return bits / (len(tags) + 1)


@given(
    st.lists(st.text("ABC_", min_size=1, max_size=6), max_size=5),
    st.lists(st.text("ABD", min_size=1, max_size=6), min_size=1, max_size=5),
)
def test_the_language_model_matches_a_plain_one(target, pool):
    target = ["A", *target]
    ngrams = Ngrams(tagged("target", *target), [tagged("pool", *pool)])
    tagset = len(set("".join(target + pool)) - {"_"}) + 1
    own, other = ([plain_cross_entropy(t, s, tagset) for s in pool] for t in (target, pool))
    assert ngrams.cross_entropy(ngrams.in_target) == pytest.approx(own)
    assert ngrams.cross_entropy_difference() + other == pytest.approx(own)


@pytest.mark.parametrize("name", BY_TAGS)
def test_the_like_source_wins(name):
    assert Counter(s.source for s in choose(name, count=20))["near"] >= 18


@pytest.mark.parametrize("name", [*BY_TAGS, "reorder"])
def test_a_target_without_tags_is_explained(name):
    with pytest.raises(UserError, match=f"'{name}'.*has no tags"):
        choose(name, without_trees(TARGET, tags=False))


@pytest.mark.parametrize("name", BY_TAGS)
def test_untagged_candidates_are_left_out(name):
    assert len(choose(name, pool=[without_trees(POOL[0], tags=False), POOL[1]])) == 40
    assert not choose(name, pool=[without_trees(POOL[0], tags=False)])


def test_a_threshold_lifts_the_default_count():
    target, pool = tagged("target", *["AB"] * 9), [tagged("pool", *["AB", "BA"] * 1100)]
    assert len(choose("perplexity", target, pool)) == 1000
    assert len(choose("perplexity", target, pool, threshold=2, count=5)) == 5
    for name, threshold in ("perplexity", 2), ("cross_entropy_difference", 0):
        chosen = choose(name, target, pool, threshold=threshold)
        assert [s.upos for s in chosen] == [("A", "B")] * 1100


def test_coverage_does_not_repeat_itself():
    target, pool = tagged("target", "AB", "AB", "AB", "CD", "CD"), [tagged("p", *["AB", "CD"] * 9)]
    assert len({s.upos for s in choose("perplexity", target, pool, count=2)}) == 1
    assert len({s.upos for s in choose("coverage", target, pool, count=2)}) == 2
    assert len(choose("coverage", target, pool, threshold=1)) == 2


def test_coverage_takes_each_sentence_once():
    chosen = choose("coverage", pool=[invented("large", 700)])
    assert len(set(map(id, chosen))) == len(chosen) == 700


def test_the_seed_is_the_runs_unless_given():
    assert choose("random", seed=1, count=9) != choose("random", seed=2, count=9)
    assert choose("random", seed=1, count=9) == choose("random", count=9, **{"random.seed": 1})


@pytest.mark.parametrize(
    "selection",
    [
        {"name": "[reorder,perplexity,random]", "count": "5", "perplexity.count": "9"},
        {"name": ["reorder", "perplexity", "random"], "perplexity": {"count": 9}, "count": 5},
    ],
)
@pytest.mark.parametrize("kind", [dict, OmegaConf.create])
def test_options_reach_the_steps_of_a_chain(selection, kind):
    steps = create_strategies(kind(selection), seed=3)
    assert [getattr(step.strategy, "count", None) for step in steps] == [None, 9, 5]
    assert sum(len(corpus.sentences) for corpus in run_strategies(steps, TARGET, POOL)) == 5


@pytest.mark.parametrize(
    ("selection", "message"),
    [
        ({"name": "perplexty"}, "Did you mean perplexity.*\n.*coverage"),
        ({"name": "[reorder,random]", "threshold": 1}, "reorder or random option 'threshold'"),
        ({"name": "[reorder,random]", "reorder.count": 1}, "reorder option 'count'"),
        ({"name": "random", "count": 0}, "at least 1"),
        ({"name": "coverage", "threshold": 6}, "at most 1"),
        ({"name": "reorder", "rules": "ADJ:after"}, "TAG:relation:HEAD_TAG:side"),
        ({"name": "none", "count": 1}, "needs a strategy"),
    ],
)
def test_mistakes_are_found_before_any_reading(selection, message):
    with pytest.raises(UserError, match=message):
        create_strategies(selection, seed=0)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for corpus in TARGET, *POOL:
        numbered = (replace(s, comments=(f"# sent_id = {i}",)) for i, s in enumerate(corpus))
        Path(f"{corpus.name}.conllu").write_text("".join(s.to_conllu() for s in numbered))
    return "select", "target=target.conllu", "pool=[far.conllu,near.conllu]"


def test_select_writes_sentences_and_counts(files, cli):
    done = cli(*files, "selection.count=60", "output=out.conllu", "format=json")
    written = find("out.conllu").corpus
    report = json.loads(done.out)
    assert (report["sentences"], report["words"]) == (60, written.words)
    assert [(s["name"], s["sentences"]) for s in report["sources"]] == [("near", 40), ("far", 20)]
    assert len({sentence.metadata["sent_id"] for sentence in written}) == 60
    plain = cli(*files, "selection.count=60")
    assert plain.out == Path("out.conllu").read_text()
    assert ["near", "40"] in [line.split()[:2] for line in plain.err.splitlines()]


def test_select_shows_licences_and_can_keep_to_permissive_ones(files, cli):
    for name, licence in ("near", "CC BY-NC 4.0"), ("far", "CC BY 4.0"):
        Path(name).mkdir()
        Path(f"{name}.conllu").rename(f"{name}/a.conllu")
        Path(f"{name}/README.md").write_text(f"License: {licence}\n")
    select = *files[:2], "pool=far,near"
    assert "CC BY-NC 4.0" in cli(*select).err
    limited = cli(*select, "licences=permissive", "output=out.conllu", "format=json")
    assert [(s["name"], s["licence"]) for s in json.loads(limited.out)["sources"]] == [
        ("far", "CC BY 4.0")
    ]


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("output=near.conllu", "overwrite"),
        ("format=json", "Add output="),
        ("pool=target.conllu", "nothing but the target"),
    ],
)
def test_select_refuses(files, cli, argument, message):
    done = cli(*files, argument)
    assert done.status and message in done.err and not done.out


def test_select_reads_only_the_targets_training_set(files, cli):
    Path("bank").mkdir()
    Path("bank/x-test.conllu").write_text("not CoNLL-U")
    assert "no training set" in cli(*files, "target=bank").err
    Path("bank/x-train.conllu").write_text(Path("target.conllu").read_text())
    assert cli(*files, "target=bank").out == cli(*files).out != ""


@pytest.mark.parametrize("output", ["out.conllu", "out.conll"])
def test_several_roots_can_be_read_again(files, cli, output):
    Path("old.conll").write_text("".join(f"{i}\ta\t_\tVERB\t_\t_\t0\tROOT\t_\t_\n" for i in (1, 2)))
    cli(*files, "pool=old.conll", f"output={output}")
    assert [sentence.heads for sentence in find(output).corpus] == [(0, 0)]
    assert ("#" in Path(output).read_text()) == (output == "out.conllu")


@pytest.mark.parametrize(("target", "source", "count"), [("ja", "ko", 975), ("ko", "ja", 999)])
def test_japanese_and_korean_choose_each_other(udt, target, source, count):
    banks = [find(str(folder)) for folder in sorted(udt.iterdir()) if folder.is_dir()]
    pool = {bank.name: bank.train or bank.dev for bank in banks}
    chosen = choose("perplexity", pool.pop(target), list(pool.values()))
    assert Counter(sentence.source for sentence in chosen)[source] == count
