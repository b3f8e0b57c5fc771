import csv
import io
import os
import random
import re
import unicodedata
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest
from projects import eaf, flextext, items, phrase, word

from udparse.corpus import formats, reader
from udparse.corpus.corpus import Corpus
from udparse.corpus.treebank import find
from udparse.errors import UserError
from udparse.interlinear import opening

# The same two sentences of a made-up language, as many projects would save them.
TEXTS = ["Kurön mitapa.", "Sa lomi"]
FORMS = ["Kurön", "mitapa", ".", "Sa", "lomi"]
MORPHS = ["kurö-n", "mi-tap-a", "", "sa", "lomi"]
GLOSSES = ["dog-ERG", "3SG-bark-PST", "", "he", "sleep"]
FREE = ["The dog barked.", "He is asleep."]
TOOLBOX = r"""\_sh v3.0  400  Text

\id A tale
\ref 1
\tx Kurön     mitapa.
\mb kurö -n   mi-  tap  -a
\ge dog  -ERG 3SG- bark -PST
\ps n    -sfx pfx- vi   -sfx
\ft The dog
barked.
\nt Said twice.

\ref 2
\tx Sa
\mb sa
\ge he

\tx lomi
\mb lomi
\ge sleep
\ft He is asleep.
"""
LEIPZIG = r"""\t Kurön mitapa.
\m kurö-n mi-tap-a
\g dog-ERG 3SG-bark-PST
\l The dog barked.

\t Sa lomi
\m sa lomi
\g he sleep
\l He is asleep.
"""
CLDF = r"""ID,Primary_Text,Analyzed_Word,Gloss,Translated_Text,Meta_Language_ID
1,Kurön mitapa.,kurö-n\tmi-tap-a,dog-ERG\t3SG-bark-PST,The dog barked.,eng
2,Sa lomi,sa\tlomi,he\tsleep,He is asleep.,eng
"""
SHEET = """My examples;;;

Sentence;Morphemes;Glosses;English
Kurön mitapa.;kurö-n mi-tap-a;dog-ERG 3SG-bark-PST;The dog barked.
;;;
Sa lomi;sa lomi;he sleep;"He is asleep."
"""
WORD_A_ROW = """ref\tword\tmorphs\tgloss\ttranslation
1\tKurön\tkurö-n\tdog-ERG\tThe dog barked.
1\tmitapa.\tmi-tap-a\t3SG-bark-PST\t
2\tSa\tsa\the\tHe is asleep.
2\tlomi\tlomi\tsleep\tHe is asleep.
"""
FLEX = flextext(
    phrase(
        word(
            items(txt="kurö", gls_en="dog", gls_fr="chien", msa_en="n"),
            items(txt="-n", gls_en="ERG", msa_en="n:Any"),
            txt="Kurön",
            txt_ipa="kuɾøn",
        ),
        word(
            items(txt="mi-", gls_en="3SG", msa_en="v:Any"),
            items(txt="tap", gls_en="bark", msa_en="vi"),
            items(txt="-a", gls_en="PST"),
            txt="mitapa",
        ),
        word(punct="."),
        attributes='guid="0f0e0d0c-0b0a-0908-0706-050403020100" speaker="Ana" '
        'begin-time-offset="20" end-time-offset="900"',
        gls_en=FREE[0],
        gls_fr="Le chien a aboyé.",
        note_en="Said\ntwice.",
    ),
    phrase(
        word(items(txt="sa", gls_en="he"), txt="Sa"),
        word(items(txt="lomi", gls_en="sleep"), txt="lomi"),
        segnum="2",
        gls_en=FREE[1],
    ),
)
SPOKEN = [(0, 900, TEXTS[0]), (1000, 1900, TEXTS[1])]
WORDS = [["Kurön", "mitapa."], ["Sa", "lomi"]]
CUT = [["kurö", "-n"], ["mi-", "tap", "-a"], ["sa"], ["lomi"]]
MEANT = ["dog", "-ERG", "3SG-", "bark", "-PST", "he", "sleep"]
GLOSS_LINES = ["dog-ERG 3SG-bark-PST", "he sleep"]


