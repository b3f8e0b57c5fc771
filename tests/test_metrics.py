"""The metrics against plain counters and textbook definitions."""

import json
import math
import random
from collections import Counter
from dataclasses import replace
from itertools import combinations, pairwise, product

import numpy as np
import pytest

from udparse.corpus.trees import cycles
from udparse.plugin import MOVES, NO_HEAD, Corpus, Sentence, UserError, find, static_oracle
from udparse_metrics import cache, measures
from udparse_metrics import fingerprint as counting
from udparse_metrics.corpus import corpus_metrics
from udparse_metrics.families import FAMILIES
from udparse_metrics.pairs import Pair
from udparse_metrics.trees import tree_metrics


def random_sentences(seed, number=40, blanks=0.0):
    rng = random.Random(seed)

    def column(length, draw, blank="_"):
        return [blank if rng.random() < blanks else draw() for _ in range(length)]

    for _ in range(number):
        length = rng.randint(2, 12)
        order = rng.sample(range(1, length + 1), length)
        heads = {word: rng.choice(order[:at]) if at else 0 for at, word in enumerate(order)}
        yield Sentence.of(
            column(length, lambda: "".join(rng.choices("abAß𝔘", k=rng.randint(1, 9)))),
            column(length, lambda: rng.choice(["NOUN", "VERB", "ADP"])),
            [NO_HEAD if rng.random() < blanks else heads[word] for word in sorted(heads)],
            column(length, lambda: rng.choice(["obj", "nmod", "nmod:poss"])),
        )


def write(path, sentences):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(s.to_conllu() for s in sentences), encoding="utf-8")
    return Corpus(path.stem, [path])


def grams(units):
    found = (tuple(units[i : i + n]) for n in range(3, 7) for i in range(len(units) - n + 1))
    return [gram for gram in found if None not in gram]


def both(first, second):
    return None if None in (first, second) else (first, second)


def naive_counts(sentences):
    counts = {family: Counter() for family in FAMILIES}
    distinct = {
        (
            tuple(None if form == "_" else form.lower() for form in s.spellings),
            tuple(None if tag == "_" else tag for tag in s.upos),
            tuple(None if label == "_" else label.split(":")[0] for label in s.deprels),
            s.heads,
        )
        for s in sentences
    }
    for forms, tags, labels, heads in distinct:
        counts["words"].update(filter(None, forms))
        counts["chars"].update(gram for form in forms for gram in grams(form or ""))
        counts["pos"].update(grams(tags))
        counts["relations"].update(grams(labels))
        counts["pos_relations"].update(grams([*map(both, tags, labels)]))
        if NO_HEAD in heads:
            continue
        words = range(len(heads))
        for head in words:
            members = [word for word in words if word == head or heads[word] == head + 1]
            counts["governorships"].update(grams([both(w == head, labels[w]) for w in members]))
        stack, buffer, units = [], list(words), []
        for move in (MOVES[move] for move in static_oracle(np.array(heads))):
            if move == "shift":
                stack.append(buffer.pop(0))
                unit, roles = both(move, tags[stack[-1]]), {"buf": stack[-1]}
            else:
                word = stack.pop(-2 if move in ("left", "swap") else -1)
                unit, roles = move, {"dep": word}
                if move == "swap":
                    buffer.insert(0, word)
                elif move != "root":
                    unit, roles["gov"] = both(move, labels[word]), stack[-1]
            units.append(unit)
            for role, word in roles.items() if unit else ():
                counts["pos_arcs"].update([(role, tags[word], unit)] if tags[word] else [])
                counts["char_arcs"].update((role, g, unit) for g in grams(forms[word] or ""))
        counts["transitions"].update(grams(units))
    return counts


def naive_metrics(own, other):
    tokens, others = own.total(), other.total()
    shared = own.keys() & other.keys()
    norms = math.hypot(*own.values()) * math.hypot(*other.values())
    values = {
        "ttr": len(own) / tokens,
        "types": len(own),
        "left_mass": sum(n for n in own.values() if n > tokens / len(own)) / tokens,
        "entropy": -sum(n / tokens * math.log2(n / tokens) for n in own.values()),
        "cosine": sum(own[t] * other[t] for t in shared) / norms,
        "cross_entropy": -sum(own[t] / tokens * math.log2(other[t] / others) for t in shared),
    }
    reverse = -sum(other[t] / others * math.log2(own[t] / tokens) for t in shared)
    return values | {"reverse_cross_entropy": reverse}


def assert_equals_naive(corpus, other):
    own, theirs = naive_counts(corpus), naive_counts(other)
    expected = {family: naive_metrics(own[family], theirs[family]) for family in FAMILIES}
    expected["aggregate"] = {
        name: np.mean([row[name] for row in expected.values()]) for name in expected["pos"]
    }
    values = corpus_metrics(corpus, other)
    for family, row in expected.items():
        row |= {f"{name}_ttr": row[name] * row["ttr"] for name in ("cosine", "cross_entropy")}
        assert {name: values[f"{name}.{family}"] for name in row} == pytest.approx(row)
    for family, counts in own.items():
        assert sorted(cache.fingerprint(corpus).counts[family].counts) == sorted(counts.values())


