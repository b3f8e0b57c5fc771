import random
from dataclasses import replace

import numpy as np
import pytest
import torch
from hydra import compose, initialize_config_module
from hypothesis import given
from hypothesis import strategies as st
from test_transitions import all_trees, trees

from udparse import UserError
from udparse.corpus.columns import FIELDS
from udparse.corpus.sentence import NO_HEAD, Sentence
from udparse.corpus.treebank import find
from udparse.corpus.trees import cycles
from udparse.evidence.glosses import GlossWords
from udparse.evidence.language import Language
from udparse.nn.backend import TorchBackend
from udparse.nn.network import Network
from udparse.nn.stack import Prepared
from udparse.pipeline.batch import UNLABELLED
from udparse.pipeline.decoding import crosses
from udparse.pipeline.parser import Parser
from udparse.pipeline.scoring import STACK_TABLES, Scores, steps
from udparse.pipeline.spanning import spanning_trees
from udparse.pipeline.vocabulary import Vocabulary
from udparse.runs.settings import settings_from
from udparse.transitions.batched import trace
from udparse.transitions.system import LEFT, RIGHT

SENTENCES = find("sample_target").train.sentences
KINDS = {
    "dissertation": ("dissertation", {}),
    "default": ("default", {}),
    "base": ("base", {}),
    "graph": ("default", {"stack": False}),
    "delexicalised": ("default", {"delexicalized": True}),
    "delexicalised dissertation": ("dissertation", {"delexicalized": True}),
}


def with_all_evidence(vocabulary):
    language = Language(GlossWords()).counting(SENTENCES)
    glossed = [sentence.with_layer("gloss", sentence.upos) for sentence in SENTENCES]
    glosses = vocabulary.gloss_features.extended(language.gloss_keys(glossed).ravel())
    return replace(vocabulary, language=language, gloss_features=glosses)


def untrained(kind):
    """Random weights make odd moves, and so test more than trained ones do."""
    recipe, changes = KINDS[kind]
    with initialize_config_module("udparse_conf", version_base="1.3"):
        recipe = settings_from(compose("train", [f"recipe={recipe}"])).recipe
    architecture = replace(recipe.network, **changes)
    vocabulary = Vocabulary().extended(architecture, SENTENCES, (), recipe.subtypes)
    if kind == "base":
        vocabulary = with_all_evidence(
            vocabulary.extended(architecture, SENTENCES, (), True, FIELDS)
        )
    torch.manual_seed(1)
    network = Network(architecture, vocabulary).eval()
    network.initialise()
    return Parser(TorchBackend(network), vocabulary)


@pytest.fixture(scope="module", params=KINDS)
def parser(request):
    return untrained(request.param)


def is_tree(sentence):
    return (
        sentence.has_tree
        and sentence.heads.count(0) == 1
        and not any(cycles(sentence.heads))
        and [head == 0 for head in sentence.heads] == [r == "root" for r in sentence.deprels]
    )


@pytest.mark.parametrize("kind", ["dissertation", "default"])
@torch.no_grad()
def test_training_and_prediction_give_the_same_states_for_the_same_moves(kind):
    parser = untrained(kind)
    network, sentences = parser.backend.network, [*SENTENCES, Sentence.of(["só"])]
    spellings, rows = parser.batcher.spell(sentences)
    batch = parser.batcher.batch(sentences, rows, gold=False)
    distinct = network.encoder.spell(spellings)
    scores = Scores(parser.backend, batch, {"distinct": distinct.numpy()})
    encoded = scores.encoded
    tables = {n: np.insert(encoded[n], 0, 0, axis=0) for n in STACK_TABLES if n in encoded}
    tags = np.insert(scores.tags, 0, UNLABELLED)

    network.stack.moves.register_forward_hook(lambda _, __, scores: torch.rand_like(scores))
    taken = zip(*steps(parser.backend, tables, batch.lengths, tags), strict=True)
    moves, words, _, stepped = map(np.concatenate, taken)
    arcs = (moves == LEFT) | (moves == RIGHT)
    relations = np.full(len(batch.words), UNLABELLED)
    relations[words[arcs] - 1] = stepped[arcs].argmax(1)
    sentence = batch.sentence[words - 1]
    order = np.argsort(sentence, kind="stable")
    sequences = np.split(moves[order], np.cumsum(np.bincount(sentence))[:-1])
    table = Prepared.table([network.stack.prepare(network.encoder(distinct, batch), tags[1:])])
    forced = network.stack(table, trace(sequences, batch.lengths), relations)

    assert set(moves) == set(range(5))
    np.testing.assert_allclose(network.stack.relations(forced), stepped[order], atol=1e-4)


def test_every_parse_is_one_tree_with_known_labels(parser):
    chance = random.Random(0)
    words = [word for s in SENTENCES for word in zip(s.forms, s.upos, strict=True)]
    words += [("未知", "NOUN"), ("\u200b", "X"), ("x" * 100_000, "NOUN")]
    salad = [Sentence.of(*zip(*chance.choices(words, k=n), strict=True)) for n in range(1, 40)]
    seen = {relation for sentence in SENTENCES for relation in sentence.deprels}
    seen |= {relation.partition(":")[0] for relation in seen}
    for before, after in zip(salad, parser.stream(salad), strict=True):
        assert is_tree(after)
        assert after.forms == before.forms
        assert set(after.deprels) <= seen


