"""What a model says of itself: its provenance for programs, and its card for people."""

import re
from collections.abc import Collection
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from udparse.corpus import credits
from udparse.corpus.columns import FIELDS
from udparse.corpus.corpus import Corpus
from udparse.corpus.identity import file_digest, fingerprint
from udparse.corpus.seen import LISTS, is_base, make_filter
from udparse.runs.plan import Plan
from udparse.runs.records import printable

CARD = "README.md"
ROLES = ("target", "supplement", "base")
SPLITS = {"dev": "Dev set", "test": "Test set", "folds": "Cross-validation"}
SCORES = {
    "las": "LAS",
    "full_las": "LAS on whole labels",
    "uas": "UAS",
    "upos": "UPOS",
    "lemmas": "Lemmas",
    "feats": "Features",
    "xpos": "XPOS",
}


def provenance(plan: Plan) -> dict[str, Any]:
    """What the model is trained on, that of its start included. It holds no path and no text."""
    mixture, train = plan.data.mixture, plan.choice.treebank.train
    earlier = plan.start.model.provenance if plan.start.model else {}
    if plan.start.base:
        earlier = _as_base(earlier)
    corpora = list(earlier.get("corpora", []))
    if train and mixture.target.words:
        corpora.append(_credit(plan, train, mixture.target, "target"))
    for whole, used in zip(plan.data.originals, mixture.supplements, strict=True):
        corpora.append(_credit(plan, whole, used, "supplement"))
    resources = list(earlier.get("resources", []))
    for role, files in ("dictionary", plan.dictionaries), ("text", plan.texts):
        for file in files:
            digest = file_digest(file)
            resources.append({"name": printable(file.name), "sha256": digest, "role": role})
    found = earlier | {"udparse": version("udparse"), "corpora": corpora, "resources": resources}

    if plan.training.recipe.episodes:
        return found | {
            **{key: [] for key in LISTS},
            "filter": make_filter(sentence for corpus in mixture.corpora for sentence in corpus),
            "languages": sorted({each["language"] for each in corpora if each["language"]}),
        }
    for key, group in zip(LISTS, ([mixture.target], mixture.supplements), strict=True):
        fingerprints = {fingerprint(sentence) for corpus in group for sentence in corpus}
        found[key] = sorted(fingerprints.union(earlier.get(key, ())))
    return found


def _as_base(provenance: dict[str, Any]) -> dict[str, Any]:
    """What a descendant keeps of a base's provenance. None of it is the descendant's own data."""
    corpora = [*provenance.get("base", {}).get("corpora", []), *provenance["corpora"]]
    return {
        "base": {"corpora": corpora},
        "filter": provenance.get("filter", ""),
        "supplement_sentences": [each for key in LISTS for each in provenance.get(key, ())],
    }


def _credit(plan: Plan, whole: Corpus, used: Corpus, role: str) -> dict[str, Any]:
    return {
        "name": printable(Path(whole.name).name),
        "language": credits.language(whole),
        "sha256": plan.library.digest(whole),
        "licence": whole.licence,
        "contributors": credits.contributors(whole),
        "sentences": len(used.sentences),
        "words": used.words,
        "role": role,
    }


def model_card(
    provenance: dict[str, Any], results: dict[str, Any], columns: Collection[str]
) -> str:
    """A corpus that several trainings used is credited once."""
    of_base = [each | {"role": "base"} for each in provenance.get("base", {}).get("corpora", [])]
    corpora = list({each["name"]: each for each in of_base + provenance["corpora"]}.values())
    corpora.sort(key=lambda each: ROLES.index(each["role"]))
    targets = [each for each in provenance["corpora"] if each["role"] == "target"]
    by_licence: dict[str | None, list[str]] = {}
    for each in corpora:
        by_licence.setdefault(each["licence"], []).append(each["name"])
    splits = {title: results[split] for split, title in SPLITS.items() if split in results}
    scored = (key for scores in splits.values() for key in scores if scores[key] is not None)
    templates = Environment(
        loader=PackageLoader("udparse.runs", "."),
        undefined=StrictUndefined,
        finalize=_as_text,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return templates.get_template("card.md.jinja").render(
        target=targets[-1] if targets else None,
        version=provenance["udparse"],
        columns=[column.upper() for column in FIELDS if column in columns],
        is_base=is_base(provenance),
        corpora=corpora,
        resources={each["name"]: each["role"] for each in provenance["resources"]},
        languages={each.get("language") or each["name"] for each in corpora},
        by_licence=by_licence,
        terms=credits.terms,
        scored_on=Path(results["target"]).name,
        splits=splits,
        scores={key: SCORES[key] for key in scored if key in SCORES},
    )


def _as_text(value: Any) -> str:
    """A name never becomes Markdown or HTML. Within a word, `_` is no mark."""
    return re.sub(r"[\\`*\[\]<>|&~$!#]|\b_|_\b", r"\\\g<0>", printable(value))
