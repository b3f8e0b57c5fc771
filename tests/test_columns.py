"""Lemmas, XPOS and features: what is learned from whom, and which cells a prediction may change."""

import unicodedata
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_train import BRIEFLY, RELATED, TARGET, results, write

import udparse
from udparse.cli.main import main
from udparse.corpus.columns import FIELDS, blanked
from udparse.corpus.sentence import NO_HEAD, Sentence
from udparse.pipeline.features import attribute, split_features
from udparse.pipeline.inventory import Inventory
from udparse.pipeline.lemmas import Edit, Lemmatiser

TEST = TARGET.test.sentences
ALL = "columns=[lemma,xpos,feats]"


def with_xpos(corpus, prefix):
    return [replace(s, xpos=tuple(prefix + tag.lower() for tag in s.upos)) for s in corpus]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """The supplement has XPOS tags and features that the target has not."""
    folder = tmp_path_factory.mktemp("columns")
    foreign = [
        replace(
            s, feats=tuple(f.replace("Plur", "Dual").replace("Tense", "Evident") for f in s.feats)
        )
        for s in with_xpos(RELATED.sentences[:25], "theirs-")
    ]
    files = {
        "target": write(folder / "target.conllu", with_xpos(TARGET.train, "ours-")),
        "test": write(folder / "test.conllu", with_xpos(TEST, "ours-")),
        "supplements": write(folder / "other.conllu", foreign),
    }
    keys = "recipe=quick", "recipe.segmentation=true", ALL, "threads=1", f"out={folder / 'run'}"
    main(["train", *keys, *(f"{key}={file}" for key, file in files.items())])
    return folder / "run"


@pytest.fixture(scope="module")
def parser(run):
    return udparse.load(run)


def test_each_column_is_learned(run):
    scores = results(run)["test"]
    copied = sum(form == lemma for s in TEST for form, lemma in zip(s.forms, s.lemmas, strict=True))
    assert scores["lemmas"] > 100 * copied / TARGET.test.words + 15
    assert scores["xpos"] == pytest.approx(scores["upos"], abs=1)
    assert scores["feats"] > 60


def test_labels_are_the_targets_and_suit_the_tag(parser):
    suited = {
        (tag, attribute(feature))
        for s in TARGET.train
        for tag, cell in zip(s.upos, s.feats, strict=True)
        for feature in split_features(cell)
    }
    own = {f for s in TARGET.train for cell in s.feats for f in split_features(cell)}
    for sentence in parser.stream(RELATED):
        for tag, xpos, cell in zip(sentence.upos, sentence.xpos, sentence.feats, strict=True):
            features = split_features(cell)
            assert xpos.startswith("ours-")
            assert features == sorted(features, key=str.lower)
            assert own.issuperset(features)
            assert suited.issuperset((tag, attribute(feature)) for feature in features)


def test_a_supplement_teaches_only_the_attributes_that_it_uses():
    def words(*cells):
        tree = Sentence.of("ab", ["NOUN"] * 2, [0, 1], ["root", "dep"])
        return [replace(tree, feats=cells, lemmas=("x", "y"), xpos=("p", "q"))]

    target, supplement = words("Case=Nom|Number=Sing", "_"), words("Number=Dual", "_")
    inventory = Inventory().extended(FIELDS, target, supplement)
    (own,), (other,) = inventory.taught_by(target, True), inventory.taught_by(supplement, False)
    (partial,) = inventory.taught_by([replace(target[0], heads=(0, NO_HEAD))], True)
    assert own.feats == ("Case=Nom|Number=Sing", "Case=|Number=")
    assert partial.feats == ("Case=Nom|Number=Sing", "_")
    assert (other.feats, other.lemmas, other.xpos) == (
        ("Number=Dual", "Number="),
        *[("_", "_")] * 2,
    )


def test_a_column_that_was_not_learned_stays_as_the_input_had_it(cli, tmp_path, trained):
    target = write(tmp_path / "mine.conllu", [blanked(s, ["feats"]) for s in TARGET.train])
    assert not cli("train", *BRIEFLY, ALL, f"target={target}", f"out={tmp_path / 'run'}").status
    marked = with_xpos(TEST, "mine-")
    for model, fields in (tmp_path / "run", ["feats", "xpos"]), (trained, ["lemmas", "feats"]):
        for before, after in zip(marked, udparse.load(model).stream(marked), strict=True):
            assert all(getattr(before, field) == getattr(after, field) for field in fields)
    assert "lemmas" not in results(trained)["test"]
    with pytest.raises(udparse.UserError, match="has not learned lemma"):
        udparse.load(trained).parse([["can"]], columns=["lemma"])


@given(columns=st.sets(st.sampled_from(list(FIELDS)), min_size=1), place=st.integers(0, 9))
def test_only_the_named_columns_are_written(parser, columns, place):
    sentence = blanked(TEST[place], columns)
    (parsed,) = parser.stream([sentence], columns=[name.upper() for name in columns])
    assert blanked(parsed, columns) == sentence
    assert all(parsed != blanked(parsed, [name]) for name in columns)


