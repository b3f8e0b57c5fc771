import gzip
import json
import random
import re
import subprocess
import sys
import unicodedata
from dataclasses import replace
from io import StringIO
from itertools import count, islice
from pathlib import Path
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from udparse.corpus.bound import with_bound_words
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
        ("See NOTES.TXT, a.example or p.3 Below.", "See NOTES . TXT , a.example or p . 3 Below ."),
        ("Use TNF-α; Then rest; Go.", "Use TNF-α ; Then rest ; Go ."),
        ("They speak !Xóõ and ma?a.", "They speak ! Xóõ and ma ? a ."),
        ("Ein- und Ausgang, Par~ Paris, pal -eka", "Ein- und Ausgang , Par~ Paris , pal -eka"),
        ("mina=ni ta~ta (ho-) x=3 ho~?", "mina=ni ta~ta ( ho- ) x = 3 ho~ ?"),
    ],
)
def test_general_rules(text, expected):
    expected = expected or "See ( https://a.example/b?c=1 ) , or me@a.example ."
    assert forms(Segmenter(), text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Está listo?Espero que si.Marchamos xa.",
            "Está listo ? / Espero que si . / Marchamos xa .",
        ),
        ("Vai (xa.)¿Vén? Dixo «non!»Foi.", "Vai ( xa . ) / ¿ Vén ? / Dixo « non ! » / Foi ."),
        ("ሰላም፡ነው።እንዴት፡ነህ፧", "ሰላም ፡ ነው ። / እንዴት ፡ ነህ ፧"),
        ("वह आया।हम गए।", "वह आया । / हम गए ।"),
        ("هل جاء؟نعم جاء.ثم ذهب.", "هل جاء ؟ / نعم جاء . / ثم ذهب ."),
        ("É vella.[3] Ten porto.[4][a] Vai.", "É vella . [ 3 ] / Ten porto . [ 4 ] [ a ] / Vai ."),
        ("É vella.¹² Ten porto.4 Vai!* Si.", "É vella . ¹² / Ten porto . 4 / Vai ! * / Si ."),
        ("É «vella.»[nota 2] Ten un.", "É « vella . » [ nota 2 ] / Ten un ."),
        ("Vai.[1], [2] Ten porto.(a) Si.", "Vai . [ 1 ] , [ 2 ] / Ten porto . ( a ) / Si ."),
        ("Он ушёл.«Иди» тоже.„Да“ нет.", "Он ушёл . / « Иди » тоже . / „ Да “ нет ."),
        ("他来。[1]她走。", "他 来 。 [ 1 ] / 她 走 。"),
        ("Πού είσαι; Είμαι εδώ\u037e Ναι.", "Πού είσαι ; / Είμαι εδώ \u037e / Ναι ."),
        ("Նա եկավ: Մենք գնացինք:", "Նա եկավ : / Մենք գնացինք :"),
        ('צה״ל וגם צה"ל וג׳ק "באו".', 'צה״ל וגם צה"ל וג׳ק " באו " .'),
        ("Ինչո՞ւ եկար։", "Ինչո՞ւ եկար ։"),
        ("O‘zbekiston ‘go‘zal’ col·lecció ma˥˩.", "O‘zbekiston ‘ go‘zal ’ col·lecció ma˥˩ ."),
    ],
)
def test_stops_and_marks_of_any_script_with_or_without_training(galician, text, expected):
    assert forms(Segmenter(), text) == expected
    assert forms(galician, text) == expected


@pytest.mark.parametrize("stop", ["።", "|"])
def test_a_treebank_with_no_spaces_teaches_its_stop(stop):
    lines = [f"{a}+፡+{b}+{stop}+" for a in ("ልጁ", "እሷ", "ውሻው") for b in ("መጣ", "ሄደ", "በላ")]
    found = forms(learned(*lines), f"ልጁ፡መጣ{stop}መምህሩ፡ሄደ{stop}ሰውዬው፡ተኛ{stop}")
    assert found == f"ልጁ ፡ መጣ {stop} / መምህሩ ፡ ሄደ {stop} / ሰውዬው ፡ ተኛ {stop}"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", " \n  "])