def nested(text, words, morphs, gloss, free, *more):
    tiers = (words, text, WORDS), (morphs, words, CUT), (gloss, morphs, MEANT), (free, text, FREE)
    return eaf((text, None, SPOKEN), *tiers, *more)


def timed(spans, values):
    return [(start, end, value) for (start, end, *_), value in zip(spans, values, strict=True)]


FILES = {
    "toolbox.txt": TOOLBOX,
    "bytes.db": TOOLBOX.replace("dog  -ERG", "dog   -ERG"),
    "leipzig.txt": LEIPZIG,
    "unnamed.txt": re.sub(r"\\([tmg])", r"\\x\1", LEIPZIG),
    "unnamed-morphs.txt": TOOLBOX.replace("\\mb", "\\a").replace("\\ft ", "\\ft\xa0"),
    "no-blank-lines.txt": LEIPZIG.replace("\n\n", "\n"),
    "examples.csv": CLDF,
    "sheet.csv": SHEET,
    "words.tsv": WORD_A_ROW,
    "tale.flextext": FLEX,
    "tale.xml": FLEX.replace("<phrase ", "<word ").replace("</phrase>", "</word>"),
    "usual.eaf": nested("tx@A", "wd@A", "mb@A", "ge@A", "ft@A"),
    "spelt.eaf": nested("A_Transcription", "A_Words", "A_Morphemes", "A_Gloss", "FreeTranslation"),
    "speaker.eaf": nested("Speaker 1", "spk1 words", "spk1 morphs", "spk1 gloss", "spk1 free"),
    "unnamed.eaf": nested("Ana", "eins", "zwei", "drei", "vier"),
    "from-flex.eaf": eaf(
        ("A_paragraph", None, [(0, 1900, "")]),
        ("A_phrase-segnum-en", "A_paragraph", timed(SPOKEN, "12")),
        ("A_phrase-gls-en", "A_phrase-segnum-en", FREE),
        ("A_word-txt-pos", "A_phrase-segnum-en", WORDS),
        ("A_morph-txt-pos", "A_word-txt-pos", CUT),
        ("A_morph-gls-id", "A_morph-txt-pos", MEANT),
    ),
    "no-word-tier.eaf": eaf(
        ("ref", None, timed(SPOKEN, ["tale.01", "tale.02"])),
        ("po", "ref", TEXTS),
        ("mb", "po", [CUT[0] + CUT[1], CUT[2] + CUT[3]]),
        ("ge", "mb", MEANT),
        ("ft", "po", FREE),
    ),
    "time-subdivision.eaf": eaf(
        ("tx", None, SPOKEN),
        ("words", "tx", timed([(0, "a"), ("a", 900), (1000, "b"), ("b", 1900)], sum(WORDS, []))),  # noqa: RUF017
        (
            "mb",
            "words",
            timed(
                [
                    (0, "c"),
                    ("c", "a"),
                    ("a", "d"),
                    ("d", "e"),
                    ("e", 900),
                    (1000, "b"),
                    ("b", 1900),
                ],
                [morph for morphs in CUT for morph in morphs],
            ),
        ),
        ("ge", "mb", MEANT),
        ("ft", "tx", FREE),
    ),
    "independent.eaf": eaf(
        ("English", None, [(20, 950, FREE[0]), (980, 1800, FREE[1])]),
        ("transcription", None, SPOKEN),
        ("morphemes", None, timed(SPOKEN, ["kurö-n mi-tap-a", "sa lomi"])),
        ("gloss", None, timed(SPOKEN, GLOSS_LINES)),
    ),
    "two-speakers.eaf": eaf(
        *(
            tier
            for who, index in (("B", 1), ("A", 0))
            for tier in [
                (f"tx@{who}", None, [SPOKEN[index]]),
                (f"mb@{who}", f"tx@{who}", [" ".join(MORPHS[3 * index : 3 * index + 2])]),
                (f"gl@{who}", f"tx@{who}", [GLOSS_LINES[index]]),
                (f"ft@{who}", f"tx@{who}", [FREE[index]]),
            ]
        )
    ),
}
UNTIDY = {
    "crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "padded": lambda text: text.replace("\n", " \n").rstrip() if text[0] == "\\" else text + "\n\n",
}


