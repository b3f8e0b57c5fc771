import json
import math
import os
from importlib.metadata import EntryPoint, EntryPoints

import pytest

from udparse import registry
from udparse.plugin import Corpus, Sentence, UserError, find, find_pool
from udparse.ranking import create_scorer, rank
from udparse.testing import ScorerContract
from udparse_metrics.languages import named, relatedness
from udparse_metrics.pairs import NAMES

TARGET = find("sample_target")
POOL = find_pool(TARGET)


class Longest:
    threshold = 0.0

    def score(self, target, candidate):
        return math.nan if candidate.name == "sample_unrelated" else candidate.words


def write(path, sentences):
    path.write_text("".join(s.to_conllu() for s in sentences), encoding="utf-8")
    return path


def verdicts(outcome):
    return [(row["name"], row["recommended"]) for row in json.loads(outcome.out)["candidates"]]


def test_the_sample_makes_sense(cli):
    expected = [("sample_related", True), ("sample_unrelated", False)]
    assert verdicts(cli("rank", "target=sample_target", "base=false", "format=json")) == expected
    strict = cli("rank", "target=sample_target", "scorer.threshold=99", "format=json")
    assert verdicts(strict) == [(name, False) for name, _ in expected]
    assert "sample_related" in cli("rank", "target=sample_target").out


@pytest.mark.parametrize("metric", [name for name in NAMES if "overlap" not in name])
def test_each_of_her_metrics_is_a_scorer(metric):
    name, _, family = metric.partition(".")
    options = {"family": family} if family else {"language": "gl"} if "same" in name else {}
    pool = [Corpus.of(code, c) for code, c in zip(["pt_gsd", "tr_imst"], POOL, strict=True)]
    first, second = rank(TARGET.corpus, pool, {"name": name, **options}, threads=1)
    assert first.score >= second.score
    if name in ("cosine", "cosine_ttr", "klcpos3", "same_genus", "same_family", "sameness"):
        assert (first.name, first.score > second.score) == ("pt_gsd", True)


@pytest.mark.parametrize(
    ("target", "supplements", "expected"),
    [
        ("en_gum", ["en_lines"], (1, 1, 1, 1, 4)),
        ("hsb_ufal", ["ru_gsd"], (0, 1, 1, 0, 2)),
        ("hsb_ufal", ["ru_gsd", "tr_boun"], (0, 1, 1, 1, 3)),
        ("ta_ttb", ["te_mtg"], (0, 0, 1, 0, 1)),
        ("qtd_sagt", ["qhe_hiencs"], (0, 0, 0, 1, 1)),
    ],
)
def test_relatedness(target, supplements, expected):
    assert tuple(relatedness([named(target)], [*map(named, supplements)]).values()) == expected


def test_unusable_candidates_are_skipped_with_a_line_each(cli, tmp_path):
    sentences = POOL[0].sentences
    write(tmp_path / "empty.conllu", [])
    write(tmp_path / "treeless.conllu", [Sentence.of(s.forms, s.upos) for s in sentences])
    blanked = [Sentence.of("_" * len(s), s.upos, s.heads, s.deprels) for s in sentences]
    write(tmp_path / "wordless.conllu", blanked)
    with write(tmp_path / "broken.conllu", sentences).open("a") as stream:
        stream.write("1\tshort\n")
    pool = ",".join(map(str, sorted(tmp_path.iterdir())))
    outcome = cli("rank", "target=sample_target", f"pool=[{pool},sample_related]", "format=json")
    assert verdicts(outcome) == [("sample_related", True)]
    too_small, *skipped = [line.partition(":")[0] for line in outcome.err.splitlines()[:-1]]
    assert too_small == "sample_target is too small for the order to be trusted"
    assert skipped == [f"Skipping {name}" for name in ("broken", "empty", "treeless", "wordless")]
    assert cli("rank", "target=sample_target", f"pool=[{pool}]").status == 1


@pytest.mark.parametrize(
    ("strip", "families"),
    [
        (lambda s: Sentence.of(s.forms), "chars, words."),
        (lambda s: Sentence.of("_" * len(s), s.upos), ": pos."),
        (lambda s: Sentence.of(s.forms, s.upos), "chars, words, pos."),
    ],
)
@pytest.mark.parametrize("scorer", ["gain", "cosine_ttr"])
def test_a_target_without_trees_is_ranked_on_what_it_has(cli, tmp_path, strip, families, scorer):
    file = write(tmp_path / "part.conllu", map(strip, TARGET.corpus))
    pool = "pool=[sample_unrelated,sample_related]"
    keys = f"scorer={scorer}", "scorer.threshold=99", "base=false", "format=json"
    outcome = cli("rank", f"target={file}", pool, *keys)
    assert verdicts(outcome) == [("sample_related", True), ("sample_unrelated", False)]
    assert (families if scorer == "cosine_ttr" else "lacks trees") in outcome.err


