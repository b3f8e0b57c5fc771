import json
import random
from dataclasses import replace
from itertools import pairwise

import pytest
from resegmenting import annotated, random_tokens, resegmented, sentences_of, tokens_of
from udtools import udeval

from udparse.corpus.corpus import Corpus
from udparse.corpus.sentence import Sentence
from udparse.corpus.treebank import find_split
from udparse.evaluation.tally import Tally

GOLD = Sentence.of(["Café", "opens"], ["NOUN", "VERB"], [2, 0], ["nsubj", "root"])
MISLABELLED = replace(GOLD, deprels=("obj", "root"))
JOINED = Sentence.of(["Caféopens"], ["VERB"], [0], ["root"])
OFFICIAL = {
    "tokens_f1": "Tokens",
    "sentences_f1": "Sentences",
    "words_f1": "Words",
    "feats": "UFeats",
    "lemmas": "Lemmas",
    **{name: name.upper() for name in ("upos", "xpos", "uas", "las", "clas", "mlas", "blex")},
}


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
        labels = {name: mixed(getattr(s, name)) for name in ("lemmas", "upos", "xpos", "feats")}
        yield replace(s, heads=tuple(heads), deprels=mixed(s.deprels), **labels)


def scores(cli, gold, system, *keys):
    return json.loads(cli("evaluate", f"gold={gold}", f"system={system}", "format=json", *keys).out)


def official(gold, system, **options):
    return udeval.evaluate(*(udeval.load_conllu_file(str(f), options) for f in (gold, system)))


def assert_official(cli, gold, system, keys=OFFICIAL, **options):
    ours, theirs = scores(cli, gold, system), official(gold, system, **options)
    assert ours["words"] == theirs["Words"].gold_total
    assert ours["las"] < ours["uas"] < 100
    assert {key: ours[key] for key in keys} == {k: 100 * theirs[OFFICIAL[k]].f1 for k in keys}


def assert_official_on_treebank(cli, write, code):
    corpus, draw = find_split(code, "test"), random.Random(0)
    assert_official(cli, *corpus.files, write("same.conllu", *spoiled(corpus)))
    other = sentences_of(resegmented(draw, tokens_of(corpus), 0.1))
    assert_official(cli, *corpus.files, write("other.conllu", *annotated(draw, other, 0.1)))


def test_equals_the_official_scorer_on_the_sample(cli, write):
    assert_official_on_treebank(cli, write, "sample_target")


@pytest.mark.parametrize("code", ["fr_partut", "tr_imst", "kk_ktb", "mt_mudt"])
def test_equals_the_official_scorer_on_real_treebanks(cli, write, ud, code):
    assert_official_on_treebank(cli, write, code)


def test_equals_the_official_scorer_on_conllx(cli, write, udt):
    gold = udt / "de/de-universal-test.conll"
    system = write("system.conll", *spoiled(find_split(str(gold), "test")))
    keys = OFFICIAL.keys() - {"clas", "mlas", "blex"}  # to it, `ROOT` is not `root`
    assert_official(cli, gold, system, keys, multiple_roots_okay=True)


@pytest.mark.parametrize("rate", [0, 0.05, 0.3, 1])
def test_equals_the_official_scorer_on_random_segmentations(write, rate):
    for seed in range(60):
        draw = random.Random(seed)
        tokens = other = random_tokens(draw, draw.randint(1, 60))
        for _ in range(draw.randint(1, 3)):
            other = resegmented(draw, other, rate)
        files = [
            write(name, *annotated(draw, sentences_of(each), 0.05))
            for name, each in (("gold.conllu", tokens), ("system.conllu", other))
        ]
        tally, theirs = Tally(*(Corpus("", [file]) for file in files)), official(*files)
        for key, name in OFFICIAL.items():
            wanted = theirs[name].correct, theirs[name].gold_total, theirs[name].system_total
            assert tally.measures[key.removesuffix("_f1")] == wanted, (seed, name)
        by_relation = tuple(map(sum, zip(*tally.by_relation().values(), strict=True)))
        assert by_relation == tally.measures["las"]


