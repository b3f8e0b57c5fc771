"""`udparse rank`."""

import logging
from collections.abc import Sequence
from typing import Any, Literal

from udparse.corpus.checks import examine
from udparse.corpus.corpus import Corpus
from udparse.corpus.formats import format_of
from udparse.corpus.reader import suffix
from udparse.corpus.treebank import Treebank, find, find_pool
from udparse.display import print_json, print_tsv
from udparse.errors import UserError
from udparse.mixing import ranking
from udparse.mixing.pool import Licences, limited
from udparse.pipeline.folder import BASE, find_model

log = logging.getLogger(__name__)


def rank(
    target: str,
    pool: list[str] | None = None,
    licences: Licences = "any",
    exclude: Sequence[str] = (),
    scorer: dict[str, Any] | None = None,
    base: str = "true",
    threads: int | None = None,
    format: Literal["table", "json", "tsv"] = "table",
) -> None:
    """Say which treebanks will help a target, before any training.

    A target with only tags, or only word forms, is ranked on what it has.

    Keys:
      target=    a UD code, a CoNLL-U file, a treebank's folder, or raw text in a .txt file
      pool=      the candidates: codes, files or folders (every other treebank on disk)
      licences=  permissive leaves out all but CC0, public domain, CC BY and CC BY-SA treebanks
      exclude=   languages or treebanks to leave out of the pool, such as Polish,cs_cltt
      scorer=    gain (default): the LAS that a candidate will add, with a 90% interval;
                 Gokcen's cosine_ttr, cosine, cross_entropy, cross_entropy_ttr, klcpos3,
                 reverse_cross_entropy; a baseline: ttr, target_size, supplement_size, total_size,
                 size_ratio, same_language, same_genus, same_family, same_script, sameness;
                 or a plugin's (see udparse plugins)
      scorer.threshold=  the score to pass (the scorer's own)
      scorer.fitted=     for all but gain: the thresholds that `udparse thresholds save=` wrote
      scorer.family=     for n-gram scorers: aggregate (default), chars, words, pos, relations,
                         pos_relations, governorships, transitions, char_arcs or pos_arcs
      scorer.language=   for same_* scorers: the target's language, if it is not a UD treebank
      base=      what the run will start from: true (the base model, as in train), false
                 (nothing, as with recipe=quick), or a base model's folder
      threads=   the most processes to count with (one a core)
      format=    table (default), json or tsv

    Examples:
      udparse rank target=sample_target
      udparse rank target=hsb_ufal pool=pl_pdb,ru_gsd
      udparse rank target=tagged.conllu scorer=klcpos3 format=json
      udparse rank target=kk_ktb scorer=cosine scorer.family=transitions
    """
    judge = ranking.create_scorer(scorer)
    threshold = float(judge.threshold)
    name = ranking.scorer_name(scorer)
    treebank = find(target)
    corpora = limited(find_pool(treebank, pool), licences, exclude)
    if not corpora:
        raise UserError(
            f"There is no treebank besides {treebank.name} to rank. Name some with pool=, set "
            "UD_TREEBANKS to a UD release's folder, or download some:\n"
            "  udparse fetch treebanks=pl_pdb,tr_boun"
        )
    start = _start(base, treebank)
    candidates = ranking.rank(_tokenised(treebank.corpus), corpora, scorer, threads, start)
    if not candidates:
        raise UserError("No corpus of the pool could be scored. Mend them, or name others.")
    rows = [candidate.describe() for candidate in candidates]
    if format == "json":
        print_json(
            {"target": treebank.name, "scorer": name, "base": bool(start), "candidates": rows}
        )
    elif format == "tsv":
        print_tsv(rows)
    else:
        ranking.print_ranking(candidates)
    passed = sum(each.same_scheme and each.score > threshold for each in candidates)
    summary = "%s: %d of %d candidates pass the threshold of %.3f for %s."
    if hasattr(judge, "start_from"):
        summary += f" The gains are for a run from {'the base model' if start else 'nothing'}."
    log.info(summary, name, passed, len(candidates), threshold, treebank.name)


def _start(base: str, treebank: Treebank) -> ranking.Base:
    """As in `train`, a base model is not used if it was trained on the dev or test set."""
    from udparse.mixing.library import Model

    folders = {"false": None, "true": BASE if BASE.exists() else None}
    folder = folders[base.lower()] if base.lower() in folders else find_model(base)
    if not folder:
        return None
    model = Model(folder)
    scored_on = [examine(split)[0] for split in (treebank.dev, treebank.test) if split]
    return None if any(map(model.seen.substantially, scored_on)) else model.treebanks(as_base=True)


def _tokenised(corpus: Corpus) -> Corpus:
    """Raw text, split by general rules, which is all that counting spellings needs."""
    from udparse.segmentation.reading import TEXT_SUFFIX, read_text
    from udparse.segmentation.segmenter import Segmenter

    if not all(suffix(file) == TEXT_SUFFIX and not format_of(file) for file in corpus.files):
        return corpus
    log.info("Reading %s as raw text. Name a CoNLL-U file .conllu.", corpus.name)
    sentences = (s for file in corpus.files for s in Segmenter().split(read_text(file), "text"))
    return Corpus.of(corpus.name, sentences)
