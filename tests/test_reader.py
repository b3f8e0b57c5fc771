import gzip
import hashlib
import io
import random
import re
import unicodedata
from dataclasses import replace
from itertools import islice

import conllu
import pytest

from udparse.corpus import blocks, plus, reader
from udparse.corpus.corpus import Corpus
from udparse.corpus.sentence import NO_HEAD, Sentence
from udparse.corpus.trees import cycles
from udparse.errors import UserError

FIRST = """# sent_id = a
# text = Vén do mar
1\tVén\tvir\tVERB\t_\tMood=Ind\t0\troot\t_\t_
2-3\tdo\t_\t_\t_\t_\t_\t_\t_\t_
2\tde\tde\tADP\t_\t_\t4\tcase\t_\t_
3\to\to\tDET\t_\t_\t4\tdet\t_\t_
3.1\tven\t_\t_\t_\t_\t_\t_\t1:conj\t_
4\tmar\tmar\tNOUN\t_\t_\t1\tobl:arg\t_\tSpaceAfter=No
"""
SECOND = """# sent_id = b
1\tEla\tel\tPRON\t_\t_\t2\tnsubj\t_\t_
2\tsorrí\t_\tVERB\t_\t_\t0\troot\t_\t_
"""
CLEAN = f"{FIRST}\n{SECOND}\n"
BOM = "\ufeff"


def parse(text, report=reader.refuse):
    return list(reader.parse(io.StringIO(text, newline=None), "f.conllu", report=report))


def written(sentences):
    return "".join(sentence.to_conllu() for sentence in sentences)


def on_words(pattern, replacement):
    return re.sub(r"(?m)^\d.*", lambda line: re.sub(pattern, replacement, line[0]), CLEAN)


@pytest.fixture
def saved(tmp_path):
    def save(content, name="f.conllu"):
        data = content if isinstance(content, bytes) else content.encode()
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return Corpus("f", [tmp_path / name])

    return save


def test_columns_and_places():
    first, second = parse(CLEAN)
    assert first.forms == ("Vén", "de", "o", "mar")
    assert first.heads == (0, 4, 4, 1)
    assert first.multiwords == [(2, 3, "do")]
    assert first.metadata == {"sent_id": "a", "text": "Vén do mar"}
    assert [first.place(word) for word in range(4)] == [f"f.conllu:{n}" for n in (3, 5, 6, 8)]
    assert second.place() == "f.conllu:11"
    assert written([first, second]) == CLEAN


SAVED_FORMS = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": BOM + CLEAN,
    "bom between joined files": f"{BOM}{FIRST}\n{BOM}{SECOND}\n",
    "no final blank line": CLEAN[:-1],
    "no final newline": CLEAN[:-2],
    "extra blank lines": f"\n\n{FIRST}\n\n\n\n{SECOND}\n\n\n",
    "whitespace-only lines": f" \n{FIRST} \t\n{SECOND}\t\n\u00a0\n ",
    "blank line under the comments": CLEAN.replace("= b\n", "= b\n\n"),
    "trailing tabs": CLEAN.replace("\n", "\t\t\n"),
    "trailing spaces": on_words("$", "  "),
    "trailing tabs and spaces": on_words("$", " \t \t"),
    "padded cells": on_words(r"\t(NOUN|4|root)(?=\t)", r"\t \1 "),
    "empty cells": on_words(r"\t_", "\t"),
    "lower-case tags": on_words(r"\t[A-Z]+\t", lambda tag: tag[0].lower()),
    "upper-case relations": CLEAN.replace("root", "ROOT").replace("obl:arg", "Obl:arg"),
}


@pytest.mark.parametrize("name", ["f.conllu", "f.conllu.gz"])
@pytest.mark.parametrize("form", SAVED_FORMS)
def test_files_as_they_are_saved(saved, form, name):
    assert SAVED_FORMS[form] != CLEAN
    assert written(saved(SAVED_FORMS[form], name)) == CLEAN


@pytest.mark.parametrize("comments", [True, False])
@pytest.mark.parametrize("seam", ["", BOM, "\n", "\n" + BOM, "\n\n" + BOM])
def test_files_joined_without_their_last_newlines(seam, comments):
    single = "# newdoc\n1\tSi\t_\t_\t_\t_\t0\troot\t_\t_\n"
    token_first = "# x\n1-2\tDo" + "\t_" * 8 + "\n" + SECOND.partition("\n")[2]
    files = [FIRST, SECOND, single, single, SECOND, token_first, FIRST, single]
    if not comments:
        files = [re.sub("#.*\n", "", file) for file in files]
    assert written(parse(seam.join(file[:-1] for file in files))) == "\n".join([*files, ""])


