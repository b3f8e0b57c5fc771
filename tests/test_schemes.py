"""A parser writes what its target's annotators typed, in whatever scheme."""

import io
import random
from dataclasses import replace

import pytest
from test_train import BRIEFLY, TARGET, write

import udparse
from udparse.corpus.checks import feature_problems, other_scheme
from udparse.corpus.columns import FIELDS, TREE, blanked
from udparse.corpus.labels import foreign
from udparse.corpus.reader import parse
from udparse.corpus.sentence import Sentence
from udparse.pipeline.inventory import Inventory
from udparse.pipeline.lemmas import Lemmatiser
from udparse.pipeline.scheme import Scheme
from udparse.pipeline.tokens import to_tokens

ALONE = *BRIEFLY, "supplements=none", "test=none", "columns=[lemma,xpos,feats]"
NOUNS = ["puella", "nauta", "regina", "agricola"]


def clause(subject, thing, root):
    head, tag = ("videt", "v") if root == "Pred" else ("ecce", "adv")
    words = [subject, f"{thing}m", head]
    tree = Sentence.of(words, ["n", "n", tag], [3, 3, 0], ["Sb", "Obj", root])
    feats = "num=s|cas=n", "num=s|cas=a", "tmp=PRS|SG|3" if root == "Pred" else "DEIX"
    return replace(tree, lemmas=(subject, thing, head), feats=feats)


PRAGUE = [clause(a, b, "ExD" if b == "nauta" else "Pred") for a in NOUNS for b in NOUNS]


def reread(sentences):
    return list(parse(io.StringIO("".join(sentence.to_conllu() for sentence in sentences))))


def test_another_schemes_labels_are_read_as_typed_and_slips_in_ud_forgiven():
    assert reread(PRAGUE) == PRAGUE
    assert other_scheme(PRAGUE[:1])
    assert other_scheme([Sentence.of("ab", (), [-1, 1], ["_", "comp:aux/m"])])
    unlabelled = [Sentence.of(["a"])] * 200
    assert reread(unlabelled + PRAGUE)[200:] == PRAGUE

    ud = list(TARGET.train.sentences)
    last = ud[-1]
    slip = replace(
        last, upos=tuple(map(str.lower, last.upos)), deprels=tuple(map(str.title, last.deprels))
    )
    assert reread([*ud[:-1], slip]) == ud
    assert not other_scheme(ud)


def test_another_scheme_is_learned_and_written_as_typed_after_a_start_in_ud(cli, trained, tmp_path):
    keys = f"target={write(tmp_path / 'prague.conllu', PRAGUE * 4)}", f"out={tmp_path / 'run'}"
    done = cli("train", *ALONE, *keys, f"init={trained}", "recipe.phases.target.passes=20")
    assert not done.status, done.err
    parser = udparse.load(tmp_path / "run")
    assert list(parser.stream(Sentence.of(s.forms) for s in PRAGUE)) == PRAGUE
    assert list(parser.stream(PRAGUE, keep=True)) == PRAGUE
    for column in parser.columns:
        assert (
            list(parser.stream((blanked(s, [column]) for s in PRAGUE), columns=[column])) == PRAGUE
        )
    for sentence in parser.stream(TARGET.test):
        assert set(sentence.upos) <= {"n", "v", "adv"}
        for head, label in zip(sentence.heads, sentence.deprels, strict=True):
            assert label in (("Sb", "Obj") if head else ("Pred", "ExD"))


def test_the_scheme_is_the_targets_or_failing_that_the_supplements():
    ud = TARGET.train.sentences
    assert Scheme.learned(None, ud, PRAGUE) == Scheme(rules=True)
    prague = Scheme(tags=["adv", "n", "v"], relations=["Obj", "Sb"], roots=["Pred", "ExD"])
    assert Scheme.learned(Scheme(rules=True), PRAGUE, ud) == prague
    assert Scheme.learned(None, (), PRAGUE) == prague
    assert Scheme.learned(prague, PRAGUE[:1], ()) == prague


def test_an_earlier_models_trees_are_kept_only_with_the_tags_that_they_were_built_on():
    ud, own = ([blanked(s, TREE) for s in corpus] for corpus in (TARGET.train, PRAGUE))
    assert Scheme.learned(Scheme(rules=True), ud, ()).trees
    assert not Scheme.learned(Scheme(rules=True), own, ()).trees
    assert Scheme.learned(Scheme.learned(None, PRAGUE, ()), own, ()).trees


def test_uds_first_version_is_another_scheme():
    common = {"nsubj": 90, "det": 90, "case": 90, "nmod": 90, "root": 60, "neg": 5}
    assert foreign(common | {"dobj": 20})
    assert not foreign(common | {"dobj": 3, "obj": 17})