@pytest.mark.parametrize(("seed", "blanks", "batch"), [(0, 0, 10**5), (1, 0.1, 10**5), (2, 0.1, 9)])
def test_every_family_equals_a_naive_count(seed, blanks, batch, monkeypatch):
    monkeypatch.setattr(counting, "BATCH_WORDS", batch)
    sentences = list(random_sentences(seed, blanks=blanks))
    repeated = Corpus.of("repeated", sentences + sentences[:15])
    assert_equals_naive(repeated, Corpus.of("other", random_sentences(seed + 10)))
    assert corpus_metrics(repeated)["surface.words"] == repeated.words


@pytest.mark.parametrize("shared", [0, 5])
def test_joined_supplements_count_as_one_corpus(tmp_path, shared):
    first, second = list(random_sentences(3)), list(random_sentences(4))
    a = write(tmp_path / "a/a.conllu", first)
    b = write(tmp_path / "b/b.conllu", second + first[:shared])
    joined = Corpus("joined", a.files + b.files)
    assert len(cache.pieces(joined)) == (1 if shared else 2)
    assert_equals_naive(Corpus.of("target", random_sentences(5)), joined)


def test_real_treebanks_equal_a_naive_count(ud):
    assert_equals_naive(find("lt_hse").corpus, find("hsb_ufal").corpus)


def test_transition_ttr_of_real_treebanks(ud):
    expected = {"hsb_ufal": 0.83, "lt_hse": 0.72, "mt_mudt": 0.41, "en_lines": 0.29}
    found = {n: cache.fingerprint(find(n).corpus).counts["transitions"].ttr for n in expected}
    assert found == pytest.approx(expected, abs=0.01)


def test_klcpos3_equals_its_definition():
    def trigrams(corpus):
        padded = [("#", "#", *sentence.upos, "#", "#") for sentence in corpus]
        return Counter(tags[i : i + 3] for tags in padded for i in range(len(tags) - 2))

    target = Corpus.of("target", random_sentences(6))
    source = Corpus.of("source", random_sentences(7, number=4))
    p, q = trigrams(target), trigrams(source)
    q.update(dict.fromkeys(p.keys() - q.keys(), 0.5))
    kl = sum(n / p.total() * math.log(n / p.total() / (q[t] / q.total())) for t, n in p.items())
    assert Pair(target, source).value("klcpos3") == pytest.approx(kl)
    assert Pair(target, target).value("klcpos3") == pytest.approx(0)


def naive_tree_metrics(heads):
    words = range(1, len(heads) + 1)
    arcs = [(heads[word - 1], word) for word in words if heads[word - 1]]

    def path(word):
        return [word, *path(heads[word - 1])] if word else []

    def distance(a, b):
        return min(i + path(b).index(top) for i, top in enumerate(path(a)) if top in path(b))

    yields = [[word for word in words if head in path(word)] for head in words]
    return {
        "swaps_per_sentence": [MOVES[m] for m in static_oracle(np.array(heads))].count("swap"),
        "non_projective": any(
            h not in path(w) for h, d in arcs for w in range(min(h, d), max(h, d))
        ),
        "non_planar": any(min(x) < min(y) < max(x) < max(y) for x in arcs for y in arcs),
        "ill_nested": any(
            a < b < c < d
            for x, y in product(yields, yields)
            if not set(x) & set(y)
            for (a, c), (b, d) in product(combinations(x, 2), combinations(y, 2))
        ),
        "gap_degree": max(sum(b - a > 1 for a, b in pairwise(y)) for y in yields),
        "depth": sum(len(path(word)) - 1 for word in words) / len(words),
        "dependents_per_governor": len(arcs) / len({head for head, _ in arcs}),
        "neighbour_distance": sum(distance(a, b) for a, b in pairwise(words)) / len(arcs),
        "relative_governor_distance": sum(h - d for h, d in arcs) / len(arcs),
        "absolute_governor_distance": sum(abs(h - d) for h, d in arcs) / len(arcs),
    }


@pytest.mark.parametrize("length", range(2, 7))
def test_tree_metrics_on_every_small_tree(length):
    candidates = product(range(length + 1), repeat=length)
    trees = [heads for heads in candidates if heads.count(0) == 1 and not any(cycles(heads))]
    assert len(trees) == length ** (length - 1)
    for heads in trees:
        assert tree_metrics([Sentence.of("w" * length, heads=heads)]) == naive_tree_metrics(heads)


def test_further_roots_hang_from_the_first():
    two = Sentence.of(["aaa", "bbb", "ccc"], "XYZ", [0, 0, 2], ["root", "root", "obj"])
    one = replace(two, heads=(0, 1, 2))
    assert corpus_metrics(Corpus.of("two", [two])) == corpus_metrics(Corpus.of("one", [one]))


