"""The life of a parser's marks, from guessed to checked."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from udparse.corpus import marks
from udparse.corpus.corpus import Corpus
from udparse.corpus.limits import load
from udparse.corpus.sentence import NO_HEAD, Sentence
from udparse.corpus.treebank import find
from udparse.drawing import Diagram
from udparse.errors import UserError

WORDS = Sentence.of(["Cats", "chase", "mice"])
PARSED = Sentence.of(WORDS.forms, ["NOUN", "VERB", "NOUN"], [2, 0, 2], ["obj", "root", "obj"])
GUESSED = marks.with_marks(WORDS, PARSED, marks.RECORDED, [0.04, 0.9, 0.3])
CORRECTED = replace(GUESSED, deprels=("nsubj", "root", "obj"))


@pytest.fixture
def save(tmp_path):
    def write(*sentences):
        path = tmp_path / "a.conllu"
        path.write_text("".join(s.to_conllu() for s in sentences), encoding="utf-8")
        return path

    return write


@pytest.fixture
def parse(cli, trained, save, tmp_path):
    def run(command, sentences, *keys):
        output = tmp_path / "out.conllu"
        files = f"model={trained}", f"input={save(*sentences)}", f"output={output}"
        assert cli(command, *files, "threads=1", *keys).status == 0
        return find(str(output)).corpus.sentences

    return run


@pytest.mark.parametrize("command", [["suggest"], ["predict", "keep=true", "confidence=true"]])
def test_a_guess_keeps_its_doubt_and_a_correction_is_certain(parse, command):
    def again(sentence):
        return parse(command[0], [sentence], *command[1:])[0]

    assert again(GUESSED) == GUESSED
    unrecorded = replace(GUESSED, comments=("# highlight tokens = 1 3",))
    assert again(unrecorded) == unrecorded
    corrected = again(CORRECTED)
    assert corrected.misc == ("Confidence=1.00", "Confidence=0.90", "Confidence=0.30")
    assert "# highlight tokens = 3" in corrected.comments
    assert not marks.is_guessed(corrected)


def test_a_filled_blank_is_a_guess_beside_the_correction(parse):
    half = replace(CORRECTED, heads=(2, 0, NO_HEAD), deprels=("nsubj", "root", "_"))
    (completed,) = parse("predict", [half], "keep=true")
    assert marks.is_guessed(completed)
    assert completed.misc == ("_", "Confidence=0.90", "_")
    (learned,) = marks.without_guesses("a", [completed])
    assert (learned.heads, learned.deprels) == ((2, NO_HEAD, NO_HEAD), ("nsubj", "_", "_"))
    (again,) = parse("predict", [completed], "keep=true", "confidence=true")
    assert again.misc == ("Confidence=1.00", "Confidence=0.90", "_")


def test_splitting_a_word_makes_no_other_guess_certain(parse):
    split = Sentence.of(
        ["Cat", "s", "chase", "mice"],
        ["NOUN", "PART", "VERB", "NOUN"],
        [3, 1, 0, 3],
        ["nsubj", "case", "root", "obj"],
    )
    split = replace(
        split, comments=GUESSED.comments, misc=(GUESSED.misc[0], "_", *GUESSED.misc[1:])
    )
    (again,) = parse("predict", [split], "keep=true", "confidence=true")
    assert marks.confidences(split) == {3: 0.9, 4: 0.3}
    assert again.misc == tuple(f"Confidence={c:.2f}" for c in (1, 1, 0.9, 0.3))
    assert Diagram(split).doubtful == Diagram(again).doubtful == {4}


def test_a_parse_with_no_marks_is_known_while_it_is_unedited(parse, cli, tmp_path):
    parse("predict", [WORDS])
    parsed, checked = tmp_path / "out.conllu", tmp_path / "checked.conllu"
    cli("accept", f"input={parsed}", f"output={checked}")
    for file in parsed, checked:
        planned = cli("train", f"target={file}", "dry_run=true")
        assert ("uncorrected" in planned.err) == (file == parsed)
        assert ("uncorrected" in cli("check", f"corpus={file}").out) == (file == parsed)


def test_a_new_tree_has_none_of_the_old_marks(parse):
    (parsed,) = parse("predict", [GUESSED])
    assert (parsed.comments, parsed.misc) == ((), ("_",) * 3)


def test_a_corrected_arc_is_not_drawn_as_doubtful():
    assert [Diagram(s).doubtful for s in (GUESSED, CORRECTED)] == [{1, 3}, {3}]


def test_nothing_is_learned_from_an_uncorrected_sentence(save, caplog):
    load(corpus := Corpus("mine", [save(PARSED, GUESSED, CORRECTED)]))
    assert corpus.sentences == (PARSED, CORRECTED)
    assert "left out, in 1 of 3 sentences" in caplog.text
    assert "1 of 3 sentences count as right" in caplog.text
    with pytest.raises(UserError, match="udparse accept"):
        load(Corpus("mine", [save(GUESSED)]))


def test_train_check_and_evaluate_say_so_until_it_is_accepted(cli, save, tmp_path):
    file, checked = save(GUESSED), tmp_path / "checked.conllu"

    def warnings(corpus):
        return json.loads(cli("check", f"corpus={corpus}", "format=json").out)["warnings"]

    assert "uncorrected" in cli("train", f"target={file}", f"out={tmp_path / 'run'}").err
    assert "uncorrected" in cli("evaluate", f"gold={file}", f"system={file}").err
    assert any("uncorrected" in warning["cause"] for warning in warnings(file))
    assert "1 of them as the parser" in cli("accept", f"input={file}", f"output={checked}").err
    assert checked.read_text(encoding="utf-8") == PARSED.to_conllu()
    assert not any("parser" in warning["cause"] for warning in warnings(checked))


@given(
    st.lists(st.floats(0, 1), min_size=3, max_size=3),
    st.lists(st.text("a|/ :é", min_size=1, max_size=4), min_size=3, max_size=3),
)
def test_marks_survive_another_pass_and_come_off_without_a_trace(chances, labels):
    parsed = replace(PARSED, deprels=tuple(f"x{label}" for label in labels), misc=("A=b", "_", "c"))
    guessed = marks.with_marks(WORDS, parsed, marks.RECORDED, chances)
    assert marks.is_guessed(guessed)
    assert marks.with_marks(guessed, guessed, (), [1, 1, 1]) == guessed
    assert marks.unmarked(guessed) == parsed
