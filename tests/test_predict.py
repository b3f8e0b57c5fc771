import gzip
import json
import re
import shutil
import subprocess
import sys
import unicodedata
from pathlib import Path

import conllu
import pytest

import udparse
from udparse.corpus.seen import make_filter
from udparse.corpus.treebank import find
from udparse.segmentation.segmenter import Segmenter

TEST = find("sample_target").test.files[0]
ODD = """# newdoc
#
# text = Vai do mar
1\tVai\tir\tX\tv\tMood=Ind\t0\troot\t0:root\tfree text, here
2-3\tdo\t_\t_\t_\t_\t_\t_\t_\t_
2\tde\tde\t_\t_\t_\t_\t_\t_\t_
3\to\to\t_\t_\t_\t_\t_\t_\t_
3.1\tgran\tgran\tADJ\t_\t_\t_\t_\t4:amod\t_
4\t# m\u2028r\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No

"""


def unpredicted(text):
    rows = [line.split("\t") for line in text.split("\n")]
    return [row[:3] + row[4:6] + row[8:] if row[0].isdigit() else row for row in rows]


def predicted(text):
    return [(r[3], r[6], r[7]) for line in text.split("\n") if (r := line.split("\t"))[0].isdigit()]


@pytest.fixture
def predict(cli, trained, tmp_path):
    def run(content, *options, name="input.conllu"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return cli("predict", f"model={trained}", f"input={tmp_path / name}", "threads=1", *options)

    return run


def test_only_the_predicted_columns_change(predict):
    out = predict(ODD).out
    basic = re.sub(r"3\.1\t.*\n", "", ODD).replace("0:root", "_")
    assert unpredicted(out) == unpredicted(basic)
    assert all("_" not in word for word in predicted(out))


def test_files_as_people_save_them_give_the_same_parse(predict):
    text = TEST.read_text(encoding="utf-8")
    clean = predict(text).out
    assert predict("\ufeff" + text.replace("\n", "\r\n").rstrip()).out == clean
    assert predict(gzip.compress(text.encode()), name="input.conllu.gz").out == clean
    decomposed = unicodedata.normalize("NFD", text)
    assert predicted(out := predict(decomposed).out) == predicted(clean)
    assert unpredicted(out) == unpredicted(decomposed) != unpredicted(text)


def test_it_streams_through_pipes_without_the_training_libraries(trained, predict):
    script = (
        "import sys; from udparse.cli.main import main; main(sys.argv[1:]);"
        "assert not {'pytorch_lightning', 'torchmetrics', 'wandb'} & set(sys.modules)"
    )
    command = [sys.executable, "-c", script, "predict", f"model={trained / 'model'}", "threads=2"]
    done = subprocess.run(command, input=TEST.read_bytes(), capture_output=True, check=True)
    assert done.stdout.decode() == predict(TEST.read_bytes()).out
    assert not done.stderr


def validates(path, language):
    validator = Path(sys.executable).with_name("udvalidate")
    return not subprocess.run(
        [validator, "--lang", language, "--level", "2", "-q", path]
    ).returncode


def test_predictions_pass_the_official_validator(predict, tmp_path):
    predict(TEST.read_bytes(), "confidence=true", f"output={tmp_path / 'out.conllu'}")
    assert validates(tmp_path / "out.conllu", "gl")


def test_predictions_on_a_real_treebank_pass_the_official_validator(predict, tmp_path, ud):
    real = find("fr_partut").test.files[0]
    predict(real.read_bytes(), f"output={tmp_path / 'out.conllu'}")
    assert validates(real, "fr")
    assert validates(tmp_path / "out.conllu", "fr")


def test_confidence_is_written_once_and_marks_the_doubtful(predict):
    once = predict(find("sample_unrelated").train.files[0].read_bytes(), "confidence=true").out
    assert predict(once, "confidence=true").out == once
    assert "# highlight tokens = " in once
    for sentence in conllu.parse(once):
        words = [word for word in sentence if isinstance(word["id"], int)]
        doubtful = [str(w["id"]) for w in words if float(w["misc"]["Confidence"]) < 0.5]
        assert sentence.metadata.get("highlight tokens", "").split() == doubtful


def test_what_is_kept_is_certain(predict):
    out = predict(ODD, "keep=true", "confidence=true").out
    assert "1\tVai\tir\tX\tv\tMood=Ind\t0\troot\t0:root\tfree text, here|Confidence=1.00" in out


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", [], "empty"),
        (ODD + "1\tshort\n", [], "input.conllu:11"),
        (ODD, ["output={tmp}/input.conllu"], "overwrite the input"),
        (ODD, ["output=/dev/full"], "No space left"),
        (ODD, ["device=cuda:99"], "no device"),
        (
            "".join(f"{n}\tw" + "\t_" * 8 + "\n" for n in range(1, 2002)),
            [],
            "input.conllu:1: 2,001",
        ),
    ],
    ids=["empty", "broken", "own input", "full disk", "device", "too long"],
)
def test_a_failure_names_its_cause_and_leaves_no_output(
    predict, tmp_path, content, options, message
):
    output = f"output={tmp_path / 'out.conllu'}"
    outcome = predict(content, output, *(option.format(tmp=tmp_path) for option in options))
    assert outcome.status
    assert message in outcome.err
    assert [path.name for path in tmp_path.iterdir()] == ["input.conllu"]
    assert (tmp_path / "input.conllu").read_bytes() == content.encode()


