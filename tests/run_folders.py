"""Folders that look like finished runs, made without training."""

import json

from udparse.plugin import Corpus, find, subsample

SENTENCES, WORDS = 40, 20


def digest(corpus):
    return Corpus.of(corpus.name, corpus).digest


def facts(corpus, used=None):
    used = used or corpus
    names = {"name": corpus.name, "files": list(map(str, corpus.files)), "sha256": digest(corpus)}
    return names | {"sentences": len(used.sentences), "words": used.words}


def write_run(folder, supplements=(), seed=0, right=8, split="test", seconds=10, **changes):
    """A finished run that gets `right` words of each sentence right, or a list of that."""
    target = changes.pop("target", None) or find("sample_target").corpus
    named = changes.pop("named", "auto")
    supplements = [find(s).corpus if isinstance(s, str) else s for s in supplements]
    identity = {"selection": {}, "cap": None, "fine_tune": True, "recipe": {"dropout": 0.25}}
    identity |= {"target_sentences": None, "target_words": None, "seed": seed}
    identity |= {"the target data": digest(target), "the dev data": None, "the test data": split}
    identity |= {"the supplements": [[f"{s.digest}{seed}", 1.0] for s in supplements]} | changes
    used = subsample(target, seed, identity["target_sentences"], None)
    results = {"seconds": seconds, "target": target.name, "seed": seed}
    results["data"] = {"target": facts(target, used), "supplements": list(map(facts, supplements))}
    results["curve"] = [{"epoch": e, "loss": 5 / e, "dev_las": 9.0 * e} for e in (1, 2, 3)]
    if split:
        rights = right if isinstance(right, list) else [right] * SENTENCES
        results[split] = {"las": 100 * sum(rights) / WORDS / len(rights), "uas": 70, "upos": None}
        results[f"{split}_counts"] = [[WORDS, each] for each in rights]
    folder.mkdir(parents=True)
    for name, document in ("run.json", {"identity": identity}), ("results.json", results):
        (folder / name).write_text(json.dumps({"format_version": 1} | document))
    (folder / "config.yaml").write_text(json.dumps({"supplements": named}))