@pytest.mark.parametrize(
    "text", ["他在大學學習歷史，“很好”。她在2020年來。", "コーヒーを飲む。", "ไปโรงเรียน"]
)
def test_a_line_may_wrap_anywhere_in_a_script_without_spaces(text, line_end):
    segmenter = learned(*["他+在+大學+學習+歷史+。+"] * 3)
    whole = [(s.forms, s.comments) for s in segmenter.split([text])]
    for at in range(1, len(text)):
        if re.fullmatch("[0-9]{2}|.[\u0e31-\u0e3a]", text[at - 1 : at + 1]):
            continue
        wrapped = text[:at] + line_end + text[at:]
        sentences = list(segmenter.split([wrapped]))
        assert [(s.forms, s.comments) for s in sentences] == whole
        assert rebuilt(conllu(sentences)) == wrapped
        assert all(s.text == s.metadata["text"] for s in sentences)


def test_other_line_breaks_stay_spaces():
    (sentence,) = Segmenter().split(["한국\n사람 a\n中 exam\xad\nple"])
    assert sentence.text == "한국 사람 a 中 exam\xadple"
    assert forms(Segmenter(), "他在\n大學", "lines") == "他 在 / 大 學"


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


def ids(text):
    return [sentence.metadata["sent_id"] for sentence in Segmenter().split([text])]


def test_ids_differ_between_texts_and_stay_for_the_same_text(monkeypatch):
    story = "Érase unha vez. O can\ncome.\n\nFin."
    assert not set(ids(story)) & set(ids(story.replace("Fin", "Máis")))
    assert ids(story) == ids(unicodedata.normalize("NFD", story.replace("\n", "\r\n")))
    monkeypatch.setattr(writing, "PASSAGE", 10)
    assert not set(ids(f"Hoxe chove moito. {story}")) & set(ids(f"Onte choveu moito. {story}"))


@given(texts, st.sampled_from(KINDS))
def test_the_text_can_be_rebuilt(galician, text, kind):
    sentences = list(galician.split([text], kind))
    output = conllu(sentences)
    assert rebuilt(output) == (text if text.replace("\ufeff", "").strip() else "")
    assert list(parse(StringIO(output))) == sentences
    assert all(f"# text = {sentence.text}" in sentence.comments for sentence in sentences)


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


def test_an_endless_address_is_a_few_words():
    text = "http://a" * 125_000
    words = [form for sentence in Segmenter().split([text]) for form in sentence.forms]
    assert "".join(words) == text
    assert len(words) == 101


@pytest.mark.parametrize(
    "piece", ["a" * 18 + "\n\n", "a" + " " * 17 + "\n\n", "http://a", "a.[1]", " "]
)
def test_no_text_is_read_more_than_a_few_times(monkeypatch, piece):
    sizes, scan = [], module.scan
    monkeypatch.setattr(module, "BLOCK", 2048)
    monkeypatch.setattr(
        module, "scan", lambda text, how: sizes.append(len(text)) or scan(text, how)
    )
    text = piece * (30_000 // len(piece))
    list(Segmenter().split([text]))
    assert sum(sizes) <= 4 * len(text)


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


def with_text(text, words):
    return replace(Sentence.of(words.split()), comments=(f"# text = {text}",))


@pytest.mark.parametrize(
    ("text", "words", "tokens"),
    [
        ("mina paleka .", "mina pal -eka .", [(2, 3, "paleka")]),
        ("Minani apaleka.", "mina =ni a- pal -eka .", [(1, 2, "Minani"), (3, 5, "apaleka")]),
        ("pal-eka mina=ni", "pal eka mina= =ni", [(1, 2, "pal-eka"), (3, 4, "mina=ni")]),
        ("keda palleka", "queda pal -eka", [(2, 3, "palleka")]),
        ("hou- dit-il dureka", "hou- dit -il dur -eka", [(4, 5, "dureka")]),
        ("mina ni", "mina =ni", []),
        ("Other words", "pal -eka", []),
    ],
)
def test_bound_words_are_found_in_the_text(text, words, tokens):
    assert with_bound_words(with_text(text, words)).multiwords == tokens


@pytest.fixture(scope="module")
def morphs():
    patterns = "{} -eka", "{} -u", "{} -eka -da", "ki- {}", "{} -u =ni"
    stems = "pal", "dur", "nik", "som", "tob", "gwen"
    lines = [f"mina {pattern.format(stem)} ." for stem in stems for pattern in patterns]
    sentences = [with_text(re.sub(" [-=]|- ", "", line), line) for line in lines]
    return Segmenter.learn(sentences, seed=0)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("mina paleka .", "mina pal -eka ."),
        ("Wameka hosuni.", "Wam -eka hos -u =ni ."),  # unseen stems
        ("mina palekani kiduru", "mina pal -eka =ni ki- dur -u"),  # unseen chains
        ("kiWam", "ki- Wam"),
    ],
)
def test_affixes_are_words_where_the_treebank_says_so(morphs, text, expected):
    (sentence,) = morphs.split([text])
    assert " ".join(sentence.forms) == expected
    assert sentence.text == text


