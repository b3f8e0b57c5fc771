import io
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from udparse.corpus.reader import parse
from udparse.plugin import Corpus, Sentence, UserError, create_strategies, find, run_strategies
from udparse.testing import SelectionContract, invented, without_trees

JAJA = "ADJ:amod:NOUN:after"


class TestReorder(SelectionContract):
    name = "reorder"


def reorder(sentences, target=(), **options):
    steps = create_strategies({"name": "reorder", **options}, seed=0)
    [corpus] = run_strategies(steps, Corpus.of("target", target), [Corpus.of("pool", sentences)])
    return corpus.sentences


def tabbed(text):
    lines = [line.strip() for line in text.strip().splitlines()]
    return "\n".join(x if x[0] == "#" else "\t".join(x.split()) for x in lines) + "\n\n"


def rewritten(text, rules):
    return reorder(parse(io.StringIO(tabbed(text))), rules=rules)[0].to_conllu()


def share_after(sentences, relation):
    arcs = [arc for s in sentences for arc in enumerate(zip(s.heads, s.deprels, strict=True), 1)]
    sides = [word > head for word, (head, label) in arcs if label == relation]
    return sum(sides) / len(sides)


def test_jajas_rule_moves_whole_subtrees_and_nothing_else():
    sentence = Sentence.of(
        ["a", "very", "big", "red", "kite", "here"],
        ["DET", "ADV", "ADJ", "ADJ", "NOUN", "ADV"],
        [5, 3, 5, 5, 0, 5],
        ["det", "advmod", "amod", "amod", "root", "advmod"],
    )
    [moved] = reorder([sentence], rules=JAJA)
    assert " ".join(moved.forms) == "a kite very big red here"
    assert moved.heads == (2, 0, 4, 2, 2, 2)


def test_text_spacing_tokens_and_enhanced_arcs_follow():
    before = """
        # text = Kim's old kite, too.
        1-2 Kim's _ _ _ _ _ _ _ _
        1 Kim _ PROPN _ _ 4 nmod:poss 4:nmod _
        2 's _ PART _ _ 1 case 1:case _
        3 old _ ADJ _ _ 4 amod 3.1:dep|4:amod Gloss=x
        3.1 one _ NOUN _ _ _ _ 4:dep _
        4 kite _ NOUN _ _ 0 root 0:root SpaceAfter=No
        5 , _ PUNCT _ _ 6 punct 6:punct _
        6 too _ ADV _ _ 4 advmod 4:advmod SpaceAfter=No
        7 . _ PUNCT _ _ 4 punct 4:punct _
    """
    after = """
        # text = kite Kim's old, too.
        1 kite _ NOUN _ _ 0 root 0:root _
        2-3 Kim's _ _ _ _ _ _ _ _
        2 Kim _ PROPN _ _ 1 nmod:poss 1:nmod _
        3 's _ PART _ _ 2 case 2:case _
        4 old _ ADJ _ _ 1 amod 1:amod|4.1:dep Gloss=x|SpaceAfter=No
        4.1 one _ NOUN _ _ _ _ 1:dep _
        5 , _ PUNCT _ _ 6 punct 6:punct _
        6 too _ ADV _ _ 1 advmod 1:advmod SpaceAfter=No
        7 . _ PUNCT _ _ 1 punct 1:punct _
    """
    assert rewritten(before, [JAJA, "_:nmod:_:after"]) == tabbed(after)
    parted = rewritten(before, "_:case:_:before")
    assert parted.startswith("# text = 's Kim old kite, too.\n1\t's") and "1-2" not in parted


def test_nothing_lands_inside_a_name():
    name = Sentence.of(
        ["old", "Kim", "Lee"], ["ADJ", "X", "X"], [2, 0, 2], ["amod", "root", "flat"]
    )
    assert reorder([name], rules="ADJ:_:_:after")[0].forms == ("Kim", "Lee", "old")


@st.composite
def trees(draw):
    """Any tree, projective or not, with one root or several. A word's form is its first id."""
    order = draw(st.permutations(range(1, draw(st.integers(2, 9)))))
    heads = {word: draw(st.sampled_from([0, *order[:i]])) for i, word in enumerate(order)}
    words = sorted(heads)
    labels = [draw(st.sampled_from(["a", "b", "c", "flat"])) for _ in words]
    sentence = Sentence.of([str(w) for w in words], (), [heads[w] for w in words], labels)
    return replace(sentence, conllx=True)


@given(st.lists(trees(), min_size=1, max_size=4))
def test_the_tree_stays_the_same_tree(sentences):
    def arcs(s):
        rows = enumerate(zip(s.forms, s.heads, s.deprels, strict=True), 1)
        return {(form, h and s.forms[h - 1], label): i > h for i, (form, h, label) in rows}

    moved = reorder(sentences, rules=["_:a:_:after", "_:b:_:before"])
    for old, new in zip(map(arcs, sentences), map(arcs, moved), strict=True):
        sides = {arc: not arc[1] or {"a": True, "b": False}.get(arc[2], old[arc]) for arc in old}
        assert new == sides


def test_the_targets_trees_give_its_order():
    moved = reorder(invented("pool"), invented("target", mirrored=True))
    mirrored = invented("pool", mirrored=True)
    assert [s.upos for s in moved] == [s.upos[::-1] for s in invented("pool")]
    assert [s.heads for s in moved] == [s.heads for s in mirrored]


def test_a_mixed_order_is_matched_in_proportion():
    target = [*invented("most", 150, mirrored=True), *invented("some", 50)]
    moved = reorder(invented("pool", 300), target)
    assert share_after(moved, "amod") == pytest.approx(share_after(target, "amod"), abs=0.08)


@pytest.mark.parametrize("with_trees", [0, 1])
def test_tags_stand_in_for_trees(with_trees):
    target = invented("target", 200, mirrored=True)
    partly = [*target.sentences[:with_trees], *without_trees(target).sentences[with_trees:]]
    moved = reorder(invented("pool"), partly)
    assert share_after(moved, "amod") > 0.9 < share_after(moved, "case")


@pytest.mark.parametrize("evidence", ["tags", "trees"])
def test_the_same_order_is_left_alone(evidence):
    pool = invented("pool", 200).sentences
    assert reorder(pool, invented("target", 200), evidence=evidence) == pool


def test_trees_that_are_asked_for_must_be_there():
    with pytest.raises(UserError, match="has no trees"):
        reorder(invented("pool"), without_trees(invented("target")), evidence="trees")


def test_a_sentence_without_a_whole_tree_is_kept_as_it_is():
    partial = Sentence.of("abc", ["ADJ", "NOUN", "X"], [2, 0, -1], ["amod", "root", "_"])
    assert reorder([partial], rules=JAJA) == (partial,)


@pytest.mark.parametrize("source", ["en_ewt", "fr_partut"])
def test_real_sentences_pass_the_official_validator(ud, cli, tmp_path, source):
    pool, output = tmp_path / "pool.conllu", tmp_path / "out.conllu"
    with_inserts = [s for s in find(source).corpus if s.inserts][:150]
    pool.write_text("".join(s.to_conllu() for s in with_inserts), encoding="utf-8")
    cli("select", "target=kk_ktb", f"pool={pool}", "selection=reorder", f"output={output}")
    assert output.read_bytes() != pool.read_bytes()
    validator = shutil.which("udvalidate", path=Path(sys.executable).parent)
    done = subprocess.run([validator, "--lang", "ud", "--level", "2", output], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
