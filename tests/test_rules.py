"""UD's universal rules: `check` agrees with the official validator, and parses obey them."""

import random
from dataclasses import replace

import pytest
from test_model import SENTENCES, is_tree, untrained
from udtools.incident import Error
from udtools.validator import Validator

from udparse.corpus.columns import blanked
from udparse.corpus.labels import RELATIONS, TAGS
from udparse.corpus.rules import ONLY_TAGS, rule_problems, with_external_tag
from udparse.corpus.sentence import NO_HEAD, Sentence
from udparse.pipeline.scheme import Scheme

COMMON = ["punct"] * 12 + ["obl", "nsubj", "obj", "nmod", "nsubj:outer", "cop", "advmod", "det"] * 3
FEATS = ["_"] * 9 + ["ExtPos=ADV", "Polarity=Neg", "Poss=Yes"]


@pytest.fixture
def refused(tmp_path):
    """The places of the sentences in which the validator finds an error of syntax."""

    def validate(sentences):
        numbered = (replace(s, comments=(f"# sent_id = {n}",)) for n, s in enumerate(sentences))
        file = tmp_path / "trees.conllu"
        file.write_text("".join(s.to_conllu() for s in numbered), encoding="utf-8")
        state = Validator(lang="ud", level=3, output=None, max_store=0).validate_files([str(file)])
        errors = (found for found in state.error_tracker if isinstance(found, Error))
        return {int(error.sentid) for error in errors if error.testclass.name == "SYNTAX"}

    return validate


def random_tree(chance):
    order = chance.sample(range(1, (size := chance.randint(2, 5)) + 1), size)
    heads = {word: chance.choice(order[:at] or [0]) for at, word in enumerate(order)}
    rows = []
    for _, head in sorted(heads.items()):
        label = chance.choice(COMMON + sorted(RELATIONS - {"root"})) if head else "root"
        suited = ONLY_TAGS.get(label, "NOUN").split() if chance.random() < 0.9 else sorted(TAGS)
        feats = "_" if label == "punct" else chance.choice(FEATS)
        rows.append((chance.choice(suited), head, label, feats))
    *columns, feats = zip(*rows, strict=True)
    return replace(Sentence.of("w" * size, *columns), feats=feats)


def test_the_rules_refuse_the_trees_that_the_validator_does(refused):
    chance = random.Random(0)
    trees = [random_tree(chance) for _ in range(1500)]
    ours = {place for place, tree in enumerate(trees) if any(rule_problems([tree]))}
    assert 300 < len(ours) < 1200
    assert [trees[place].to_conllu() for place in ours ^ refused(trees)] == []


def test_a_broken_rule_is_placed_and_a_blank_breaks_none():
    heads, labels = [3, 3, 0, NO_HEAD], ["nsubj", "csubj", "root", "_"]
    sentence = replace(Sentence.of("abcd", ["_"] * 4, heads, labels), path="a.conllu", line=5)
    assert list(map(str, rule_problems([sentence]))) == [
        "a.conllu:6: in UD, its head, word 3, has a subject already."
    ]


@pytest.mark.parametrize("kind", ["default", "graph", "dissertation"])
def test_even_a_random_networks_trees_are_valid(kind, refused):
    parser = untrained(kind)
    parsed = list(parser.stream(SENTENCES))
    assert all(map(is_tree, parsed))
    assert refused(parsed) == set()
    free = replace(parser, vocabulary=replace(parser.vocabulary, scheme=Scheme()))
    assert len(refused(list(free.stream(SENTENCES)))) > len(SENTENCES) / 2


def test_given_annotation_wins_and_the_rest_obeys():
    heads, labels = [3, 3, 0, NO_HEAD, NO_HEAD], ["nsubj", "nsubj:new", "root", "_", "_"]
    given = Sentence.of("abcde", ["PUNCT", "NOUN", "VERB", "_", "PUNCT"], heads, labels)
    (parsed,) = untrained("default").stream([given], keep=True)
    assert (parsed.upos[:3], parsed.heads[:3]) == (given.upos[:3], given.heads[:3])
    assert parsed.deprels[:3] + parsed.deprels[4:] == ("nsubj", "nsubj:new", "root", "punct")
    problems = rule_problems([replace(parsed, path="a", line=1)])
    assert [problem.place for problem in problems] == ["a:1", "a:2"]


def test_the_rules_leave_another_schemes_tags_and_relations_alone():
    old_tags = Sentence.of(
        "abcd", ["VERB", "VERB", "PRT", "."], [2, 0, 2, 2], ["aux", "root", "dep", "punct"]
    )
    sud = Sentence.of("abcd", ["NOUN"] * 4, [2, 0, 2, 3], ["subj", "root", "det", "comp:obj"])
    assert not [*rule_problems([old_tags]), *rule_problems([sud])]


def test_given_tags_get_relations_that_suit_them():
    tagged = [blanked(sentence, ["head", "deprel"]) for sentence in SENTENCES]
    parsed = list(untrained("default").stream(tagged, columns=["tree"]))
    assert [s.upos for s in parsed] == [s.upos for s in SENTENCES]
    assert not list(rule_problems(parsed))


@pytest.mark.parametrize(
    ("feats", "tag", "written"),
    [
        ("Case=Nom|Number=Sing", "NOUN", "Case=Nom|ExtPos=ADV|Number=Sing"),
        ("SG|NOM", "NOUN", "ExtPos=ADV|SG|NOM"),
        ("ExtPos=ADP", "ADP", "ExtPos=ADV"),
        ("ExtPos=ADP", "ADV", "_"),
        ("ExtPos=ADJ", "NOUN", "ExtPos=ADJ"),
    ],
)
def test_a_fixed_expression_gets_an_external_tag_that_suits(feats, tag, written):
    assert with_external_tag(feats, tag, "advmod") == written
