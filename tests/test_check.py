import json
import shlex
import unicodedata
from dataclasses import replace

import pytest

from udparse.corpus.checks import require_sound
from udparse.corpus.corpus import Corpus
from udparse.corpus.identity import sentence_key
from udparse.corpus.sentence import NO_HEAD, Sentence
from udparse.corpus.treebank import find
from udparse.errors import UserError

GOOD = Sentence.of(
    ["Cats", "chase", "mice"], ["NOUN", "VERB", "NOUN"], [2, 0, 2], ["nsubj", "root", "obj"]
)
TYPOS = replace(GOOD, upos=("NUON", "VERB", "NOUN"), deprels=("nsbuj:pass", "root", "obj"))
CYCLE = replace(GOOD, heads=(3, 0, 1))
OTHER_SCHEME = Sentence.of(
    "abcd", ["NN", "VB", "ADJA", "DT"], [2, 0, 2, 2], ["sb", "top", "oa", "dobj"]
)


@pytest.fixture
def save(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(*sentences, name="a.conllu"):
        texts = [s if isinstance(s, str) else s.to_conllu() for s in sentences]
        text = "".join(f"# sent_id = s{number}\n{text}" for number, text in enumerate(texts, 1))
        (tmp_path / name).write_text(text, encoding="utf-8")
        return name

    return write


@pytest.fixture
def check(cli):
    def run(corpus, *options):
        done = cli("check", f"corpus={corpus}", "format=json", *options)
        report = json.loads(done.out)
        assert done.status == (not report["sound"]) == bool(report["problems"])
        return report

    return run


def assert_found(rows, *wanted):
    assert [(row["line"], row["sentence_id"]) for row in rows] == [w[:2] for w in wanted]
    for row, (*_, cause) in zip(rows, wanted, strict=True):
        assert cause in row["cause"]


def test_every_problem_is_listed_in_one_pass(save, check, cli):
    text = GOOD.to_conllu()
    file = save(
        text.replace("Cats\t_", "Cats"),
        text.replace("3\tmice", "4\tmice"),
        replace(GOOD, heads=(9, 0, 2)),
        CYCLE,
        replace(GOOD, heads=(0, 0, 2), deprels=("root", "root", "obj")),
        TYPOS,
        GOOD,
    )
    report = check(file)
    assert_found(
        report["problems"],
        (2, "s1", "9 columns"),
        (9, "s2", "id is '4'"),
        (12, "s3", "out of range"),
        (17, "s4", "cycle"),
        (23, "s5", "several roots"),
    )
    assert_found(report["warnings"], (27, "s6", "mean NOUN?"), (27, "s6", "mean nsubj:pass?"))
    table = cli("check", f"corpus={file}")
    assert table.status == 1
    assert "a.conllu:17 (sentence s4): the heads of words 1, 3 form a cycle." in table.out
    assert table.out.endswith("broken: 5 problems, 2 warnings.\n")


def test_one_fault_in_a_sentence_hides_no_other(save, check):
    text = replace(TYPOS, heads=(4, 7, 1)).to_conllu().replace("3\tmice", "4\tmice")
    report = check(save(text))
    assert_found(report["problems"], (3, "s1", "range"), (4, "s1", "id is"), (2, "s1", "cycle"))
    assert len(report["warnings"]) == 2


def test_blanks_are_counted_and_are_no_problem(save, check):
    report = check(save(GOOD, Sentence.of("ab", ["X", "_"], [NO_HEAD, 0])))
    assert report["problems"] == report["warnings"] == []
    assert list(report["counts"][0].values()) == ["a", "train", 2, 5, 3, 1, 1, 2]


def test_labels_give_warnings_and_leave_the_status_alone(save, check):
    report = check(save(*[TYPOS] * 12, replace(GOOD, deprels=("root", "root", "zzz"))))
    assert report["sound"]
    assert_found(
        report["warnings"],
        (2, "s1", "11 more places"),
        (2, "s1", "11 more places"),
        (64, "s13", "unknown relation 'zzz'."),
        (62, "s13", "the head is 2 and the relation 'root'"),
    )
    assert [(row["label"], row["places"]) for row in report["rare"]] == [("zzz", ["a.conllu:64"])]


def test_a_misspelt_feature_is_named_once_and_a_languages_own_is_not(save, check):
    own = replace(GOOD, feats=("NumForm=Word|Number[psor]=Sing", "tense=past", "NounType=Class"))
    slips = replace(GOOD, feats=("_", "Mood=Ind|Numbr=Sing", "Caes=Acc|Numbr=Plur"))
    assert_found(
        check(save(own, slips, slips))["warnings"],
        (8, "s2", "'Numbr'. Did you mean Number?"),
        (9, "s2", "'Caes'. Did you mean Case?"),
    )


def test_another_scheme_is_named_once(save, check, cli):
    file = save(*[OTHER_SCHEME] * 5)
    report = check(file)
    assert report["problems"] == report["warnings"] == []
    assert report["other_schemes"][1]["labels"] == ["dobj", "oa", "sb", "top"]
    assert "another scheme" in cli("check", f"corpus={file}").out


@pytest.mark.parametrize(
    ("sentences", "cause"), [([], "empty"), ([replace(GOOD, forms=("_",) * 3)], "no word forms")]
)
def test_a_corpus_with_nothing_to_learn_from(save, check, sentences, cause):
    file = save(*sentences)
    assert_found(check(file)["problems"], (None, None, cause))
    with pytest.raises(UserError, match=cause):
        require_sound(find(file).corpus)


def test_sentences_shared_between_splits_and_treebanks(save, check, cli):
    shouted = replace(GOOD, forms=("CATS", "CHASE", "MICE"))
    train, test = save(GOOD, GOOD, OTHER_SCHEME), save(Sentence.of("x"), shouted, name="b.conllu")
    (shared,) = check(train, f"test={test}")["shared"]
    assert list(shared.values()) == ["a train", "a test", 1, [["a.conllu:2", "b.conllu:5"]]]
    assert "a.conllu:2, b.conllu:5" in cli("check", f"corpus=[{train},{test}]").out


def test_standard_input(process):
    done = process("check", "corpus=-", input=CYCLE.to_conllu())
    assert (done.status, done.err) == (1, "")
    assert "standard input:1: the heads" in done.out


def test_the_bundled_sample_is_clean(check):
    report = check("[sample_target,sample_related,sample_unrelated]")
    assert report["problems"] == report["warnings"] == []


def test_real_treebanks_raise_no_false_alarm(ud, udt, check):
    report = check(f"[hsb_ufal,kk_ktb,ta_ttb,{udt}/ko,{udt}/it]")
    # Some of UD's rules are newer than these trees. test_rules.py holds those to the validator.
    others = [row for row in report["warnings"] if not row["cause"].startswith("in UD, ")]
    assert report["problems"] == others == []


@pytest.mark.parametrize("files", [["it's mine.conllu"], ["a b.conllu", "c,d.conllu"]])
def test_training_is_refused_with_ten_problems_and_a_command_for_the_rest(save, cli, files):
    for file in files:
        save(*[CYCLE] * 12, name=file)
    with pytest.raises(UserError) as refusal:
        require_sound(find("*.conllu").corpus)
    assert str(refusal.value).count("cycle") == 10
    command = shlex.split(str(refusal.value).partition("udparse ")[2])
    assert cli(*command).out.count("cycle") == 12 * len(files)


def test_a_sound_corpus_is_left_loaded(save, tmp_path):
    corpus = find(save(GOOD)).corpus
    require_sound(corpus)
    (tmp_path / "a.conllu").unlink()
    assert [sentence.forms for sentence in corpus] == [GOOD.forms]


def test_typos_get_one_note_and_other_schemes_none(caplog):
    require_sound(Corpus.of("other", [OTHER_SCHEME]))
    require_sound(Corpus.of("mine", [GOOD, TYPOS, TYPOS]))
    (note,) = caplog.messages
    assert "'NUON' (NOUN?), 'nsbuj:pass' (nsubj:pass?)" in note


def key(text, **columns):
    return sentence_key(replace(Sentence.of(text.split()), **columns))


def test_the_same_text_has_the_same_key():
    assert key("Él can't go .") == key(unicodedata.normalize("NFD", "él ca n’t GO"))
    assert key("Vén do mar") == key("Vén de o mar", inserts=((1, "2-3\tdo" + "\t_" * 8),))
    assert key("_ _", heads=(0, 1)) == key("_ _", heads=(0, 1))


def test_other_texts_have_other_keys():
    keys = [key(text) for text in ("má", "mà", "कि", "का", "?", "!", "1", "2")]
    keys += [key("_ _", heads=(0, 1)), key("_ _", heads=(2, 0))]
    assert len(set(keys)) == len(keys)


def test_a_repeated_id_and_misaligned_tiers_are_warnings(save, check, tmp_path):
    file = tmp_path / save(GOOD, replace(GOOD, comments=("# misaligned = 3 words, 2 glosses",)))
    file.write_text(file.read_text("utf-8").replace("s2", "s1"), "utf-8")
    wanted = (8, "s1", "a.conllu:2 has this sent_id too"), (8, "s1", "3 words, 2 glosses")
    assert_found(check(file)["warnings"], *wanted)


def test_a_breach_of_uds_rules_is_a_warning_in_ud_alone(save, check):
    two_subjects = replace(GOOD, deprels=("nsubj", "root", "nsubj"))
    report = check(save(GOOD, two_subjects))
    assert report["sound"]
    assert [(w["sentence_id"], w["cause"][:6]) for w in report["warnings"]] == [("s2", "in UD,")]
    assert not check(save(two_subjects, OTHER_SCHEME, OTHER_SCHEME))["warnings"]