@pytest.fixture
def saved(tmp_path):
    def save(name, content, encoding="utf-8"):
        (tmp_path / name).write_bytes(content.encode(encoding))
        return tmp_path / name

    return save


@pytest.fixture
def read(saved):
    def run(name, content, **options):
        return list(formats.read(saved(name, content), options=options))

    return run


@pytest.fixture
def real():
    if not os.environ.get("FIELD_DATA"):
        pytest.skip("FIELD_DATA is not set")
    return Path(os.environ["FIELD_DATA"], "interlinear")


def layer(sentences, name):
    return [value for sentence in sentences for value in sentence.layer(name)]


def forms(sentences):
    return [form for sentence in sentences for form in sentence.forms]


def written(sentences):
    return "".join(sentence.to_conllu() for sentence in sentences)


@pytest.mark.parametrize("name", FILES)
def test_every_layout_gives_the_same_analysis_however_it_was_saved(read, name):
    sentences = read(name, FILES[name])
    assert forms(sentences) == FORMS
    assert [sentence.metadata["text"] for sentence in sentences] == TEXTS
    assert layer(sentences, "morphs") == MORPHS
    assert layer(sentences, "morph_gloss") == layer(sentences, "gloss") == GLOSSES
    assert [sentence.translations["en"] for sentence in sentences] == FREE
    assert list(reader.parse(io.StringIO(written(sentences)))) == sentences
    for change in UNTIDY.values():
        assert read(name, change(FILES[name])) == sentences


def test_flex_keeps_speakers_times_notes_and_other_writing_systems(read):
    first, second = read("a.flextext", FLEX)
    assert first.xpos == ("n", "vi", "_")
    assert first.layer("category") == ("n", "vi", "")
    assert first.layer("MGlsFr")[0] == "chien-_"
    assert first.layer("TxtIpa")[0] == "kuɾøn"
    wanted = {"speaker": "Ana", "start": "20", "end": "900", "note_en": "Said twice."}
    assert first.metadata.items() >= wanted.items()
    assert first.translations["fr"] == "Le chien a aboyé."
    assert first.metadata["sent_id"] == "0f0e0d0c-0b0a-0908-0706-050403020100"
    assert second.metadata["sent_id"] == "A_tale-2"


def test_elan_keeps_speakers_times_and_what_no_sentence_holds(read):
    gestures = "gesture", None, [(100, 300, "points"), (5000, 6000, "leaves")]
    first, second = read("a.eaf", nested("tx@Ana", "wd", "mb", "ge", "ft", gestures))
    wanted = {"speaker": "Ana", "start": "0", "end": "900", "gesture": "points"}
    assert first.metadata.items() >= (wanted | {"media": "tape.wav"}).items()
    assert second.metadata["untranscribed_gesture"] == "leaves"


def test_speakers_may_be_known_only_by_their_tiers_and_one_may_say_little(read):
    ana = ("Ana", None, [(0, 900, TEXTS[0]), (900, 999, "%ignore%")])
    bo = ("Bo", None, [(1000, 1900, TEXTS[1])])
    free = ("Ana-ft", "Ana", [FREE[0], ""]), ("Bo-ft", "Bo", ["Asleep."])
    found = [s.metadata for s in read("a.eaf", eaf(ana, bo, *free))]
    assert [(m["speaker"], m["text_en"]) for m in found] == [("Ana", FREE[0]), ("Bo", "Asleep.")]