@pytest.mark.parametrize(
    "form", ["New York", " ", " a ", "a  b", "a\u2028b", "\u2028", "\x85\x0c", "#", "#1", "_", BOM]
)
@pytest.mark.parametrize("ending", ["\n", "\t\n"])
def test_odd_forms_pass_through(form, ending):
    text = CLEAN.replace("\tEla\tel\t", f"\t{form}\t{form}\t")
    sentences = parse(text.replace("\n", ending))
    assert sentences[1].forms[0] == form
    assert written(sentences) == text


@pytest.mark.parametrize("misc", ["free text, a=b=c||", "see # 3", "Gloss=#", "#x", "a# b", "x1"])
def test_free_text_in_misc_passes_through(misc):
    text = re.sub(r"(?m)\t_$", f"\t{misc}", CLEAN)
    assert written(parse(text)) == text


@pytest.mark.parametrize("comment", ["#", "#bare", "#  a =  b  ", "# a\tb", "# a\u2028b", "## ="])
@pytest.mark.parametrize("start", ["", BOM])
def test_comments_come_out_as_typed(comment, start):
    text = f"{comment}\n{FIRST}\n{comment}\n{comment}\n{SECOND}\n{comment}\n# the end\n"
    assert written(parse(start + text)) == text


def test_comments_at_the_end_outlast_a_prediction():
    last = parse(CLEAN + "# to do\n\n# more")[-1]
    assert replace(last, heads=(0, 1)).to_conllu().endswith("_\n\n# to do\n# more\n")


def test_forms_are_normalised_for_look_up_and_written_as_typed():
    text = unicodedata.normalize("NFD", CLEAN).replace("\tEla", "\tEla ")
    assert [s.spellings for s in parse(text)] == [s.forms for s in parse(CLEAN)]
    assert written(parse(text)) == text


def test_blanks_are_partial_annotation(saved):
    (sentence,) = saved("1\ta" + "\t_" * 8 + "\n2\tb\t_\tX\t_\t_\t1\t_\t_\t_\n")
    assert sentence == Sentence.of(["a", "b"], ["_", "X"], [NO_HEAD, 1])


def test_conllx_keeps_its_roots_and_labels(saved):
    text = "1\ta\t_\t.\t_\t_\t0\tROOT\t_\t_\n2\tb\t_\tNn\t_\t_\t0\tROOT\t_\t_\n\n"
    corpus = saved(text, "f.conll")
    assert corpus.sentences[0].deprels == ("root", "root")
    assert written(corpus) == text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\tel\t", "\t", r":11 \(sentence b\): 9 columns"),
        ("\tel\t", "\tel\tx\t", ":11 .*11 columns"),
        (SECOND, SECOND.replace("\t", "  "), ":11 .*separated by spaces"),
        (SECOND, SECOND.replace("\t", ","), ":11 .*separated by commas"),
        (SECOND, SECOND.replace("\t", ";"), ":11 .*separated by semicolons"),
        ("2\tsorrí", '"2"\t"sorrí"', ":12 .*in quotes"),
        ("2\tsorrí", "2\tsorrí\0", ":12 .*a NUL character"),
        ("2\tsorrí", "3\tsorrí", ":12 .*id is '3', where 2"),
        ("2\tde", "1\tde", ":5 .*id is '1', where 2"),
        ("\t2\tnsubj", "\t3\tnsubj", ":11 .*head '3' is out of range"),
        ("\t2\tnsubj", "\t-1\tnsubj", ":11 .*head '-1'"),
        ("\t2\tnsubj", "\t²\tnsubj", ":11 .*head '²'"),
        ("\t2\tnsubj", "\t1\tnsubj", ":11 .*its own head"),
        ("\t2\tnsubj", "\t0\tnsubj", ":12 .*several roots"),
        ("Ind\t0", "Ind\t4", r":3 \(sentence a\): .*words 1, 4 form a cycle"),
        ("2-3", "2-5", ":4 .*2-5 is out of range"),
        ("2-3", "2-1", ":4 .*2-1 is out of range"),
        ("2-3", "3-4", ":4 .*right before word 3"),
        ("3\to", "3-4\tx" + "\t_" * 8 + "\n3\to", ":6 .*overlaps"),
        ("3.1", "2.1", ":7 .*right after word 2"),
        ("\tdo\t_", "\tdo", ":4 .*9 columns"),
        (SECOND, "1-2\tx" + "\t_" * 8, ":10: no words"),
        ("\t2\tnsubj\t_\t_\n", "\t_\t_\t_\t_\n# note\n", ":13.*a comment inside the sentence"),
    ],
)
def test_a_fault_is_named_with_its_line(saved, old, new, message):
    with pytest.raises(UserError, match=rf"f\.conllu{message}"):
        list(saved(CLEAN.replace(old, new)))


