"""Which items of a line stand under which items of the line above it."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from udparse.interlinear.phrases import BOUNDARIES, has_letters, is_bound

INNER_SPACE = "\x1f"  # stands for a space that does not end an item
ITEM = re.compile(rf"(?:\S|{INNER_SPACE})+")

Groups = list[list[int]]  # for each item above, the indices of the items under it


def items(line: str) -> list[str]:
    return ITEM.findall(line)


def align(above: str, below: str) -> Groups | None:
    """By columns where the lines are padded, else by counting, else by columns with gaps."""
    upper, lower = items(above), items(below)
    by_columns = list(_by_columns(above, below)) if "  " in above or "  " in below else []
    whole = (groups for groups in by_columns if not gaps(upper, groups))
    return next(whole, None) or _by_counting(upper, lower) or next(iter(by_columns), None)


def gaps(upper: Sequence[str], groups: Groups) -> list[str]:
    """The items with nothing under them, other than punctuation."""
    pairs = zip(upper, groups, strict=True)
    return [item for item, group in pairs if not group and has_letters(item)]


def bound_groups(morphs: Sequence[str]) -> Groups:
    """Morphs as words, by the hyphens at their edges."""
    groups: Groups = []
    for index, morph in enumerate(morphs):
        if index and is_bound(morphs[index - 1], morph):
            groups[-1].append(index)
        else:
            groups.append([index])
    return groups


def _by_counting(upper: Sequence[str], lower: Sequence[str]) -> Groups | None:
    words = [index for index, item in enumerate(upper) if has_letters(item)]
    for groups in [[index] for index in range(len(lower))], bound_groups(lower):
        if len(groups) == len(upper):
            if _takes_an_affix_away(upper, [lower[group[0]] for group in groups]):
                continue
            return groups
        if len(groups) != len(words):  # either line may leave out the punctuation
            groups = [group for group in groups if not all(_is_mark(lower[i]) for i in group)]
        if len(groups) == len(words):
            under = dict(zip(words, groups, strict=True))
            return [under.get(index, []) for index in range(len(upper))]
    return None


def _takes_an_affix_away(words: Sequence[str], morphs: Sequence[str]) -> bool:
    """The counts can agree by chance, as do those of `dogs bark` and `dog -s`."""
    for (left, right), (first, second) in zip(pairwise(words), pairwise(morphs), strict=True):
        if not is_bound(first, second):
            continue
        left, right, first, second = (
            item.strip(BOUNDARIES).lower() for item in (left, right, first, second)
        )
        both = first + second
        if (both in left and second not in right) or (both in right and first not in left):
            return True
    return False


def _is_mark(item: str) -> bool:
    """`***` and `???` stand for a gloss, unlike a comma."""
    return not has_letters(item) and not item.startswith(("*", "??"))


def _by_columns(above: str, below: str) -> Iterator[Groups]:
    """Each reading in which no item crosses into the next column, or starts inside its own."""
    for width in WIDTHS:
        starts = [start for start, _ in _spans(above, width)]
        groups: Groups = [[] for _ in starts]
        for index, (start, end) in enumerate(_spans(below, width)):
            column = bisect_right(starts, start) - 1
            if column < 0 or bisect_right(starts, end) - 1 != column:
                break
            if not groups[column] and start != starts[column]:
                break
            groups[column].append(index)
        else:
            yield groups


def _spans(line: str, width: Callable[[str], int]) -> Iterator[tuple[int, int]]:
    end = seen = 0
    for item in ITEM.finditer(line):
        start = end + item.start() - seen
        end, seen = start + width(item[0]), item.end()
        yield start, end


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


# Toolbox counts characters or bytes, and a person counts what shows.
WIDTHS: tuple[Callable[[str], int], ...] = (
    len,
    lambda text: len(text.encode()),
    lambda text: len(_composed(text).encode()),
    lambda text: sum(not unicodedata.combining(letter) for letter in _composed(text)),
)