def test_a_line_that_names_the_recording_holds_no_glosses(read):
    text = "\\tx a b c\n\\mb a b c\n\\ge I see it\n\\sound tape.wav 1.0 2.5\n"
    (sentence,) = read("a.txt", text)
    assert sentence.layer("gloss") == ("I", "see", "it")
    assert sentence.metadata["sound"] == "tape.wav 1.0 2.5"


@pytest.mark.parametrize(("last", "glosses"), [("sa", ("", "")), (".", ("dog-ERG", ""))])
def test_a_suffix_is_not_given_to_the_next_word_because_the_counts_agree(read, last, glosses):
    (sentence,) = read("a.txt", f"\\tx Kurön {last}\n\\mb kurö -n\n\\ge dog -ERG\n")
    assert sentence.layer("gloss") == glosses


def test_a_tier_of_glosses_is_known_by_its_content_whatever_its_name(read):
    glosses = [["dog", "-ERG"], ["3SG-", "bark", "-PST"], ["he"], ["sleep"]]
    words = [MORPHS[:2], MORPHS[3:]]
    sentences = read("a.eaf", eaf(("tx", None, SPOKEN), ("wd", "tx", words), ("mb", "wd", glosses)))
    assert layer(sentences, "morph_gloss") == [gloss for gloss in GLOSSES if gloss]
    assert layer(sentences, "morphs") == [*words[0], *words[1]]


def test_words_that_end_in_tone_numbers_are_no_ids(read):
    tiers = ("one", None, [(0, 9, "tale.01")]), ("tx", "one", [["ma55", "lu21"]])
    (sentence,) = read("a.eaf", eaf(*tiers))
    assert (sentence.metadata["sent_id"], sentence.forms) == ("tale.01", ("ma55", "lu21"))


def test_a_text_with_no_title_starts_a_document_with_no_id(read):
    first, second = read("a.txt", "\\id A\n\\ref 1\n\\tx ko\n\\id\n\\ref 2\n\\tx sa\n")
    assert (first.comments[0], second.comments[0]) == ("# newdoc id = A", "# newdoc")


def test_a_word_with_a_space_is_no_multiword_token(read):
    joined = word(items(txt="ko sa"), items(txt="-n"), txt="ko san")
    (sentence,) = read("a.flextext", flextext(phrase(joined)), unit="morph")
    assert (sentence.forms, sentence.layer("morphs")) == (("ko san",), ("ko sa-n",))


def test_morphs_as_the_unit_are_the_words_of_a_multiword_token(read):
    for name in "toolbox.txt", "leipzig.txt", "tale.flextext":
        first = read(name, FILES[name], unit="morph")[0]
        assert first.forms == ("kurö", "-n", "mi-", "tap", "-a", ".")
        glosses = [gloss.strip("-") for gloss in first.layer("gloss")]
        assert glosses == ["dog", "ERG", "3SG", "bark", "PST", ""]
        assert first.text == TEXTS[0]


@pytest.mark.parametrize("width", [len, lambda text: len(text.encode())])
@pytest.mark.parametrize("seed", range(10))
def test_columns_align_compounds_and_glosses_of_several_words(read, seed, width):
    rng = random.Random(seed)

    def made_up():
        return "".join(rng.choices("aöŋkж", k=rng.randint(1, 5)))

    def padded(cells, widths):
        return "".join(c + " " * (w - width(c)) for c, w in zip(cells, widths, strict=True))

    words = [[made_up() for _ in range(rng.randint(1, 3))] for _ in range(8)]
    glosses = [[rng.choice(["go", "at first", "PL"]) for _ in morphs] for morphs in words]
    lines = {"tx": "", "mb": "", "ge": ""}
    for morphs, meanings in zip(words, glosses, strict=True):
        widths = [max(map(width, pair)) + 1 for pair in zip(morphs, meanings, strict=True)]
        lines["tx"] += padded(["".join(morphs)], [sum(widths)])
        lines["mb"] += padded(morphs, widths)
        lines["ge"] += padded(meanings, widths)
    sentences = read("a.txt", "".join(f"\\{marker} {line}\n" for marker, line in lines.items()))
    assert layer(sentences, "morphs") == list(map("-".join, words))
    assert layer(sentences, "morph_gloss") == list(map("-".join, glosses))