def test_a_given_tag_decides_which_features_suit(parser):
    (parsed,) = parser.stream([Sentence.of(["mariñeiros"], ["PUNCT"])], columns=["feats", "xpos"])
    assert (parsed.feats, parsed.xpos) == (("_",), ("ours-punct",))


def test_keep_fills_blanks_but_beside_a_tree_no_features_is_a_value(parser):
    whole = blanked(TEST[0], ["feats", "lemma"])
    whole = replace(whole, lemmas=("MINE", *whole.lemmas[1:]))
    with_tree, without = parser.stream([whole, blanked(whole, ["head"])], keep=True)
    assert with_tree.lemmas[0] == "MINE"
    assert "_" not in with_tree.lemmas + with_tree.xpos
    assert set(with_tree.feats) == {"_"} != set(without.feats)


def test_raw_text_gets_every_column(parser):
    first, second = parser.parse("Os mariñeiros saíron do porto. A avoa vive nunha aldea.")
    assert first.metadata["text"] == "Os mariñeiros saíron do porto."
    assert [word.form for word in second][3:6] == ["nunha", "en", "unha"]
    assert (first[1].lemma, first[1].feats["Number"], first[1].head) == ("mariñeiro", "Plur", 3)


def test_init_adds_values_and_keeps_what_it_knew(cli, run, tmp_path):
    new = replace(TEST[0], feats=("Abbr=Yes", *TEST[0].feats[1:]))
    more = write(tmp_path / "more.conllu", [new])
    keys = f"target={more}", f"init={run}", "test=sample_target", f"out={tmp_path / 'run'}"
    assert not cli("train", *BRIEFLY, "recipe.segmentation=true", *keys).status
    later = udparse.load(tmp_path / "run")
    assert "Abbr=Yes" in later.vocabulary.inventory.feats
    assert results(tmp_path / "run")["test"]["feats"] > results(run)["test"]["feats"] - 10
    assert "en" in [word.form for word in later.parse("Vive nunha aldea.")[0]]


def test_init_leaves_alone_what_the_new_target_lacks_and_keeps_the_rest(cli, run, tmp_path):
    """Here `nunha` is one word and `avoa` two, so the earlier segmenter does not suit."""
    text = "# text = avoa nunha\n1-2\tavoa" + "\t_" * 8 + "\n"
    words = enumerate(["av", "oa", "nunha"], 1)
    text += "".join(f"{n}\t{w}\t_\tX\t_\tAbbr=Yes\t{n - 1}\tdep\t_\t_\n" for n, w in words)
    (other := tmp_path / "other.conllu").write_text((text + "\n") * 4, encoding="utf-8")
    keys = f"target={other}", f"init={run}", "recipe.segmentation=true", f"out={tmp_path / 'run'}"
    assert not cli("train", *BRIEFLY, *keys).status
    later = udparse.load(tmp_path / "run")
    assert later.columns == {"upos", "feats", "head", "deprel"}
    assert [word.form for word in later.parse("avoa nunha")[0]] == ["avoa", "av", "oa", "nunha"]


def test_lemmas_and_features_as_people_type_them_are_learned_tidy():
    def typed(cell):
        return "|".join(reversed(cell.lower().split("|")))

    untidy = [
        replace(
            s,
            lemmas=tuple(unicodedata.normalize("NFD", f"{lemma} ") for lemma in s.lemmas),
            feats=tuple(map(typed, s.feats)),
        )
        for s in TARGET.train
    ]
    clean = Inventory().extended(FIELDS, TARGET.train.sentences, ())
    assert Inventory().extended(FIELDS, untidy, ()) == clean
    assert clean.taught_by(untidy, True) == clean.taught_by(TARGET.train.sentences, True)


def test_a_lemma_has_no_space_at_its_ends(parser):
    words = [f"{stem} {ending}" for stem in ("can", "Porto") for ending in ("s", "a", "ou", "os")]
    lemmas = [word.lemma for word in parser.parse([words])[0]]
    assert lemmas == [lemma.strip() for lemma in lemmas]


def test_a_lemma_given_without_a_tag_serves_every_tag():
    assert Lemmatiser({"fun": {"_": "ir"}}).look_up("Fun", "VERB") == "ir"


@given(st.text("abc", min_size=1, max_size=8), st.text("abc", min_size=1, max_size=8))
def test_an_edit_turns_its_word_into_its_lemma(word, lemma):
    prefix, new_prefix, suffix, new_suffix = Edit.between(word, lemma)
    assert new_prefix + word.removeprefix(prefix).removesuffix(suffix) + new_suffix == lemma


@pytest.mark.parametrize(
    ("word", "lemma"),
    [("gesagt", "sagen"), ("İzler", "iz"), ("İzler", "İz"), ("KUŞLAR", "kuş")],
)
def test_a_new_word_is_offered_the_edits_of_known_ones(word, lemma):
    pairs = {"gemacht": "machen", "evler": "ev", "atlar": "at"}
    assert lemma in Lemmatiser({w: {"X": pairs[w]} for w in pairs}).candidates(word).lemmas


@pytest.mark.parametrize("broken", ["=a=b", "=", "Case=", " = x", "Case= "])
def test_a_feature_without_a_name_or_a_value_is_not_learned(broken):
    assert split_features(f"{broken}|number=sing") == ["Number=Sing"]
