"""`parser.to_spacy()`."""

import sys
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import udparse
from udparse.corpus.sentence import Sentence
from udparse.corpus.treebank import find

spacy = pytest.importorskip("spacy")
documents = pytest.importorskip("udparse.pipeline.documents")


@pytest.fixture(scope="module")
def parser(trained):
    return udparse.load(trained)


@pytest.fixture(scope="module")
def nlp(parser):
    return parser.to_spacy()


def test_a_document_has_our_sentences_tags_and_trees(parser, nlp):
    text = " ".join(s.text for s in find("sample_target").test.sentences if not s.multiwords)
    doc = nlp(text)
    assert isinstance(nlp, spacy.Language)
    for span, sentence in zip(doc.sents, parser.parse(text), strict=True):
        heads = [0 if token.dep_ == "ROOT" else token.head.i - span.start + 1 for token in span]
        assert heads == [word.head for word in sentence]
        found = [(token.text, token.pos_, token.dep_.lower()) for token in span]
        assert found == [(word.form, word.upos, word.deprel) for word in sentence]


def test_displacy_and_matchers_work(nlp):
    (doc,) = nlp.pipe(["O can dorme."])
    assert "det" in spacy.displacy.render(doc, jupyter=False)
    matcher = spacy.matcher.DependencyMatcher(nlp.vocab)
    noun = {"RIGHT_ID": "noun", "RIGHT_ATTRS": {"POS": "NOUN"}}
    article = {"LEFT_ID": "noun", "REL_OP": ">", "RIGHT_ID": "det", "RIGHT_ATTRS": {"DEP": "det"}}
    matcher.add("phrase", [[noun, article]])
    assert [tokens for _, tokens in matcher(doc)] == [[1, 0]]


PIECES = ["O", "can", "do", "dorme", ".", "-", "e\u0301", "未知", "\u200b", "\0"]
PIECES += [" ", " ", "\n", "\r\n", "\t", "\xa0", "\ufeff", "\x1c"]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_the_text_is_unchanged(parser, nlp, text):
    doc = nlp(text)
    assert doc.text == text
    if sentences := parser.parse(text):
        assert len(list(doc.sents)) == len(sentences)


def test_a_multiword_token_is_split_only_where_its_words_spell_it(nlp):
    words = ["dá", "lle", "de", "o", "pan"]
    tags, relations = ["VERB", "PRON", "ADP", "Own", "NOUN"], ["root", "iobj", "dep", "det", "obj"]
    sentence = replace(
        Sentence.of(words, tags, [0, 1, 4, 5, 1], relations),
        lemmas=("dar", "el", "de", "o", "_"),
        feats=("Mood=Imp|Bare", "_", "_", "Definite=Def", "_"),
        inserts=((0, "1-2\tdálle" + "\t_" * 8), (2, "3-4\tdo" + "\t_" * 8)),
    )
    doc = documents.document(nlp.vocab, "dálle do pan", [sentence])
    assert [(t.text, t.lemma_, t.pos_, t.tag_, str(t.morph), t.dep_, t.head.i) for t in doc] == [
        ("dá", "dar", "VERB", "VERB", "Mood=Imp", "ROOT", 0),
        ("lle", "el", "PRON", "PRON", "", "iobj", 0),
        ("do", "o", "", "Own", "Definite=Def", "det", 3),
        ("pan", "", "NOUN", "NOUN", "", "obj", 0),
    ]


def test_a_tagger_still_gives_sentences(nlp):
    sentences = [Sentence.of(["a", "b"], ["X", "X"]), Sentence.of(["c"], ["X"])]
    doc = documents.document(nlp.vocab, " a b\nc", sentences)
    assert [span.text for span in doc.sents] == [" a b\n", "c"]


def test_without_spacy_the_extra_is_named(parser, monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(udparse.UserError, match=r"\[spacy\]"):
        parser.to_spacy()