@pytest.mark.parametrize(
    ("file", "spoil", "message"),
    [
        ("weights.safetensors", lambda data: data[:-100], "cut short"),
        ("model.json", lambda data: data[:-100], "cut short"),
        ("model.json", lambda data: json.dumps({"format_version": 99}).encode(), "Upgrade"),
    ],
)
def test_a_spoilt_model_is_named(trained, tmp_path, file, spoil, message):
    model = shutil.copytree(trained / "model", tmp_path / "model")
    (model / file).write_bytes(spoil((model / file).read_bytes()))
    with pytest.raises(udparse.UserError, match=message):
        udparse.load(model)


def test_python_gets_the_commands_parse_as_token_lists(trained, predict):
    parser, text = udparse.load(trained), TEST.read_text(encoding="utf-8")
    given = conllu.parse(text)
    parsed = parser.parse(given)
    assert "".join(sentence.serialize() for sentence in parsed) == predict(text).out
    assert given == conllu.parse(text)

    (sentence,) = parser.parse([["O", "can", "dorme", "."]])
    assert isinstance(sentence, conllu.TokenList)
    assert (sentence[0].form, sentence[0].upos, sentence[0].head) == ("O", "DET", 2)
    assert sentence[0]["deprel"] == "det"
    assert re.search("udparse-tree.*dorme", sentence._repr_html_(), re.DOTALL)
    assert parser.parse([]) == []


@pytest.mark.parametrize("wrong", [7, ["O", "can"], [[]], [["a\tb"]], [[1]]])
def test_python_explains_what_it_takes(trained, wrong):
    with pytest.raises(udparse.UserError, match=r"(?i)sentence"):
        udparse.load(trained).parse(wrong)


def test_a_parse_saved_among_the_stories_does_not_hide_them(cli, trained, tmp_path):
    def parse(*keys):
        return cli("predict", f"model={trained}", f"input={tmp_path}", "threads=1", *keys)

    (tmp_path / "one.txt").write_text("O can dorme.\n", encoding="utf-8")
    assert parse(f"output={tmp_path / 'parsed.conllu'}").status == 0
    (tmp_path / "two.txt").write_text("A nena le.\n", encoding="utf-8")
    assert re.findall("# text = (.*)", parse().out) == ["O can dorme.", "A nena le."]
    shutil.copy(TEST, tmp_path / "mine.conllu")
    assert "input_format=text or input_format=conllu" in parse().err
    assert parse("input_format=TEXT").out.count("# text") == 2
    (tmp_path / "one.txt").rename(tmp_path / "LICENSE.txt")
    (tmp_path / "two.txt").rename(tmp_path / "gl-ud-test.txt")
    assert parse().out == parse("input_format=conllu").out != ""


def test_two_parsed_texts_can_be_joined(predict, tmp_path):
    parses = [predict(f"O can dorme. {end}\n", name="a.txt").out for end in ("Vai.", "A nena le.")]
    (tmp_path / "joined.conllu").write_text("".join(parses), encoding="utf-8")
    assert validates(tmp_path / "joined.conllu", "gl")


def test_the_old_enhanced_graph_goes_with_the_old_tree(predict):
    assert "0:root" not in predict(ODD).out and "3.1\t" not in predict(ODD).out
    assert "0:root" in predict(ODD, "keep=true").out
    blanked = ODD.replace("\t0\troot\t", "\t_\t_\t")
    assert "0:root" not in predict(blanked, "keep=true").out


def test_contractions_in_given_tokens_are_expanded_on_request(predict, trained, tmp_path):
    model = shutil.copytree(trained / "model", tmp_path / "model")
    Segmenter.learn(find("sample_target").train.sentences, seed=0).save(model)
    keys = "Vai do mar .\n", "input_format=tokens", f"model={model}"
    assert "2-3\tdo\t" not in predict(*keys).out
    assert "2-3\tdo\t" in predict(*keys, "expand=true").out


def test_a_base_model_says_what_to_expect(predict, trained, tmp_path):
    description = shutil.copytree(trained / "model", tmp_path / "base") / "model.json"
    stored = json.loads(description.read_bytes())
    stored["provenance"] |= {"languages": [], "filter": make_filter(find(str(TEST)).corpus)}
    description.write_text(json.dumps(stored), encoding="utf-8")
    base = f"model={description.parent}"
    assert "flatters any score" in predict(TEST.read_bytes(), base).err
    assert "Correct a few sentences" in predict(ODD, base).err
    assert not predict(TEST.read_bytes()).err