@pytest.mark.parametrize(
    ("name", "right", "wrong", "line"),
    [
        ("leipzig.txt", "dog-ERG 3SG", "3SG", 3),
        ("leipzig.txt", "dog-ERG", "the dog-ERG", 3),
        ("leipzig.txt", "t Kurön", "t Ko Kurön", 2),
        ("toolbox.txt", "dog  -ERG 3SG-", "dog -ERG", 7),
        ("examples.csv", r"dog-ERG\t", "", 2),
    ],
)
def test_a_misaligned_line_costs_only_its_sentence(cli, saved, name, right, wrong, line):
    path = saved(name, FILES[name].replace(right, wrong))
    done = cli("convert", f"input={path}")
    first, second = reader.parse(io.StringIO(done.out))
    assert f"{path}:{line}: misaligned" in done.err
    assert "mitapa" in first.forms
    assert not any(first.layer("gloss"))
    assert "bark" in "".join(line for line in first.comments if "text_en" not in line)
    assert second.layer("gloss") == ("he", "sleep")


@pytest.mark.parametrize("name", ["leipzig.txt", "sheet.csv", "toolbox.txt"])
def test_ids_stay_when_a_sentence_is_taken_out_and_the_file_renamed(read, name):
    shorter = re.sub(
        r"(?s)(\\ref 1|\\t Kur|Kurön mitapa.;).*?(\n\n|;;;\n)", "", FILES[name], count=1
    )
    (alone,) = read("other" + name, shorter)
    assert alone.metadata["sent_id"] == read(name, FILES[name])[1].metadata["sent_id"]


def test_a_folder_of_texts_is_a_corpus_and_converts_with_distinct_ids(cli, saved, tmp_path):
    saved("a.csv", CLDF), saved("b.csv", CLDF), saved("languages.csv", "ID,Name\nxx,Kuro\n")
    saved("notes.txt", "The text, a translation, and more.\n")
    assert forms(find(str(tmp_path)).corpus) == FORMS * 2
    ids = re.findall("sent_id = (.*)", cli("convert", f"input={tmp_path}").out)
    assert ids == ["1", "2", "b-1", "b-2"]


@pytest.mark.parametrize("unit", ["word", "morph"])
def test_converted_files_pass_level_1_of_the_official_validator(read, saved, unit):
    from udtools.validator import Validator

    texts = [unicodedata.normalize("NFD", text) for text in FILES.values()]
    sentences = [s for n, text in zip(FILES, texts, strict=True) for s in read(n, text, unit=unit)]
    path = saved("all.conllu", written(sentences))
    assert Validator(lang="ud", level=1).validate_files([str(path)]).passed()


def test_a_corpus_reads_a_text_and_warns_of_it_once(saved, caplog):
    corpus = Corpus("a", [saved("a.txt", LEIPZIG.replace("dog-ERG ", ""))])
    assert list(corpus) == list(corpus)
    assert caplog.text.count("a.txt:3: misaligned") == 1


def test_convert_shows_what_it_took_and_keys_override_it(cli, saved):
    other = "gn@A", "mb@A", ["anjing", "-ERG", "3SG-", "salak", "-PST", "dia", "tidur"]
    path = saved("a.eaf", nested("tx@A", "wd@A", "mb@A", "ge@A", "ft@A", other))
    done = cli("convert", f"input={path}")
    assert "text=tx words=wd morphs=mb gloss=ge translation=ft" in done.err
    assert "Gloss=he|MSeg=sa|MGloss=he|MGn=dia" in done.out
    done = cli("convert", f"input={path}", "gloss=gn", "language=tpi")
    assert "Gloss=dia|MSeg=sa|MGloss=dia|MGe=he" in done.out
    assert "# text_tpi = He is asleep." in done.out
    assert "It has tx@A, wd@A" in cli("convert", f"input={path}", "gloss=gx").err