@pytest.mark.parametrize(
    ("encoding", "line"), [("latin-1", 2), ("utf-16", 1), ("utf-16-le", 1), ("utf-32", 1)]
)
def test_another_encoding_is_named_with_its_line(saved, encoding, line):
    text = CLEAN if line > 1 else CLEAN.encode("ascii", "ignore").decode()
    with pytest.raises(UserError, match=rf"f\.conllu:{line}\b.*not UTF-8"):
        list(saved(text.encode(encoding)))


@pytest.mark.parametrize("data", [gzip.compress(CLEAN.encode())[:-20], CLEAN.encode()])
def test_a_broken_gzip_file_is_named(tmp_path, data):
    (tmp_path / "f.gz").write_bytes(data)
    corpus = Corpus("f", [tmp_path / "f.gz"])
    for use in list, lambda corpus: corpus.digest:
        with pytest.raises(UserError, match="not a whole gzip file"):
            use(corpus)


@pytest.mark.parametrize("blank", ["\n", "\t\n", "\n\n", "\n \n\n"])
def test_a_long_file_streams_and_keeps_its_line_numbers(blank):
    text = (SECOND + blank) * 5000
    stream = io.StringIO(text)
    sentences = reader.parse(stream)
    lines = [next(sentences).line]
    assert stream.tell() < len(text) / 4
    lines += [sentence.line for sentence in sentences]
    assert lines == [n for n, line in enumerate(text.split("\n"), 1) if line.startswith("1")]


def test_long_sentences_and_words_are_read_but_endless_ones_are_not(monkeypatch):
    sentence = Sentence.of(["a" * 100_000, *["b"] * 1999], heads=range(2000))
    assert parse(sentence.to_conllu()) == [sentence]
    monkeypatch.setattr(blocks, "LONGEST_SENTENCE", 1000)
    with pytest.raises(UserError, match=r"f\.conllu:14: no sentence ends"):
        parse(CLEAN + sentence.to_conllu())


def test_the_digest_is_of_the_text_and_not_of_how_it_is_stored(saved):
    clean = hashlib.sha256(CLEAN.encode()).hexdigest()
    for form in "crlf", "cr", "bom between joined files", "no final newline":
        assert saved(SAVED_FORMS[form], "f.conllu.gz").digest == clean
    assert Corpus("f", saved(FIRST, "a").files + saved(SECOND, "b").files).digest == clean
    assert {Corpus.of("f", parse(text)).digest for text in SAVED_FORMS.values()} == {clean}
    assert saved(CLEAN.replace("NOUN", "PROPN")).digest != clean
    assert saved(SAVED_FORMS["crlf"] * 2000).digest == Corpus.of("f", parse(CLEAN) * 2000).digest


PIECES = [*"\t\t\n\n\r #_-.012\0\u2028é٣", BOM, "\n\n", "1-2", "0.1", "9" * 5000, "# a = b", ""]


def mutants(count):
    """Copies of a file whose words are all different, each with a few slips of the hand."""
    rng = random.Random(0)
    numbers = iter(range(100))
    text = re.sub(r"(?m)^(\d+\t)[^\t]+", lambda m: f"{m[1]}w{next(numbers)}w", CLEAN * 2)
    for _ in range(count):
        mutant = text
        for _ in range(rng.randint(1, 3)):
            edges = [found.start() for found in re.finditer("\n", mutant)]
            at = rng.choice([rng.randrange(len(mutant)), rng.choice(edges), rng.choice(edges) + 1])
            piece = rng.choice([*PIECES, rng.choice(text.splitlines(True)), "", ""])
            mutant = mutant[:at] + piece + mutant[at + rng.choice([0, 0, 1, 2, 12]) :]
        yield mutant


def test_fuzz_finds_no_traceback_and_no_silently_dropped_word():
    accepted = 0
    for text in mutants(6000):
        problems = []
        sentences = parse(text, problems.append)
        lines = re.split("\r\n|\r|\n", text)
        assert all(1 <= int(problem.place.split(":")[1]) <= len(lines) for problem in problems)
        assert all(NO_HEAD <= head <= len(s) for s in sentences for head in s.heads)
        if problems:
            continue
        accepted += 1
        output = written(sentences)
        assert re.findall(r"w\d+w", output) == re.findall(r"w\d+w", text), text
        words = [line.split("\t")[1] for line in lines if re.match(r"\d+\t", line)]
        forms = iter(form for sentence in sentences for form in sentence.forms)
        assert all((word or "_") in forms for word in words), text
        assert parse(output) == sentences, text
    assert 1000 < accepted < 5000


def test_fuzz_finds_the_fast_path_and_the_careful_one_alike(monkeypatch):
    def outcome(text):
        problems = []
        return [(s, s.line) for s in parse(text, problems.append)], problems

    fast = {text: outcome(text) for text in mutants(2000)}
    monkeypatch.setattr(reader, "read_tidy", lambda body: None)
    for text, found in fast.items():
        assert outcome(text) == found, text


