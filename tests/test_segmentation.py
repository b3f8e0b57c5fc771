import gzip
import random
import re
import subprocess
import sys
import unicodedata
from dataclasses import replace
from io import StringIO
from itertools import count, islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from udparse.corpus.limits import require_within_limits
from udparse.corpus.reader import parse
from udparse.corpus.sentence import Sentence
from udparse.corpus.treebank import find
from udparse.errors import UserError
from udparse.segmentation import segmenter as module
from udparse.segmentation import token_ends, writing
from udparse.segmentation.examples import examples
from udparse.segmentation.segmenter import FILE, Segmenter

KINDS = "text", "lines", "tokens"
AWKWARD = [
    *" \n\t\r\v\x1c\x85\xa0\u2028\u2029\u3000\ufeff\u200b\u200d\u0301\x01.!?。\"'-_#|\\=(中กa",
    *["\r\n", "\n\n", "  ", "do", "Do", "can", "Nena", "3", "👩‍👩‍👧", "http://a.example/b", "\\n"],
]
texts = st.lists(st.sampled_from(AWKWARD) | st.characters(codec="utf-8", min_codepoint=1)).map(
    "".join
)


def written(line):
    """`+` is a token boundary with no space, `du=de/le` a multiword token, and `~` a space."""
    rows, ids = [], count(1)
    for token, glue in re.findall(r"([^ +]+)(\+?)", line):
        form, _, words = token.replace("~", " ").partition("=")
        cells = [(next(ids), word) for word in (words or form).split("/")]
        misc = "SpaceAfter=No" if glue else "_"
        if words:
            rows.append((f"{cells[0][0]}-{cells[-1][0]}", form, misc))
        rows += [(number, word, "_" if words else misc) for number, word in cells]
    (sentence,) = parse(StringIO("".join(f"{i}\t{w}\t" + "_\t" * 7 + f"{m}\n" for i, w, m in rows)))
    return sentence


def learned(*lines):
    return Segmenter.learn(list(map(written, lines)), seed=0)


def forms(segmenter, text, kind="text"):
    return " / ".join(" ".join(sentence.forms) for sentence in segmenter.split([text], kind))


def conllu(sentences):
    return "".join(sentence.to_conllu() for sentence in sentences)


def rebuilt(output):
    def unescaped(value):
        named = {"s": " ", "t": "\t", "r": "\r", "n": "\n", "p": "|", "\\": "\\"}
        return re.sub(r"\\(u....|.)", lambda m: named.get(m[1]) or chr(int(m[1][1:], 16)), value)

    text, covered = "", 0
    for line in output.split("\n"):
        if not line[:1].isdigit():
            covered = 0
            continue
        ids, form, *_, misc = line.split("\t")
        if (last := int(ids.split("-")[-1])) > covered:
            covered, misc = last, dict(part.partition("=")[::2] for part in misc.split("|"))
            after = misc.get("SpacesAfter", "" if "SpaceAfter" in misc else " ")
            form = unescaped(misc["SpacesInToken"]) if "SpacesInToken" in misc else form
            text += unescaped(misc.get("SpacesBefore", "")) + form + unescaped(after)
    return text


def validate(path):
    command = [sys.executable, "-m", "udtools.cli", "--lang=ud", "--level=2", str(path)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert "PASSED" in done.stdout + done.stderr, done.stdout + done.stderr


@pytest.fixture(scope="module")
def galician():
    return Segmenter.learn(find("sample_target").train.sentences, seed=0)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It rained. We left, wet!", "It rained . / We left , wet !"),
        ("Dr. J. Li paid 3.50 at 9:30.", "Dr. J. Li paid 3.50 at 9:30 ."),
        ('"Go." He went... (Why?) No.', '" Go . " / He went ... / ( Why ? ) / No .'),
        ('"Why?" she asked.', '" Why ? " she asked .'),
        ("« Va. » Il part.", "« Va . » / Il part ."),
        ("A well-known\nline,\r\nWrapped.", "A well-known line , Wrapped ."),
        ("A title\r\n \r\nIts text", "A title / Its text"),
        ("See (https://a.example/b?c=1), or me@a.example.", None),
        ("Hi👩‍👩‍👧👍🏽🇲🇹🇱🇹", "Hi 👩‍👩‍👧 👍🏽 🇲🇹 🇱🇹"),
        ("Cafe\u0301s, می‌رود", "Cafe\u0301s , می‌رود"),
        ("# a _ b_c\tdone\xa0!", "# a _ b_c done !"),
        ("他来。「好。」她走。", "他 来 。 / 「 好 。 」 / 她 走 。"),
        ("ไป\u200bมา ok\u200bgo", "ไป\u200b มา ok\u200b go"),
        ("वह आया। हम गए।", "वह आया । / हम गए ।"),
    ],
)
def test_general_rules(text, expected):
    expected = expected or "See ( https://a.example/b?c=1 ) , or me@a.example ."
    assert forms(Segmenter(), text) == expected


