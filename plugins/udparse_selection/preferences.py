"""How often a target would put each kind of dependent after its head."""

import numpy as np

from udparse_selection.forest import PUNCTUATION, Forest
from udparse_selection.ngrams import UNTAGGED, renumbered

PRIOR_ARCS = 2  # what the estimate so far weighs against the arcs of the next, finer, kind
PRIOR_PAIRS = 2  # on each side, so that a few pairs of tags prove nothing
LEANING, CONTRAST = 0.15, 0.2  # how far a cue must be from a half, and from the source's
VERB_FINAL = 0.3
ENOUGH_WORDS = 20_000


def from_trees(target: Forest, pool: Forest, sample: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """For the pool's words at `sample`: the target's share, smoothed from coarse kinds to fine."""
    share = prior
    for columns in ("tag", "head_tag"), ("relation",), ("relation", "tag", "head_tag"):
        own = np.array([getattr(target, column)[target.attached] for column in columns])
        asked = np.array([getattr(pool, column)[sample] for column in columns])
        known = (own != UNTAGGED).all(axis=0)
        shape = [len(pool.numbers)] * len(columns)
        kinds = renumbered(np.ravel_multi_index(tuple(np.hstack([asked, own])), shape))
        arcs, after = (
            np.bincount(kinds[len(sample) :], weights, minlength=len(kinds))[kinds[: len(sample)]]
            for weights in (known, known & target.after[target.attached])
        )
        share = (after + PRIOR_ARCS * share) / (arcs + PRIOR_ARCS)
    return share


def from_tags(target: Forest, pool: Forest, sample: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """For the pool's words at `sample`: 1 or 0 where the target's tags lean, and else `prior`.

    Tags hint at arcs only roughly, so a hint counts if the source's own tags do not give it too.
    """
    always = [pool.numbers["NOUN"], pool.numbers["VERB"]]
    tagset = np.flatnonzero(np.bincount(np.concatenate([always, pool.tag])))
    noun, verb = np.searchsorted(tagset, always)
    tag, head_tag = (np.searchsorted(tagset, tags[sample]) for tags in (pool.tag, pool.head_tag))
    wanted = _cues(target, np.isin(target.owner, target.owner[target.tag != UNTAGGED]), tagset)
    lean = np.sign(wanted - 0.5) * (abs(wanted - 0.5) > LEANING)
    share = prior.copy()
    for source in np.unique(pool.source[sample]):
        side = lean * (lean * (wanted - _cues(pool, pool.source == source, tagset)) > CONTRAST)
        # Languages that end on the verb put nearly every head last (Greenberg's universals).
        if side[noun, verb] < 0 and wanted[noun, verb] < VERB_FINAL:
            side[side == 0] = -1
        decided = (pool.source[sample] == source) & (side[tag, head_tag] != 0)
        share[decided] = side[tag, head_tag][decided] > 0
    return np.where(pool.tag[sample] == UNTAGGED, prior, share)


def _cues(forest: Forest, chosen: np.ndarray, tagset: np.ndarray) -> np.ndarray:
    """How far each tag (row) tends to come after each other (column), from 0 to 1.

    The mean of two shares: among neighbours, and where a clause has the other on one side only.
    """
    words = np.flatnonzero(chosen)[:ENOUGH_WORDS]
    tags = forest.tag[words]
    opens = (np.diff(forest.owner[words], prepend=-1) != 0) | forest.has(tags, PUNCTUATION)
    clause, edges = opens.cumsum() - 1, np.append(np.flatnonzero(opens), len(words))
    is_tag = (tags[:, None] == tagset).astype(np.float32)  # [words, tags]
    so_far = np.pad(is_tag.cumsum(axis=0), [(1, 0), (0, 0)])
    on_left, on_right = so_far[:-1] > so_far[edges[clause]], so_far[edges[clause + 1]] > so_far[1:]
    follows = (is_tag[1:] * ~opens[1:, None]).T @ is_tag[:-1]
    lopsided = is_tag.T @ (on_left & ~on_right), is_tag.T @ (on_right & ~on_left)
    shares = [
        (after + PRIOR_PAIRS) / (after + before + 2 * PRIOR_PAIRS)
        for after, before in ((follows, follows.T), lopsided)
    ]
    return np.mean(shares, axis=0)
