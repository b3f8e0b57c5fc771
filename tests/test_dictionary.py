import os
from pathlib import Path

import pytest

from udparse.errors import UserError
from udparse.interlinear.categories import universal_tags
from udparse.interlinear.dictionary import Entry, read_dictionary

ENTRIES = [
    Entry("kurö", ("NOUN", "VERB"), "dog; to hunt", ("kuro", "kuröt")),
    Entry("tap", ("VERB",), "bark", ()),
    Entry("ko", (), "at first", ()),
]


def forms(tag, *texts):
    return "".join(f'<{tag}><form lang="xx"><text>{text}</text></form></{tag}>' for text in texts)


def sense(category, gloss):
    other = '<gloss lang="fr"><text>chien</text></gloss>' * (gloss == "dog")
    english = f'<gloss lang="en"><text>{gloss}</text></gloss>'
    return f'<sense><grammatical-info value="{category}"/>{other}{english}</sense>'


FILES = {
    "a.lift": f"""<lift>
<entry>{forms("lexical-unit", "kuröt")}<relation type="_component-lexeme" ref="dog">
<trait name="variant-type" value="Plural"/></relation></entry>
<entry id="dog">{forms("lexical-unit", "kurö")}{forms("variant", "kuro")}
<etymology><gloss lang="en"><text>wolf</text></gloss></etymology>
{sense("Noun", "dog")}{sense("Transitive verb", "to <span>hunt</span>")}</entry>
<entry>{forms("lexical-unit", "n")}<trait name="morph-type" value="suffix"/>
{sense("Noun", "ergative")}</entry>
<entry dateDeleted="2020-01-01">{forms("lexical-unit", "gone")}</entry>
<entry>{forms("lexical-unit", "*tap")}{sense("Verb", "bark")}</entry>
<entry>{forms("lexical-unit", "=ko")}<sense>{forms("definition", "at first")}</sense></entry>
</lift>""",
    "a.txt": r"""\_sh v3.0  400  MDF 4.0

\lx kurö
\va kuro; kuröt
\ps n
\ge dog
\gn anjing
\ps vt
\ge to_hunt

\lx -n
\ps n
\ge ERG

\lx -tap
\ps v.i.
\ge bark
\se ko
\de at
first
""",
    "a.tsv": """headword\tpos\tgloss\tforms
K\tcharacter\t"k", a letter\t
kurö\tnoun/verb\tdog; to hunt\tkurö|kuro|k{{{5}}}|kuröt
tap\tглагол\tbark
ko\t\tat first\t
""",
    "a.csv": """My words

Gloss;Headword;Forms;Part of speech
"dog; to hunt";kurö;kuro|kuröt;sustantivo, verbo
ERG;n;;sufijo
bark;tap;;VERB
at first;ko;;?
""",
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_words_and_no_affix_or_letter(tmp_path, name):
    path = tmp_path / name
    path.write_text(FILES[name], "utf-8-sig", newline="\r\n")
    assert read_dictionary(path) == ENTRIES
    path.write_text(FILES[name], "utf-16")
    assert read_dictionary(path, "utf-16") == ENTRIES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("kurö\tdog\ntap\tbark\n".encode(), "no column named headword"),
        (b"headword\tgloss\n", "has no words"),
        ("headword\nkurö\n".encode("cp1252"), "a.tsv:2: the file is not UTF-8.*encoding="),
    ],
)
def test_a_bad_dictionary_gets_its_cause(tmp_path, content, message):
    (tmp_path / "a.tsv").write_bytes(content)
    with pytest.raises(UserError, match=message):
        read_dictionary(tmp_path / "a.tsv")


def test_parts_of_speech_in_their_usual_spellings():
    spellings = {
        "NOUN": ["n", "Noun", "сущ.", "n.f.", "nom", "verbal noun", "kata benda"],
        "VERB": ["vt", "Intransitive verb", "verbo transitivo"],
        "PROPN": ["name", "Proper Noun", "nom propre", "n.prop"],
        "ADP": ["postp", "Préposition"],
        "AUX": ["auxiliary verb", "v:aux"],
        "PRON": ["demonstrative pronoun", "Pro-form"],
        "CCONJ": ["coordinating conjunction"],
    }
    for tag, categories in spellings.items():
        assert {universal_tags(category) for category in categories} == {(tag,)}
    assert universal_tags("conj") == ("CCONJ", "SCONJ")
    assert universal_tags("<Not Sure>") == universal_tags("") == ()


@pytest.mark.skipif(not os.environ.get("FIELD_DATA"), reason="FIELD_DATA is not set")
def test_real_tables_lose_only_their_letters_and_affixes():
    for path in Path(os.environ["FIELD_DATA"], "dictionaries").iterdir():
        headwords = {entry.headword for entry in read_dictionary(path)}
        assert len(headwords) > 20
        if path.suffix == ".tsv":
            rows = [line.split("\t") for line in path.read_text("utf-8").splitlines()[1:]]
            words = {row[0] for row in rows if row[1] != "character" and row[0].isalpha()}
            assert words <= headwords, path.name