def test_lines_and_tokens_keep_what_is_given(galician):
    text = "Vai. O can do pai,\n\nnon 10\xa0000\n"
    assert forms(galician, text, "lines") == "Vai . O can de o pai , / non 10 000"
    assert forms(galician, text, "tokens") == "Vai. O can do pai, / non 10\xa0000"


def test_comments():
    sentences = list(Segmenter().split(["One\n", "line. Two.\n", "\n", "Three"]))
    name = re.fullmatch("([0-9a-f]{10})-1", sentences[0].metadata["sent_id"])[1]
    assert [sentence.comments for sentence in sentences] == [
        ("# newpar", f"# sent_id = {name}-1", "# text = One line."),
        (f"# sent_id = {name}-2", "# text = Two."),
        ("# newpar", f"# sent_id = {name}-3", "# text = Three"),
    ]


@given(texts, st.sampled_from(KINDS))
def test_the_text_can_be_rebuilt(galician, text, kind):
    sentences = list(galician.split([text], kind))
    output = conllu(sentences)
    assert rebuilt(output) == (text if text.replace("\ufeff", "").strip() else "")
    assert list(parse(StringIO(output))) == sentences


@pytest.mark.parametrize("kind", KINDS)
def test_pieces_and_blocks_lose_nothing(galician, monkeypatch, kind):
    monkeypatch.setattr(module, "BLOCK", 200)
    text = "".join(random.Random(0).choices(AWKWARD, k=4000))
    output = conllu(galician.split([text], kind))
    assert rebuilt(output) == text
    assert conllu(galician.split(iter(text), kind)) == output


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("piece", ["do can ", "a" * 999, "a-" * 50, "中", "." * 99, "\u0301" * 999])
def test_an_endless_line_streams_within_the_limits(galician, monkeypatch, piece, kind):
    monkeypatch.setattr(module, "BLOCK", 2000)
    monkeypatch.setattr(writing, "PASSAGE", 2000)
    monkeypatch.setattr(token_ends, "MOST_CHARACTERS", 20)
    if kind == "text" or " " in piece:
        require_within_limits(next(galician.split(iter(lambda: piece, None), kind)))
    text = piece * (110_000 // len(piece) if len(piece) > 100 else 3000 // len(piece))
    sentences = list(galician.split([text], kind))
    for sentence in sentences:
        require_within_limits(sentence)
    assert rebuilt(conllu(sentences)) == text


def test_conventions_are_learned():
    segmenter = learned(
        "Il-+kelb ra l-+qattus+;",
        "Jien rajt il-+baħar u l-+art+;",
        "Is-+Sur. Borg ġie mill-+belt+;",
        "Hu kellem lis-+Sur. Vella+.",
    )
    text = "Is-Sur. Attard fetaħ il-bieb; Hi ġiet."
    assert forms(segmenter, text) == "Is- Sur. Attard fetaħ il- bieb ; / Hi ġiet ."


def test_known_multiword_tokens_in_any_case_and_by_context():
    lines = ["Il va au=à/le port+.", "Le prix des=de/les vins+.", "Il a des amis+."]
    segmenter = learned(*lines * 3)
    text = "Au prix des lits. Elle a des lits. AU port."
    assert forms(segmenter, text) == "À le prix de les lits . / Elle a des lits . / À LE port ."
    assert next(segmenter.split([text])).multiwords == [(1, 2, "Au"), (4, 5, "des")]


def test_affixes_split_unknown_tokens_only_where_they_are_reliable():
    stems = "ev", "göl", "gül", "yer", "el", "köy"
    lines = [f"Bu {stem}dir={stem}/dir+." for stem in stems]
    segmenter = learned(*lines, "Bu evse=ev/se kese hisse lise neyse kimse+.")
    assert forms(segmenter, "Bu Şehirdir. Bu elbise.") == "Bu Şehir dir . / Bu elbise ."
    decomposed = unicodedata.normalize("NFD", "Bu Göldir")
    assert forms(segmenter, decomposed) == decomposed.replace("dir", " dir")


def test_tokens_that_end_inside_a_run_of_letters_and_tokens_with_spaces():
    segmenter = learned(*["We do+n't owe 10~000 pounds+.", "They did+n't pay 25~000+."] * 2)
    (sentence,) = segmenter.split(["I don’t have 40 000 cats."])
    assert sentence.forms == ("I", "do", "n’t", "have", "40 000", "cats", ".")
    assert not sentence.multiwords


@pytest.mark.parametrize("spacing", ["stated", "absent", "tokens as text", "wrong text"])
def test_targets_that_do_not_say_how_text_is_spaced(spacing):
    lines = ["我们+喜欢+音乐+。+", "他们+学习+历史+。+", "L'+ami de Mme. Roy dort+, ici+."] * 3
    sentences = [written(line if spacing == "stated" else line.replace("+", " ")) for line in lines]
    if "text" in spacing:
        said = ["Other words." if "wrong" in spacing else " ".join(s.forms) for s in sentences]
        sentences = [
            replace(s, comments=(f"# text = {t}",)) for s, t in zip(sentences, said, strict=True)
        ]
    segmenter = Segmenter.learn(sentences, seed=0)
    assert forms(segmenter, "他们喜欢历史。我们学习。") == "他们 喜欢 历史 。 / 我们 学习 。"
    assert forms(segmenter, "L'eau de Mme. Li, là. Oui.") == "L' eau de Mme. Li , là . / Oui ."


def test_the_spacing_that_a_typo_should_have_had_is_not_learned():
    sentence = written("Hi , you+.")
    remarked = replace(sentence, misc=("CorrectSpaceAfter=No", *sentence.misc[1:]))
    assert examples([remarked]).atoms.text() == "Hi , you. "


def test_segmenters_can_be_compared_on_sentences_with_no_text():
    lines = ["Il va au=à/le port+."] * 3
    sentences = list(map(written, lines))
    assert learned(*lines).words_found(sentences) == 18
    assert Segmenter().words_found(sentences) == 12


@given(st.lists(st.lists(texts, min_size=1, max_size=4), max_size=3))
def test_any_forms_can_be_learned_from(sentences):
    segmenter = Segmenter.learn([Sentence.of(words) for words in sentences], seed=0)
    text = " ".join(["a", *(word for words in sentences for word in words)])
    assert rebuilt(conllu(segmenter.split([text]))) == text


def test_saving(galician, tmp_path):
    galician.save(tmp_path)
    assert Segmenter.load(tmp_path) == galician != Segmenter()
    assert Segmenter.learn(find("sample_target").train.sentences, seed=0) == galician
    saved = (tmp_path / FILE).read_text(encoding="utf-8")
    for damaged, message in [
        (saved[:99], "damaged"),
        ("[]", "damaged"),
        (saved.replace('"token_ends":{"', '"token_ends":{"-'), "damaged"),
        (saved.replace('"format_version":2', '"format_version":9'), "Upgrade"),
    ]:
        (tmp_path / FILE).write_text(damaged, encoding="utf-8")
        with pytest.raises(UserError, match=message):
            Segmenter.load(tmp_path)


@pytest.mark.parametrize(("code", "least"), [("mt_mudt", 0.85), ("fr_partut", 0.65)])
def test_25_real_sentences_are_enough(ud, code, least):
    treebank = find(code)
    segmenter = Segmenter.learn(list(islice(treebank.train, 25)), seed=0)
    gold = treebank.dev.sentences
    found = segmenter.split((f"{sentence.metadata['text']}\n" for sentence in gold), "lines")
    assert sum(a.forms == b.forms for a, b in zip(gold, found, strict=True)) / len(gold) > least


def test_predict_on_a_folder_of_texts_is_valid(cli, trained, tmp_path):
    awkward = unicodedata.normalize("NFC", "".join(random.Random(1).choices(AWKWARD, k=600)))
    story = "\n O can come.\r\n\r\n# A nena le"
    (tmp_path / "part 2.TXT").write_bytes(f"\ufeff{story}".encode())
    (tmp_path / "part 3.txt").touch()
    (tmp_path / "part 10.txt.gz").write_bytes(gzip.compress(f"A {awkward}".encode()))
    output = tmp_path / "out" / "parsed.conllu"
    assert cli("predict", f"model={trained}", f"input={tmp_path}", f"output={output}").status == 0
    parsed = output.read_bytes().decode()
    assert rebuilt(parsed) == f"{story}\nA {awkward}"
    assert re.findall("# newdoc id = (.*)", parsed) == ["part_2.TXT", "part_10.txt.gz"]
    validate(output)


def test_the_kind_of_input_comes_from_the_key_or_the_name(cli, trained, tmp_path):
    def predict(name, text, *keys):
        (tmp_path / name).write_bytes(text)
        return cli("predict", f"model={trained}", f"input={tmp_path / name}", *keys)

    story = b"O can come. A nena le.\n"
    assert predict("a.txt", story).out.count("# text") == 2
    assert predict("a.txt", story, "input_format=lines").out.count("# text") == 1
    assert "\tcome.\t" in predict("a.md", story, "input_format=tokens").out
    assert "input_format=text" in predict("a.md", story).err
    table = Sentence.of(["can"]).to_conllu().encode()
    assert "input_format=conllu" in predict("a.txt", table).err
    assert "# text" not in predict("a.txt", table, "input_format=conllu").out
    assert "a.txt:2: the file is not UTF-8" in predict("a.txt", b"O can\n\xe9 bo").err
    assert "a.txt:2: a NUL character" in predict("a.txt", b"O can\ncome\0").err
    assert "is empty" in predict("a.txt", b" \n").err
    (tagged, _) = parse(StringIO(predict("a.txt", story, "columns=upos").out))
    assert tagged.has_tags and not tagged.has_tree


def test_suggest_takes_raw_text(cli, trained, tmp_path):
    (file := tmp_path / "a.txt").write_text("O lobo ouvea.\n\nA lúa sae. Vai frío.", "utf-8")
    output = cli("suggest", f"model={trained}", f"input={file}").out
    assert [sentence.has_tree for sentence in parse(StringIO(output))] == [True] * 3
    assert "newpar" not in output
