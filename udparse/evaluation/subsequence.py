"""The longest common subsequence of two lists of forms, in time linear in their length."""

from collections.abc import Iterator, Sequence

WINDOW = 5000


def common(gold: Sequence[str], system: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The indices of its words. Of two equally good ways on, it takes the one that skips gold's.

    It is exact for lists of up to WINDOW forms. In longer ones, each step is chosen by what lies
    at least half a window ahead, because looking to the end takes quadratic time.
    """
    g = s = 0
    while g < len(gold) and s < len(system):
        gold_end, system_end = min(g + WINDOW, len(gold)), min(s + WINDOW, len(system))
        rows = _table(gold[g:gold_end], system[s:system_end])
        gold_stop = gold_end if gold_end == len(gold) else g + WINDOW // 2
        system_stop = system_end if system_end == len(system) else s + WINDOW // 2
        while g < gold_stop and s < system_stop:
            if gold[g] == system[s]:
                yield g, s
                g, s = g + 1, s + 1
                continue
            left, ahead = gold_end - g, (1 << system_end - s) - 1
            if (rows[left] & ahead).bit_count() == (rows[left - 1] & ahead).bit_count():
                g += 1
            else:
                s += 1


def _table(gold: Sequence[str], system: Sequence[str]) -> list[int]:
    """The usual table, bit-parallel, with an integer for each row.

    The last i gold forms and the last j of the system's have as many in common as there are zeros
    among the lowest j bits of row i.
    """
    places: dict[str, int] = {}
    for bit, form in enumerate(reversed(system)):
        places[form] = places.get(form, 0) | 1 << bit
    rows = [row := (1 << len(system)) - 1]
    for form in reversed(gold):
        matched = row & places.get(form, 0)
        rows.append(row := ((row + matched) | (row - matched)) & rows[0])
    return rows
