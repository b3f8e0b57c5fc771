"""Make a batch's trees obey UD's rules, by the changes that the network minds least.

The best tree under all the rules is too slow to find. So each fault in turn gets the likeliest
change of one word's head, relation and tag that leaves fewer faults.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from udparse.corpus.rules import (
    PUNCT,
    SOUND,
    SUITS,
    TAKES,
    UNKNOWN_KIND,
    arc_fault,
    compiled,
    crossing,
    dominates,
    misplaced,
    opens_fixed,
    rival,
)
from udparse.transitions.system import Ints

HEAD, RELATION, TAG, KIND, TAG_KIND = range(5)  # the rows of a table of words
REACH = 25  # words to each side, among which a new head is sought


class Options(NamedTuple):
    """What a batch's words may become. The first four have a row a word."""

    head_scores: NDArray[np.float32]
    relation_scores: NDArray[np.float32]
    tag_scores: NDArray[np.float32]
    given: NDArray[np.bool_]  # columns HEAD, RELATION and TAG: these never change
    kinds: Ints  # what each of the network's relations is to the rules
    tag_kinds: Ints  # and each of its tags
    external: bool  # whether a fixed expression will get an ExtPos


@compiled
def repair(table: Ints, lengths: Ints, options: Options) -> None:
    """`table` is (5, words), and is changed in place."""
    first = 0
    for length in lengths:
        words = np.zeros((len(table), length + 1), np.int64)  # from 1, as the rules count
        _copy(table, first, words, 1, length)
        # Failing all else tags come first: a given PUNCT becomes `punct` though it has dependents.
        for tag_weight in (1, length):
            if not _repair_sentence(words, first - 1, options, tag_weight):
                break
        _reattach_punctuation(words, first - 1, options)
        _copy(words, 1, table, first, length)
        first += length


@compiled
def _copy(source: Ints, start: int, target: Ints, target_start: int, length: int) -> None:
    """Much quicker to compile than a slice is."""
    for row in range(len(source)):
        for word in range(length):
            target[row, target_start + word] = source[row, start + word]


@compiled
def _repair_sentence(words: Ints, offset: int, options: Options, tag_weight: int) -> bool:
    """Returns whether any faults are left."""
    heads, kinds, tags = words[HEAD], words[KIND], words[TAG_KIND]
    faults, best = np.zeros_like(heads), np.empty((len(words), 1), np.int64)
    while True:
        for word in range(1, len(heads)):
            faults[word] = _weigh(heads, kinds, tags, word, options.external, tag_weight)
        least, changed = np.inf, 0
        for word in range(1, len(heads)):
            if changed or not faults[word]:
                continue
            for suspect in (word, heads[word], rival(heads, kinds, word)):
                if suspect:
                    cost = _cheapest(
                        words, suspect, offset, options, tag_weight, faults, least, best
                    )
                    if cost < least:
                        least, changed = cost, suspect
        if not changed:
            return faults.any()
        _copy(best, 0, words, changed, 1)


@compiled
def _weigh(heads: Ints, kinds: Ints, tags: Ints, word: int, external: bool, tag_weight: int) -> int:
    """A word's faults, of which that of its arc weighs 1."""
    weight = int(arc_fault(heads, kinds, tags, word) != SOUND)
    if SUITS[kinds[word], tags[word]] or (external and opens_fixed(heads, kinds, tags, word)):
        return weight
    return weight + tag_weight


@compiled
def _cheapest(
    words: Ints,
    word: int,
    offset: int,
    options: Options,
    tag_weight: int,
    faults: Ints,
    least: float,
    best: Ints,
) -> float:
    """The cost of this word's cheapest helpful change. It goes into `best` if it beats `least`."""
    heads, kinds, tags = words[HEAD], words[KIND], words[TAG_KIND]
    old_head, old_relation, old_tag = heads[word], words[RELATION, word], words[TAG, word]
    old_kind, old_tag_kind = kinds[word], tags[word]
    row = offset + word
    given, head_scores = options.given[row], options.head_scores[row]
    relation_scores, tag_scores = options.relation_scores[row], options.tag_scores[row]
    keeps_head, keeps_relation = given[HEAD] or old_head == 0, given[RELATION] or old_head == 0

    for relation in range(len(relation_scores)):
        # A label that the rules do not know, such as a typo, would be a way round them.
        barred = keeps_relation or options.kinds[relation] == UNKNOWN_KIND
        if barred and relation != old_relation:
            continue
        kinds[word] = old_kind if keeps_relation else options.kinds[relation]
        relation_cost = relation_scores[old_relation] - relation_scores[relation]
        if relation_cost >= least:
            continue
        tag = old_tag if given[TAG] else _best_tag(tag_scores, options.tag_kinds, kinds[word])
        tags[word] = old_tag_kind if given[TAG] else options.tag_kinds[tag]
        label_cost = relation_cost + tag_scores[old_tag] - tag_scores[tag]
        for head in range(max(0, word - REACH), min(len(heads), word + REACH)):
            head = old_head if head == word else head  # which may be out of reach
            cost = label_cost + head_scores[old_head] - head_scores[head]
            if cost >= least:
                continue
            if head != old_head and (keeps_head or head == 0 or dominates(heads, word, head)):
                continue
            heads[word] = head
            gain = 0
            for other in range(1, len(heads)):
                # A change can touch only the word's neighbours, dependents and siblings.
                if abs(other - word) <= 1 or heads[other] in (word, head, old_head):
                    weight = _weigh(heads, kinds, tags, other, options.external, tag_weight)
                    gain += faults[other] - weight
            if gain > 0:
                least = cost
                best[HEAD, 0], best[RELATION, 0], best[TAG, 0] = head, relation, tag
                best[KIND, 0], best[TAG_KIND, 0] = kinds[word], tags[word]
    heads[word], kinds[word], tags[word] = old_head, old_kind, old_tag_kind
    return least


@compiled
def _best_tag(scores: NDArray[np.float32], tag_kinds: Ints, kind: int) -> int:
    """Of those that suit the relation."""
    best, most = 0, -np.inf
    for tag in range(len(scores)):
        if scores[tag] > most and SUITS[kind, tag_kinds[tag]]:
            best, most = tag, scores[tag]
    return best


@compiled
def _reattach_punctuation(words: Ints, offset: int, options: Options) -> None:
    """A misplaced mark gets its best head that crosses nothing, as a neighbour never does."""
    heads, kinds = words[HEAD], words[KIND]
    loose = np.zeros(len(heads), np.bool_)
    for mark in range(1, len(heads)):
        if kinds[mark] == PUNCT and not options.given[offset + mark, HEAD]:
            loose[mark] = misplaced(heads, mark)
    for mark in range(1, len(heads)):
        if not loose[mark]:
            continue
        scores, best, most = options.head_scores[offset + mark], heads[mark], -np.inf
        for head in range(1, len(heads)):
            possible = scores[head] > most and TAKES[kinds[head], PUNCT]
            if possible and not dominates(heads, mark, head) and _clear(heads, loose, mark, head):
                best, most = head, scores[head]
        heads[mark], loose[mark] = best, False


@compiled
def _clear(heads: Ints, loose: NDArray[np.bool_], mark: int, head: int) -> bool:
    for word in range(1, len(heads)):
        if not loose[word] and crossing(mark, head, word, heads[word]):
            return False
    return True