@pytest.mark.parametrize(
    ("name", "content", "candidates", "key"),
    [
        ("a.eaf", eaf(("Ana", None, SPOKEN), ("Bo", None, SPOKEN)), "Ana, Bo", "text=Bo"),
        ("a.eaf", eaf(("tx1", None, SPOKEN), ("tx2", None, SPOKEN)), "tx1, tx2", "text=tx2"),
        (
            "a.eaf",
            nested("tx", "wd", "mb", "gl1", "ft", ("gl2", "mb", MEANT)),
            "gl1, gl2",
            "gloss=gl1",
        ),
        ("a.txt", "\\aa Sa lomi\n\\bb Kurön mitapa\n", "aa, bb", "text=aa"),
        ("a.csv", "Kuro,Tok Pisin\nSa lomi,Em i slip\n", "Kuro, Tok Pisin", "text=Kuro"),
    ],
    ids=lambda value: value[:8],
)
def test_an_ambiguous_file_lists_the_candidates(cli, saved, name, content, candidates, key):
    path = saved(name, content)
    assert f"The candidates are {candidates}. Name one" in cli("convert", f"input={path}").err
    assert "# text = Sa lomi" in cli("convert", f"input={path}", key).out


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize("name", ["toolbox.txt", "examples.csv"])
def test_a_legacy_encoding_is_named_and_never_guessed(cli, saved, name, encoding):
    path = saved(name, FILES[name], encoding)
    with pytest.raises(UserError, match=r":\d: the file is not UTF-8.*encoding="):
        list(Corpus("a", [path]))
    assert "Kurön" in cli("convert", f"input={path}", f"encoding={encoding}").out


def test_a_workbook_is_read_from_its_sheet_of_examples(tmp_path):
    from openpyxl import Workbook

    book = Workbook()
    book.active.append(["About this book"])
    sheet = book.create_sheet()
    for line in SHEET.replace('"', "").split("\n"):
        sheet.append(line.split(";"))
    book.save(tmp_path / "a.xlsx")
    assert layer(formats.read(tmp_path / "a.xlsx"), "gloss") == GLOSSES


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.eaf", '<!DOCTYPE a [<!ENTITY b "c">]><ANNOTATION_DOCUMENT/>', "declares XML entities"),
        ("a.flextext", FLEX[:-30], "a.flextext:5: broken XML"),
        ("a.flextext", "<html/>", "no <interlinear-text>"),
        ("a.eaf", FILES["usual.eaf"].replace('REF="wd@A', 'REF="x'), "x, the parent of tier mb@A"),
        ("a.txt", "\\lx kurö\n\\ps n\n\\ge dog\n", "is a lexicon"),
        ("a.csv", CLDF.replace("The dog", "Oh, the dog"), "a.csv:2: 7 cells under 6"),
        ("a.csv", CLDF.replace("The dog", '"The dog'), "a.csv:2: a quote is not closed"),
        ("a.eaf", "", "a.eaf is empty"),
        ("a.xlsx", "text", "not a whole Excel workbook"),
    ],
    ids=lambda value: value[:8],
)
def test_a_bad_file_gets_its_cause(read, name, content, message):
    with pytest.raises(UserError, match=message):
        read(name, content)


def test_a_file_over_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(opening, "MOST_BYTES", 100)
    with pytest.raises(UserError, match="over the limit of 100 bytes"):
        read("a.txt", TOOLBOX)


@pytest.mark.parametrize(
    "text",
    [
        "Words, translation, and more\nfollow.\n",
        "A path:\n\\t is a tab.\nSo it is.\n",
        "\\begin{a}",
    ],
)
def test_prose_is_not_taken_for_interlinear_text(saved, text):
    assert formats.format_of(saved("a.txt", text)) is None