@pytest.mark.parametrize("cell", ["Tense=Pres|3SG", "Number=Sing|class=ii", "NOM|SG", "cas=n"])
def test_a_projects_own_features_stay_as_typed_among_uds(cell):
    slips = "Number=Plur|case=acc", "number[psor]=sing"
    target = [replace(Sentence.of("abcd"), feats=(cell, "Case=Nom|Mood=Ind", *slips))]
    inventory = Inventory().extended(FIELDS, target, ())
    (taught,) = inventory.taught_by(target, own=True)
    table = inventory.feature_table
    written = [table.cell(tuple(table.gold(each).clip(0))) for each in taught.feats]
    assert written == [cell, "Case=Nom|Mood=Ind", "Case=Acc|Number=Plur", "Number[psor]=Sing"]


def test_a_parser_trained_with_no_trees_writes_none(cli, tmp_path):
    target = write(tmp_path / "tags.conllu", [blanked(s, TREE) for s in TARGET.train])
    done = cli("train", *ALONE, f"target={target}", f"out={tmp_path / 'run'}")
    assert not done.status, done.err
    parser, gold = udparse.load(tmp_path / "run"), TARGET.test.sentences[0]
    bare, given = parser.stream([Sentence.of(gold.forms), gold])
    assert bare == blanked(bare, TREE)
    assert "_" not in bare.upos + bare.lemmas
    assert (given.heads, given.deprels) == (gold.heads, gold.deprels)
    with pytest.raises(udparse.UserError, match="trained on none"):
        parser.parse([["can"]], confidence=True)


def test_a_feature_that_cannot_be_learned_is_reported():
    sentence = replace(Sentence.of("ab"), feats=("NOM|SG", "Case=|Number=Sing"), path="a", line=1)
    assert list(map(str, feature_problems([sentence]))) == [
        "a:2: the feature 'Case=' is incomplete."
    ]


def test_no_table_of_the_inventory_keeps_the_order_of_reading():
    def stored(inventory, sentences):
        return repr(inventory.extended(FIELDS, sentences, ()))

    sentences = [*TARGET.train.sentences, *PRAGUE]
    shuffled = random.Random(0).sample(sentences, len(sentences))
    assert stored(Inventory(), sentences) == stored(Inventory(), shuffled)
    release = Inventory(lemma={word: {"X": word} for word in ("the", "secret", "story")})
    words = list(release.extended(FIELDS, sentences, ()).lemma)
    assert "secret" in words
    assert words == sorted(words)


@pytest.mark.parametrize(
    "address",
    [
        "https://example.org/Docs/Novas",
        "www.Novas.gal",
        "Ana@example.org",
        "novas.gal/Docs",
        "#Novas",
    ],
)
def test_an_address_is_its_own_lemma(address):
    lemmatiser = Inventory().extended(FIELDS, TARGET.train.sentences, ()).lemmatiser
    assert lemmatiser.lemmatise([address], ["NOUN"], score=None) == [address]


def test_a_capital_i_is_dotless_where_the_language_has_that_letter():
    light, river = "\u0131\u015f\u0131k", "\u0131rmak"
    turkish = Lemmatiser({f"{light}lar": {"NOUN": light}, "izler": {"NOUN": "iz"}})
    assert turkish.look_up(f"{light}lar".title(), "NOUN") == light
    assert turkish.look_up("İzler", "NOUN") == turkish.look_up("Izler", "NOUN") == "iz"
    assert river in turkish.candidates("Irmaklar").lemmas
    assert "idea" in Lemmatiser({"inks": {"NOUN": "ink"}}).candidates("Ideas").lemmas


@pytest.mark.parametrize(("feats", "label"), [("Typo=Yes", "dep"), ("_", "goeswith")])
def test_a_misspelt_word_gives_no_lemma_to_a_real_one(feats, label):
    tree = Sentence.of(["sun", "flower", "rains"], ["NOUN"] * 3, [0, 1, 1], ["root", label, "dep"])
    typo = replace(tree, lemmas=("sunflower", "_", "rain"), feats=(feats, "_", "_"))
    inventory = Inventory().extended(FIELDS, [typo], ())
    assert inventory == Inventory(lemma={"rains": {"NOUN": "rain"}})
    assert inventory.taught_by([typo], own=True)[0].lemmas == ("_", "_", "rain")


def test_the_python_api_keeps_a_clitics_equals_sign():
    sentence = replace(Sentence.of(["minani"]), misc=("MSeg=mina=ni|SpaceAfter=No",))
    assert to_tokens(sentence)[0].misc == {"MSeg": "mina=ni", "SpaceAfter": "No"}