@pytest.mark.parametrize(
    ("sentences", "cause"),
    [([], "nothing to count"), ([Sentence.of("abc", heads=[0, 3, 2])], "cycle")],
)
def test_an_unusable_corpus_is_refused(sentences, cause):
    with pytest.raises(UserError, match=cause):
        corpus_metrics(Corpus.of("bad", sentences))


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("UDPARSE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "RECENT", 0)
    monkeypatch.setattr(cache, "_recent", {})
    return tmp_path / "cache"


def test_the_cache_follows_content_not_names(tmp_path, own_cache, monkeypatch):
    corpus = write(tmp_path / "a.conllu", random_sentences(1))
    before = corpus_metrics(corpus)
    with monkeypatch.context() as patch:
        patch.delattr(counting.Fingerprint, "count")
        assert corpus_metrics(write(tmp_path / "b.conllu", corpus.sentences)) == before
    edited = write(tmp_path / "a.conllu", random_sentences(2, number=7))
    assert cache.fingerprint(corpus).sizes["sentences"] == 7
    assert cache.fingerprint(edited).sizes["words"] == edited.words


def test_fingerprints_counted_directly_are_told_apart():
    first, second = (counting.Fingerprint.count(random_sentences(seed)) for seed in (1, 2))
    assert measures.cross("cosine", "pos", first, [first]) == pytest.approx(1)
    assert measures.cross("cosine", "pos", first, [second]) < 1


def test_a_file_that_changes_while_counted_is_not_cached(tmp_path, own_cache, monkeypatch):
    corpus, count = write(tmp_path / "a.conllu", random_sentences(1)), counting.Fingerprint.count

    def edit_and_count(*arguments):
        write(corpus.files[0], random_sentences(2))
        return count(*arguments)

    monkeypatch.setattr(counting.Fingerprint, "count", edit_and_count)
    with pytest.raises(UserError, match="changed while"):
        cache.fingerprint(corpus)
    assert not list(own_cache.rglob("*.npy"))


@pytest.mark.parametrize("kept", [0, 20, 5000])
def test_a_damaged_cache_is_counted_again(tmp_path, own_cache, kept):
    corpus = write(tmp_path / "a.conllu", random_sentences(1))
    before = corpus_metrics(corpus)
    [file] = own_cache.rglob("*.npy")
    whole = file.read_bytes()
    file.write_bytes(whole[:kept])
    assert corpus_metrics(corpus) == before
    assert file.read_bytes() == whole


def test_an_unwritable_cache_is_only_a_note(own_cache, cli):
    own_cache.touch()
    outcome = cli("metrics", "corpus=sample_target")
    assert (outcome.status, outcome.err.count("Cannot cache")) == (0, 1)


def test_workers_may_race_for_one_entry(tmp_path, own_cache, monkeypatch):
    monkeypatch.setattr(cache, "BYTES_A_WORKER", 1)
    corpus = write(tmp_path / "a.conllu", random_sentences(1))
    (broken := tmp_path / "broken.conllu").write_text("1\tshort\n")
    cache.prefetch([corpus, Corpus("broken", [broken])], threads=2)
    [file] = own_cache.rglob("*.npy")
    reader = cache.fingerprint(corpus)
    before = reader.counts["pos"].entropy
    cache._fill(corpus, file)  # a slower process finishes while this one has the file mapped
    assert reader.counts["pos"].entropy == before
    assert list(file.parent.iterdir()) == [file]


def test_the_command_in_each_format(cli):
    arguments = "metrics", "corpus=sample_target", "against=[sample_related,sample_unrelated]"
    document = json.loads(cli(*arguments, "format=json").out)
    assert list(document["ttr"]) == [*FAMILIES, "aggregate"]
    assert document["expected"]["low"] < document["expected"]["las"] < document["expected"]["high"]
    rows = dict(line.split("\t") for line in cli(*arguments, "format=tsv").out.splitlines())
    assert float(rows["cosine.pos"]) == document["cosine"]["pos"]
    assert f"{document['ttr']['transitions']:.3f}" in cli(*arguments).out
    held_out = json.loads(cli(*arguments[:2], "against=test", "format=json").out)
    assert held_out["cosine"]["words"] > document["cosine"]["words"]
    assert "has no dev set" in cli(*arguments[:2], "against=dev").err


def test_the_command_on_text_alone(cli, tmp_path):
    write(tmp_path / "text.conllu", [Sentence.of(s.forms) for s in random_sentences(1)])
    outcome = cli("metrics", f"corpus={tmp_path}/text.conllu", "format=json")
    document = json.loads(outcome.out)
    assert (document["families"], document["ttr"]["pos"]) == (["chars", "words"], None)
    assert "chars, words" in outcome.err
    assert "expected" not in document