def test_a_mark_that_the_text_writes_too_parts_words_where_the_treebank_says_so():
    lines = [f"{noun} ={clitic} dur ." for noun in ("mina", "tob", "som") for clitic in ("ni", "u")]
    segmenter = Segmenter.learn([with_text(line.replace(" =", "="), line) for line in lines], 0)
    assert forms(segmenter, "wam=ni hos=ga dur .") == "wam =ni hos =ga dur ."


def test_a_transcriptions_cut_words_keep_their_marks():
    cut = ("hou-", "houses"), ("ho~", "houses"), ("riv-", "rivers"), ("ri~", "rivers")
    lines = [f"we saw {start} {word} ." for start, word in cut] * 3
    segmenter = Segmenter.learn([with_text(line, line) for line in lines], seed=0)
    found = forms(segmenter, "we saw Lond- London . we saw Par~ Paris .")
    assert found == "we saw Lond- London . / we saw Par~ Paris ."


def test_given_tokens_can_be_expanded(galician):
    (given,) = galician.split(["O can dorme na casa do pai ."], "tokens")
    sentence = galician.expand(given)
    assert " ".join(sentence.forms) == "O can dorme en a casa de o pai ."
    assert (sentence.tokens, sentence.comments) == (list(given.forms), given.comments)
    assert galician.expand(written("do+, na=n/a+.")) == written("do=de/o+, na=n/a+.")
    tagged = Sentence.of(["na", "casa"], ["ADP", "NOUN"])
    assert galician.expand(tagged) == tagged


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


@given(st.lists(st.lists(st.text("ab-=İ. ", min_size=1, max_size=4), min_size=1), max_size=4))
def test_any_bound_words_can_be_learned_from(lines):
    texts = ["".join(words).replace("-", "") for words in lines]
    sentences = [
        replace(Sentence.of(words), comments=(f"# text = {text}",))
        for words, text in zip(lines, texts, strict=True)
    ]
    text = " ".join(["a", *texts])
    assert rebuilt(conllu(Segmenter.learn(sentences, seed=0).split([text]))) == text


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


def test_no_stored_table_keeps_the_order_of_the_text(morphs, tmp_path):
    assert list(morphs.multiwords.weights) != sorted(morphs.multiwords.weights)
    morphs.save(tmp_path)
    stored = json.loads((tmp_path / FILE).read_bytes())
    for table in "known", "multiwords":
        assert list(stored[table]) == sorted(stored[table])


def test_version_1_keeps_its_rules_when_it_is_carried_over(tmp_path):
    with ZipFile(Path(__file__).with_name("stored") / "model-1-run-1.zip") as run:
        (tmp_path / FILE).write_bytes(run.read(f"run/model/{FILE}"))
    Segmenter.load(tmp_path).save(tmp_path)
    stored = json.loads((tmp_path / FILE).read_bytes())
    assert list(stored["multiwords"]) == sorted(stored["multiwords"])
    found = forms(Segmenter.load(tmp_path), "Vai na casa?Si, go‘zal. Par~ é vella.[3] Fin.")
    assert found == "Vai en a casa ? Si , go ‘ zal . / Par ~ é vella . [ 3 ] Fin ."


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