def test_batch_neighbours_and_threads_do_not_change_a_parse(parser, monkeypatch):
    together = list(parser.stream(SENTENCES))
    assert [next(parser.stream([sentence])) for sentence in SENTENCES] == together
    monkeypatch.setattr("udparse.pipeline.chunks.CHUNK_WORDS", 30)
    monkeypatch.setattr("udparse.pipeline.scoring.SPELT_TOGETHER", 7)
    assert list(parser.stream(SENTENCES, workers=2)) == together


def test_the_annotation_of_the_input_does_not_change_a_parse(parser):
    tagged = parser.architecture.delexicalized
    bare = [Sentence.of(s.forms, s.upos if tagged else ()) for s in SENTENCES]
    for one, other in zip(parser.stream(bare), parser.stream(SENTENCES), strict=True):
        assert (one.upos, one.heads, one.deprels) == (other.upos, other.heads, other.deprels)


def test_a_delexicalised_parser_reads_tags_and_no_words():
    parser = untrained("delexicalised")
    masked = [replace(s, forms=("x",) * len(s)) for s in SENTENCES]
    assert [s.heads for s in parser.stream(masked)] == [s.heads for s in parser.stream(SENTENCES)]
    assert [s.upos for s in parser.stream(masked)] == [s.upos for s in SENTENCES]
    with pytest.raises(UserError, match="no UPOS tag"):
        parser.parse([["untagged"]])


TREES = {length: np.array(list(all_trees(length))) for length in range(1, 7)}


@given(st.integers(1, 6), st.integers(0, 10**6), st.booleans())
def test_the_spanning_tree_is_the_best_of_all_trees(length, seed, with_ties):
    scores = np.random.default_rng(seed).normal(size=(length, length + 1)).astype(np.float32)
    scores = scores.round() if with_ties else scores
    heads = spanning_trees(scores, np.array([length]))
    words = np.arange(length)
    assert heads.tolist() in TREES[length].tolist()
    best = scores[words, TREES[length]].sum(1).max()
    assert scores[words, heads].sum() == pytest.approx(best, abs=1e-4)


@pytest.mark.parametrize("kind", ["default", "graph"])
def test_keep_fills_only_the_blanks(kind):
    chance = random.Random(0)

    def blanked(column, blank):
        return tuple(cell if chance.random() < 0.5 else blank for cell in column)

    partial = [
        Sentence.of(
            s.forms, blanked(s.upos, "_"), blanked(s.heads, NO_HEAD), blanked(s.deprels, "_")
        )
        for s in SENTENCES * 5
    ]
    for before, after in zip(partial, untrained(kind).stream(partial, keep=True), strict=True):
        assert is_tree(after)
        for column, blank in ("upos", "_"), ("heads", NO_HEAD), ("deprels", "_"):
            for old, new in zip(getattr(before, column), getattr(after, column), strict=True):
                assert new != blank
                assert old in (blank, new)


@pytest.mark.parametrize(
    ("heads", "deprels", "cause"),
    [
        ([2, 1, NO_HEAD], "___", "cycle"),
        ([0, NO_HEAD, NO_HEAD], ["_", "_", "root"], "several roots"),
        ([2, NO_HEAD, NO_HEAD], ["root", "_", "_"], "the head is 2 and the relation 'root'"),
        ([2, NO_HEAD, 2], ["_", "obj", "_"], "rules it out as the root"),
    ],
)
def test_keep_reports_what_no_tree_can_meet(heads, deprels, cause):
    sentence = replace(Sentence.of("abc", (), heads, deprels), comments=("# sent_id = s7",))
    with pytest.raises(UserError, match=f"s7.*{cause}"):
        list(untrained("default").stream([sentence], keep=True))


@given(trees(12), st.randoms())
def test_crossing_arcs_are_those_of_the_naive_definition(heads, chance):
    heads = [chance.choice([head, NO_HEAD]) for head in heads]
    arcs = [sorted((word, head)) for word, head in enumerate(heads, 1) if head != NO_HEAD]
    for (row, head), found in np.ndenumerate(crosses(np.array(heads))):
        low, high = sorted((row + 1, head))
        assert found == any(a < low < b < high or low < a < high < b for a, b in arcs)


def test_the_longest_sentence_is_parsed_and_a_longer_one_refused():
    parser = untrained("default")
    words = [form for sentence in SENTENCES for form in sentence.forms] * 20
    assert is_tree(next(parser.stream([Sentence.of(words[:2000])])))
    with pytest.raises(UserError, match="2,001 words"):
        parser.parse([words[:2001]])
    with pytest.raises(UserError, match="100,001 characters"):
        parser.parse([["x" * 100_001]])
