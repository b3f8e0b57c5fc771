import json
import random
from dataclasses import replace

import pytest
from udtools import udeval

from udparse.corpus.sentence import Sentence
from udparse.corpus.treebank import find_split

GOLD = Sentence.of(["Café", "opens"], ["NOUN", "VERB"], [2, 0], ["nsubj", "root"])
MISLABELLED = replace(GOLD, deprels=("obj", "root"))


@pytest.fixture
def write(tmp_path):
    def run(name, *sentences):
        path = tmp_path / name
        path.write_text("".join(s.to_conllu() for s in sentences), encoding="utf-8")
        return path

    return run


def spoiled(sentences):
    """Trees with some words moved up to their grandparents, and some labels exchanged."""
    draw = random.Random(0)

    def mixed(labels):
        return tuple(draw.choice(labels) if draw.random() < 0.2 else label for label in labels)

    for s in sentences:
        heads = [(h and draw.random() < 0.3 and s.heads[h - 1]) or h for h in s.heads]
        yield replace(s, heads=tuple(heads), upos=mixed(s.upos), deprels=mixed(s.deprels))


def assert_official(cli, write, gold, name="system.conllu", **options):
    corpus = find_split(str(gold), "test")
    system = write(name, *spoiled(corpus))
    ours = json.loads(cli("evaluate", f"gold={gold}", f"system={system}", "format=json").out)
    files = (udeval.load_conllu_file(str(path), options) for path in (*corpus.files, system))
    official = udeval.evaluate(*files)
    assert ours["words"] == official["Words"].gold_total
    assert ours["las"] < ours["uas"] < 100
    for score in ("LAS", "UAS", "UPOS"):
        assert ours[score.lower()] == 100 * official[score].f1


def test_equals_the_official_scorer_on_the_sample(cli, write):
    assert_official(cli, write, "sample_target")


@pytest.mark.parametrize("code", ["fr_partut", "tr_imst", "kk_ktb"])
def test_equals_the_official_scorer_on_real_multiword_tokens(cli, write, ud, code):
    assert_official(cli, write, code)


def test_equals_the_official_scorer_on_conllx(cli, write, udt):
    gold = udt / "de/de-universal-test.conll"
    assert_official(cli, write, gold, "system.conll", multiple_roots_okay=True)


def test_conllx_may_have_several_roots(cli, write):
    two_roots = replace(GOLD, heads=(0, 0), deprels=("root", "root"), conllx=True)
    gold, system = write("gold.conll", two_roots), write("system.conllu", GOLD)
    assert json.loads(cli("evaluate", f"gold={gold}", f"system={system}", "format=json").out)[
        "las"
    ] == pytest.approx(50)


def test_relations_and_baseline(cli, write):
    keys = (
        f"gold={write('gold.conllu', *[GOLD] * 20)}",
        f"system={write('system.conllu', *[GOLD, MISLABELLED] * 10)}",
        f"baseline={write('baseline.conllu', *[MISLABELLED] * 20)}",
    )
    result = json.loads(cli("evaluate", *keys, "format=json").out)
    assert (result["las"], result["baseline"]["las"], result["improvement"]) == (75, 50, 25)
    assert result["p_value"] < 0.05
    assert [list(row.values()) for row in result["relations"]] == [
        ["nsubj", 20, 10, 100, 50, pytest.approx(200 / 3), 0],
        ["root", 20, 20, 100, 100, 100, 100],
        ["obj", 0, 10, 0, None, 0, 0],
    ]
    table = cli("evaluate", *keys).out
    assert "LAS +25.00" in table and ": significantly better" in table and "66.67" in table
    assert cli("evaluate", *keys, "format=tsv").out.startswith("relation\tgold\tsystem\t")


@pytest.mark.parametrize(
    ("second", "gold_place", "system_place"),
    [
        ([replace(GOLD, forms=("Café", "shuts"))], ":5 has 'opens'", ":5 has 'shuts'"),
        ([Sentence.of(["Café"])], ":5 has 'opens'", ":4 ends the sentence with 'Café'"),
        ([], ":4 has 'Café'", " has no more sentences"),
        ([GOLD, GOLD], " has no more sentences", ":7 has 'Café'"),
    ],
)
def test_different_words_are_shown_in_both_files(cli, write, second, gold_place, system_place):
    gold, system = write("gold.conllu", GOLD, GOLD), write("system.conllu", GOLD, *second)
    outcome = cli("evaluate", f"gold={gold}", f"system={system}")
    assert outcome.status and not outcome.out
    assert f"{gold}{gold_place}" in outcome.err and f"{system}{system_place}" in outcome.err


def test_decomposed_accents_spell_the_same_word(cli, write):
    system = write("system.conllu", replace(GOLD, forms=("Cafe\u0301", "opens")))
    assert "100.00" in cli("evaluate", f"gold={write('gold.conllu', GOLD)}", f"system={system}").out


def test_blanks_are_announced(cli, write):
    half = write("half.conllu", GOLD, Sentence.of(GOLD.forms))
    full = write("full.conllu", GOLD, GOLD)
    outcome = cli("evaluate", f"gold={half}", f"system={full}", "format=json")
    result = json.loads(outcome.out)
    assert (result["las"], result["words"], result["scored_words"]["las"]) == (100, 4, 2)
    assert "LAS leaves out 2 of 4 words" in outcome.err
    outcome = cli("evaluate", f"gold={full}", f"system={half}", "format=json")
    assert json.loads(outcome.out)["las"] == 50
    assert "no head to 2 words" in outcome.err


@pytest.mark.parametrize("sentences", [[], [Sentence.of(GOLD.forms)]])
def test_gold_without_annotation_is_refused(cli, write, sentences):
    file = write("blank.conllu", *sentences)
    assert "no tags or heads" in cli("evaluate", f"gold={file}", f"system={file}").err


def test_the_system_may_come_down_a_pipe(process, write):
    keys = f"gold={write('gold.conllu', GOLD)}", "system=-", "format=json"
    assert json.loads(process("evaluate", *keys, input=MISLABELLED.to_conllu()).out)["las"] == 50