def test_punctuation_stands_apart_but_letters_that_look_like_it_do_not(read):
    text = "«Ka'a», !xo (a)ip le: ta...\""
    (sentence,) = read("a.txt", f"\\tx {text}\n\\ge a b c d e\n")
    assert sentence.forms == ("«", "Ka'a", "»", ",", "!xo", "(a)ip", "le:", "ta", "...", '"')
    assert sentence.text == text


def test_predict_reads_toolbox_as_glossed_sentences_and_never_as_prose(cli, saved, trained):
    for keys in (), ("input_format=text",):
        done = cli("predict", f"model={trained}", f"input={saved('a.txt', TOOLBOX)}", *keys)
        sentences = list(reader.parse(io.StringIO(done.out)))
        assert layer(sentences, "gloss") == GLOSSES
        assert all(sentence.has_tree for sentence in sentences)


def test_a_parse_of_a_folder_of_texts_has_distinct_ids(cli, saved, trained, tmp_path):
    saved("a.csv", CLDF), saved("b.csv", CLDF)
    done = cli("predict", f"model={trained}", f"input={tmp_path}", "threads=1")
    assert re.findall("sent_id = (.*)", done.out) == ["1", "2", "b-1", "b-2"]


def values_in(path, tier=None):
    """The text of a real file's tiers, or of those with one name, read without our readers."""
    if path.suffix == ".eaf":
        tiers = ElementTree.parse(path).iter("TIER")
        return [" ".join(t.itertext()) for t in tiers if tier in (None, t.get("TIER_ID")[:2])]
    if path.suffix == ".flextext":
        return [item.text or "" for item in ElementTree.parse(path).iterfind(tier or ".//item")]
    text = path.read_text("cp1252" if path.suffix == ".db" else "utf-8")
    if path.suffix == ".csv":
        rows = csv.DictReader(io.StringIO(text.replace("\\t", " ")))
        return [cell for row in rows for name, cell in row.items() if tier in (None, name)]
    fields = re.findall(r"(?s)\\([a-z]+)(.*?)(?=\n\\|$)", text)
    return [value for marker, value in fields if tier in (None, marker)]


def letters(texts):
    return Counter(re.findall(r"[^\W\d_]+", unicodedata.normalize("NFC", " ".join(texts))))


@pytest.mark.parametrize(
    ("name", "words", "glosses"),
    [
        ("apalai.flextext", ".//word/item[@type='txt']", ".//morph/item[@type='gls']"),
        ("FullyAnalyzed.flextext", ".//word/item[@type='txt']", ".//morph/item[@type='gls']"),
        ("Glossed.flextext", ".//word/item[@type='txt']", ".//morph/item[@type='gls']"),
        ("Unglossed.flextext", ".//word/item[@type='txt']", ".//morph/item[@type='gls']"),
        ("komnzo_test.eaf", "wd", "gl"),
        ("ref_po_mb_ge_ps_ft_nt.eaf", "po", "ge"),
        ("ref_tx_ft_wd_mb.eaf", "wd", "mb"),
        ("totoli_test.eaf", "tx", "ge"),
        ("examples.csv", "Primary_Text", "Gloss"),
        ("lezgi.txt", "t", "g"),
        ("pem_txt_sb.db", "t", "g"),
        ("pem_txt_tb.txt", "tx", "ge"),
    ],
)
def test_no_word_or_gloss_of_a_real_file_is_lost(real, name, words, glosses):
    path = real / name
    options = {"encoding": "cp1252"} if path.suffix == ".db" else {}
    sentences = list(formats.read(path, options=options))
    assert letters(forms(sentences)) == letters(values_in(path, words))
    assert letters(layer(sentences, "morph_gloss")) == letters(values_in(path, glosses))
    assert not letters(values_in(path)) - letters([written(sentences)])
    assert not any("misaligned" in sentence.metadata for sentence in sentences)