def test_an_endless_chain_of_multiword_tokens_in_one_sentence(cli, write):
    words = [f"w{i}" for i in range(12_000)]

    def chain(name, cuts, kept):
        spans = pairwise([0, *cuts, len(words)])
        tokens = [("".join(words[a:b]), list(filter(kept, words[a:b])), False) for a, b in spans]
        return write(name, *sentences_of(tokens))

    gold = chain("gold.conllu", range(4, len(words), 4), bool)
    system = chain("system.conllu", range(2, len(words), 4), lambda word: word[-1] != "7")
    found = scores(cli, gold, system)
    assert found["tokens_f1"] == 0
    assert (found["measures"]["words"]["precision"], found["measures"]["words"]["recall"]) == (
        100,
        90,
    )


def test_a_baseline_with_other_tokens(cli, write):
    gold = write("gold.conllu", *[GOLD] * 20)
    system = write("system.conllu", *[GOLD, JOINED] * 10)
    found = scores(cli, gold, system, f"baseline={write('baseline.conllu', *[JOINED] * 20)}")
    assert (found["words"], found["sentences_f1"], found["baseline"]["words_f1"]) == (40, 100, 0)
    assert found["words_f1"] == found["las"] == pytest.approx(400 / 7)
    assert found["improvement"] == pytest.approx(found["las"])
    assert [(r["relation"], r["gold"], r["system"], r["recall"]) for r in found["relations"]] == [
        ("nsubj", 20, 10, 50),
        ("root", 20, 20, 50),
    ]


def test_conllx_may_have_several_roots(cli, write):
    two_roots = replace(GOLD, heads=(0, 0), deprels=("root", "root"), conllx=True)
    gold, system = write("gold.conll", two_roots), write("system.conllu", GOLD)
    assert scores(cli, gold, system)["las"] == 50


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
        ([Sentence.of(["Café"])], ":5 has 'opens'", " has no more sentences"),
        (list(sentences_of([("Cafés", ["Café", "s"], True)])), ":5 has 'opens'", ":4 has 'Cafés'"),
        (
            [Sentence.of(["Caféopen" + "x" * 999])],
            ":5 has 'opens'",
            f":4 has '…Caféopen{'x' * 20}…'",
        ),
        ([], ":4 has 'Café'", " has no more sentences"),
        ([GOLD, GOLD], " has no more sentences", ":7 has 'Café'"),
    ],
)
def test_different_texts_are_shown_in_both_files(cli, write, second, gold_place, system_place):
    gold, system = write("gold.conllu", GOLD, GOLD), write("system.conllu", GOLD, *second)
    outcome = cli("evaluate", f"gold={gold}", f"system={system}")
    assert outcome.status and not outcome.out
    assert f"{gold}{gold_place}" in outcome.err and f"{system}{system_place}" in outcome.err


def test_decomposed_accents_spell_the_same_word(cli, write):
    system = write("system.conllu", replace(GOLD, forms=("Cafe\u0301", "opens")))
    assert scores(cli, write("gold.conllu", GOLD), system)["las"] == 100


def test_a_token_of_spaces_is_a_word(cli, write):
    gold = write("gold.conllu", *sentences_of([("a", (), False), (" ", ["b", "c"], True)]))
    system = write("system.conllu", *sentences_of([("a", (), True), ("\xa0", (), True)]))
    assert scores(cli, gold, system)["words_f1"] == 40


def test_other_tokens_cost_nothing_where_the_gold_is_blank(cli, write):
    gold = write("gold.conllu", GOLD, Sentence.of(GOLD.forms))
    found = scores(cli, gold, write("system.conllu", GOLD, JOINED))
    assert found["las"] == found["upos"] == found["mlas"] == 100 > found["words_f1"]
    assert {row["f1"] for row in found["relations"]} == {100}


