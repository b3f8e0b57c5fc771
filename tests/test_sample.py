import json
from itertools import combinations

import pytest
from udtools.validator import Validator

from udparse.corpus.corpus import Corpus
from udparse.corpus.treebank import find, find_pool

NAMES = ["sample_target", "sample_related", "sample_unrelated"]


@pytest.mark.parametrize("name", NAMES)
def test_passes_level_2_of_the_official_validator(name):
    assert Validator(level=2).validate_files([str(file) for file in find(name).files]).passed()


@pytest.mark.parametrize("name", NAMES)
def test_states_its_licence_and_who_labelled_it(name):
    corpus = find(name).corpus
    assert corpus.licence == "CC0 1.0"
    assert "model-labelled" in corpus.files[0].with_name("README.md").read_text(encoding="utf-8")


def test_the_other_two_are_the_pool():
    assert [corpus.name for corpus in find_pool(find("sample_target"))] == NAMES[1:]


def test_no_sentence_occurs_twice():
    everything = Corpus("all", [file for name in NAMES for file in find(name).files]).sentences
    assert len({sentence.forms for sentence in everything}) == len(everything)


def test_the_target_has_multiword_tokens_and_crossing_arcs():
    def crosses(heads):
        arcs = sorted(sorted(arc) for arc in enumerate(heads, 1))
        return any(a < c < b < d for (a, b), (c, d) in combinations(arcs, 2))

    target = find("sample_target")
    assert all(any(s.inserts for s in split) for split in (target.train, target.test))
    assert any(crosses(sentence.heads) for sentence in target.train)


def test_only_the_related_candidate_is_recommended(cli):
    ranked = cli("rank", "target=sample_target", "scorer=cosine_ttr", "format=json")
    candidates = json.loads(ranked.out)["candidates"]
    assert [(c["name"], c["recommended"]) for c in candidates] == [
        ("sample_related", True),
        ("sample_unrelated", False),
    ]