@pytest.mark.parametrize(
    ("scorer", "cause"),
    [
        ({"name": "cosin"}, "Did you mean cosine"),
        ({"name": "cosine", "family": "char"}, "Did you mean chars"),
        ({"name": "klcpos3", "family": "pos"}, "Unknown klcpos3 option"),
        ({"threshold": "high"}, "must be a number"),
        ({"name": "sameness", "language": "elvish"}, "Unknown language"),
        ({"name": "cosine_ttr", "fitted": __file__}, "udparse thresholds"),
        ({"name": "cosine_ttr", "fitted": "nowhere.json"}, "nowhere.json: No such file"),
    ],
)
def test_a_bad_scorer_is_refused_at_once(scorer, cause):
    with pytest.raises(UserError, match=cause):
        create_scorer(scorer)


@pytest.mark.parametrize(
    ("scorer", "cause"),
    [
        ({"name": "klcpos3"}, "has no tags"),
        ({"name": "cosine", "family": "transitions"}, "It has: chars, words"),
        ({"name": "same_genus"}, "scorer.language="),
    ],
)
def test_a_target_that_cannot_be_scored_is_an_error(scorer, cause):
    with pytest.raises(UserError, match=cause):
        rank(Corpus.of("text", [Sentence.of(["only", "words"])]), POOL, scorer)


def test_no_pool_says_how_to_get_one(cli, tmp_path):
    outcome = cli("rank", f"target={write(tmp_path / 'mine.conllu', TARGET.corpus)}")
    assert (outcome.status, "udparse fetch" in outcome.err) == (1, True)


def test_a_scorer_needs_only_a_threshold_and_a_score(monkeypatch):
    point = EntryPoint("longest", f"{__name__}:Longest", registry.SCORERS)
    monkeypatch.setattr(registry, "entry_points", lambda group: EntryPoints([point]))
    pool = find_pool(TARGET)
    [only] = rank(TARGET.corpus, pool, {"name": "longest"})
    assert "sentences" not in vars(only.corpus)
    assert (only.corpus, only.score, only.recommended) == (pool[0], pool[0].words, True)


class TestGain(ScorerContract):
    name = "gain"


class TestCosineTTR(ScorerContract):
    name = "cosine_ttr"


class TestKLcpos3(ScorerContract):
    name = "klcpos3"


def test_a_target_of_raw_text(cli, tmp_path):
    (file := tmp_path / "story.txt").write_text("O can come, e a nena le.\n", encoding="utf-8")
    arguments = "rank", f"target={file}", "pool=[sample_unrelated,sample_related]", "format=json"
    assert verdicts(cli(*arguments))[0] == ("sample_related", True)
    file.write_text("O can é bo.", encoding="latin-1")
    assert "not UTF-8" in cli(*arguments).err


def test_a_target_from_a_pipe(process):
    text = "".join(sentence.to_conllu() for sentence in TARGET.corpus)
    outcome = process("rank", "target=-", "pool=sample_related", "format=json", input=text)
    assert verdicts(outcome) == [("sample_related", True)]


def test_a_cached_ranking_loads_nothing_heavy(process):
    rank(TARGET.corpus, POOL)
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    outcome = process("rank", "target=sample_target", env=environment)
    modules = {line.rpartition("|")[2].strip() for line in outcome.err.splitlines()}
    assert modules & {"numpy", "numba", "torch", "scipy", "joblib"} == {"numpy"}


@pytest.mark.parametrize(
    ("target", "best"), [("hsb_ufal", "pl_pdb"), ("kmr_mg", "fa_seraji"), ("olo_kkpp", "fi_tdt")]
)
def test_real_targets_find_their_kin(ud, target, best):
    pool = find_pool(find(target), ["pl_pdb", "fa_seraji", "fi_tdt", "ru_gsd", "tr_boun"])
    first = rank(find(target).corpus, pool, threads=1)[0]
    assert (first.name, first.recommended) == (best, True)