def test_missing_columns_and_lemmas_are_announced(cli, write):
    gold = write("gold.conllu", replace(GOLD, lemmas=("café", "_")))
    notes = cli("evaluate", f"gold={gold}", f"system={gold}").err
    assert "not a real score: XPOS, FEATS." in notes and "no lemma for 1 words" in notes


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


def test_a_piped_gold_serves_the_baseline_too(process, write):
    keys = f"system={write('a.conllu', GOLD)}", f"baseline={write('b.conllu', MISLABELLED)}"
    assert "LAS +50.00" in process("evaluate", "gold=-", *keys, input=GOLD.to_conllu()).out


def table_rows(outcome):
    return {line.split()[0]: line for line in outcome.out.splitlines() if line.strip()}


def test_a_column_that_was_passed_through_is_no_score(cli, write):
    gold = find_split("sample_target", "test")
    pairs = list(zip(spoiled(gold), gold, strict=True))
    system = write("a.conllu", *(replace(s, lemmas=g.lemmas, feats=g.feats) for s, g in pairs))
    rows = table_rows(cli("evaluate", "gold=sample_target", f"system={system}"))
    for name in "LEMMAS", "FEATS", "MLAS", "BLEX":
        assert "passed through" in rows[name] and "." not in rows[name]
    assert "." in rows["LAS"] and "." in rows["UPOS"]
    found = scores(cli, "sample_target", system)
    assert (found["lemmas"], found["passed_through"]) == (100, ["feats", "lemmas"])

    system = write("a.conllu", *(replace(g, lemmas=s.lemmas, feats=s.feats) for s, g in pairs))
    assert scores(cli, "sample_target", system)["passed_through"] == ["upos", "tree"]
    from_raw_text = (replace(g, comments=(f"# sent_id = x{n}",)) for n, g in enumerate(gold))
    assert scores(cli, "sample_target", write("a.conllu", *from_raw_text))["passed_through"] == []
    system = write("a.conllu", *(s for s, _ in pairs))
    assert scores(cli, "sample_target", system)["passed_through"] == []


def test_whole_labels_lead_in_another_scheme(cli, write):
    labels = ["subj", "root", "comp:aux", "comp:obj", "comp:obl", "comp:obj"]
    right = Sentence.of("abcdef", "X" * 6, [2, 0, 2, 3, 3, 5], labels)
    wrong = replace(right, deprels=("subj", "root", "comp:obj", "comp:obl", "comp:aux", "comp:obj"))
    gold, system = write("gold.conllu", *[right] * 3), write("system.conllu", *[wrong] * 3)
    found = scores(cli, gold, system)
    assert (found["las"], found["full_las"], found["headline"]) == (100, 50, "full_las")
    by_label = {row["relation"]: row["f1"] for row in found["relations"]}
    assert by_label == {"comp:obj": 50, "comp:aux": 0, "comp:obl": 0, "root": 100, "subj": 100}
    table = cli("evaluate", f"gold={gold}", f"system={gold}", f"baseline={system}").out
    assert table.splitlines()[2].split()[0] == "FULL_LAS" and "FULL_LAS +50.00" in table


def test_in_ud_a_subtype_counts_in_full_las_alone(cli, write):
    system = write("system.conllu", replace(GOLD, deprels=("nsubj:pass", "root")))
    found = scores(cli, write("gold.conllu", GOLD), system)
    assert (found["las"], found["full_las"], found["headline"]) == (100, 50, "las")
    assert {row["relation"]: row["f1"] for row in found["relations"]} == {"nsubj": 100, "root": 100}


def test_affixes_are_aligned_through_the_text(cli, write):
    words = Sentence.of(["pal", "-eka"], ["VERB", "AUX"], [2, 0], ["comp:aux", "root"])
    gold = write("gold.conllu", replace(words, comments=("# text = paleka",)))
    token = (0, "1-2\tpaleka" + "\t_" * 8)
    from_raw_text = replace(words, comments=("# text = paleka",), inserts=(token,))
    for system in from_raw_text, words:
        assert scores(cli, gold, write("system.conllu", system))["las"] == 100