@pytest.mark.parametrize("length", [1, 2, 4, 9, 128, 255, 256, 300])
def test_cycles_are_found_at_any_depth(length):
    chain = list(range(length))
    assert not list(cycles(chain))
    for word in {1, (length + 1) // 2, length}:
        heads = [*chain[: word - 1], length, *chain[word:]]
        assert list(cycles(heads)) == [list(range(word, length + 1))]


def test_real_treebanks_come_out_as_they_went_in(ud):
    for file in sorted(ud.glob("*/*.conllu"))[::8]:
        assert written(Corpus("real", [file])).encode() == file.read_bytes(), file
        with file.open(encoding="utf-8") as stream:
            theirs = next(islice(conllu.parse_incr(stream), 5, None))
        words = theirs.filter(id=lambda number: isinstance(number, int))
        ours = next(islice(reader.read(file), 5, None))
        assert list(zip(ours.forms, ours.heads, strict=True)) == [
            (word["form"], word["head"]) for word in words
        ]


def test_real_conllx_files_are_read_whole(udt):
    for file in udt.glob("*/*-dev.conll"):
        rows = [line for line in file.read_bytes().split(b"\n") if line.strip()]
        assert Corpus("real", [file]).words == len(rows)


def test_layers_are_kept_in_misc_and_never_come_from_xpos():
    first = replace(parse(CLEAN)[0], xpos=("v", "p", "d", "n"))
    glossed = first.with_layer("morph_gloss", ["come-3SG", "", "", "sea"])
    glossed = glossed.with_layer("gloss", ["", "of|from", "=the", "open\tsea"])
    assert glossed.misc[3] == "SpaceAfter=No|MGloss=sea|Gloss=open sea"
    assert parse(glossed.to_conllu())[0].layer("gloss") == ("", "of¦from", "=the", "open sea")
    assert glossed.layer("category") == first.layer("gloss") == ("",) * 4
    assert glossed.with_layer("gloss", [""] * 4).with_layer("MGloss", [""] * 4) == first


def test_translations_are_told_from_other_spellings_of_the_text():
    comments = (
        "# text = a",
        "# text_en = b",
        "# text[rus] = c",
        "# text_ipa = d",
        "# text_ortho = e",
    )
    assert replace(Sentence.of(["a"]), comments=comments).translations == {"en": "b", "rus": "c"}


def test_offsets_point_into_the_text():
    sentence = parse(FIRST + "5\t!\t_\t_\t_\t_\t_\t_\t_\t_\n")[0]
    assert sentence.text == "Vén do mar!"
    assert sentence.offsets == [(0, 3), (4, 6), (4, 6), (7, 10), (10, 11)]


def in_columns(names):
    """CLEAN in these columns. One that is not standard holds its row's form."""
    lines = [f"# global.columns = {' '.join(names)}"]
    for line in CLEAN.split("\n"):
        row = dict(zip(plus.STANDARD, line.split("\t"), strict=False))
        is_row = len(row) > 1
        lines.append("\t".join(row.get(n, f"# {row['FORM']}") for n in names) if is_row else line)
    return "\n".join(lines)


def written_plus(sentences):
    writer = plus.Writer(io.StringIO())
    for sentence in sentences:
        writer.write(sentence)
    return writer.stream.getvalue()


@pytest.mark.parametrize("seed", range(20))
def test_conllu_plus_is_read_and_kept_in_any_order_of_columns(seed):
    names = [*plus.STANDARD, "MY:NE", "MY:NOTE"]
    random.Random(seed).shuffle(names)
    sentences = parse(BOM + in_columns(names).replace("\n", "\r\n"))
    assert written(sentences) == CLEAN
    assert sentences[1].line == 12
    assert written_plus(sentences) == in_columns(names)
    assert written(parse(written_plus(sentences[::-1] + parse(CLEAN)))).endswith(
        FIRST + "\n" + CLEAN
    )


def test_conllu_plus_gains_the_columns_that_it_lacks():
    (sentence,) = parse("# global.columns = form NE\nRain\tO\n#\tX\n")
    parsed = written_plus([replace(sentence, heads=(0, 1))]).split("\n")
    assert parsed[0].endswith("= FORM NE ID LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC")
    assert parsed[2] == "#\tX\t2\t_\t_\t_\t_\t1\t_\t_\t_"


def test_conllu_plus_names_a_row_of_another_width():
    with pytest.raises(UserError, match=r"f.conllu:3: .* names 3 columns, and this line has 2"):
        parse("# global.columns = ID FORM NE\n1\tRain\tO\n2\tfell\n")
