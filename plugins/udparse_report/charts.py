"""Three kinds of chart, as SVG to put in a page. They know nothing of parsers."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from io import StringIO
from statistics import fmean
from xml.etree import ElementTree

import numpy as np
from markupsafe import Markup
from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

INK, GREY, FAINT = "#1d2733", "#66717e", "#e7eaee"
SVG, XLINK = "{http://www.w3.org/2000/svg}", "{http://www.w3.org/1999/xlink}"
WIDTH, HEIGHT = 252, 196  # points, as are all sizes here
LEFT, BOTTOM, RIGHT, TOP = 38, 34, 6, 6
LABEL_SIZE, LONGEST_LABEL = 7, 20
STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "udparse",
    "text.parse_math": False,  # a name may hold $
    "font.size": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#b9c0c9",
    "axes.labelcolor": INK,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": FAINT,
    **{f"{axis}tick.{key}": v for axis in "xy" for key, v in (("color", GREY), ("major.size", 0))},
}


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    tip: str  # shown under the pointer
    colour: str = INK
    marker: str = "o"
    label: str = ""


class Chart:
    def __init__(self, x: str, y: str) -> None:
        self.figure = Figure((WIDTH / 72, HEIGHT / 72), dpi=72)
        box = LEFT / WIDTH, BOTTOM / HEIGHT, 1 - (LEFT + RIGHT) / WIDTH, 1 - (BOTTOM + TOP) / HEIGHT
        self.axes = self.figure.add_axes(box, xlabel=x, ylabel=y)
        self.axes.margins(0.08)
        self.axes.locator_params(nbins=6)
        self.tips: dict[str, str] = {}

    def scatter(self, points: Sequence[Point]) -> None:
        for p in points:
            [dot] = self.axes.plot(p.x, p.y, p.marker, color=p.colour, ms=5.5, mec="white", mew=0.5)
            self._explain(dot, p.tip)

    def violins(self, groups: Mapping[str, Sequence[Point]]) -> None:
        """Each group's points side by side, over their density, with a bar at their mean."""
        for place, points in enumerate(groups.values()):
            values = [point.y for point in points]
            if len(set(values)) > 2:
                violin = self.axes.violinplot(values, [place], widths=0.8, showextrema=False)
                violin["bodies"][0].set(color="#dbe3ec", alpha=1, zorder=0.8)  # type: ignore[index]
            self.axes.hlines(fmean(values), place - 0.3, place + 0.3, INK, lw=1.2)
            shifts = (np.arange(len(points)) * 0.618 + 0.5) % 1 * 0.36 - 0.18
            pairs = zip(points, shifts, strict=True)
            self.scatter([replace(point, x=place + dx) for point, dx in pairs])
        names = [f"{name}\nn = {len(points)}" for name, points in groups.items()]
        self.axes.set_xticks(range(len(groups)), names, fontsize=LABEL_SIZE)
        self.axes.set_xlim(-0.6, len(groups) - 0.4)

    def curve(self, values: Mapping[int, float], colour: str, tip: str, dashed: bool) -> None:
        x, y = list(values), list(values.values())
        [line] = self.axes.plot(x, y, "o--" if dashed else "o-", color=colour, lw=1.2, ms=2.2)
        self.axes.xaxis.set_major_locator(MaxNLocator(7, integer=True, min_n_ticks=1))
        self._explain(line, tip)

    def label(self, points: Sequence[Point]) -> None:
        """Each name at the nearest place that is clear of the points and of the other names."""
        self.axes.autoscale_view()
        spots = self.axes.transData.transform([(p.x, p.y) for p in points]).tolist()
        taken = [(x - 4, x + 4, y) for x, y in spots]  # left, right and middle of one line of text
        rises = sorted(range(-HEIGHT, HEIGHT, 2), key=abs)
        for point, (x, y) in zip(points, spots, strict=True):
            text = point.label[: LONGEST_LABEL - 1] + "…" * (len(point.label) >= LONGEST_LABEL)
            width = 0.56 * LABEL_SIZE * len(text)
            for dy, side in ((dy, side) for dy in rises for side in (1, -1)):
                dx = side * (6 + min(2 * abs(dy), 20))
                left, right = sorted((x + dx, x + dx + side * width))
                inside = left > LEFT and right < WIDTH and BOTTOM + 4 < y + dy < HEIGHT - 4
                if inside and all(
                    r < left or right < l or abs(y + dy - m) > LABEL_SIZE
                    for l, r, m in taken  # noqa: E741
                ):
                    taken.append((left, right, y + dy))
                    self._name(point, text, dx, dy)
                    break

    def _name(self, point: Point, text: str, dx: float, dy: float) -> None:
        leader = {"arrowstyle": "-", "color": point.colour, "lw": 0.6, "relpos": (dx < 0, 0.5)}
        self.axes.annotate(
            text,
            (point.x, point.y),
            (dx, dy),
            textcoords="offset points",
            ha="left" if dx > 0 else "right",
            va="center",
            size=LABEL_SIZE,
            color=INK,
            bbox={"color": "white", "alpha": 0.75, "pad": 0, "lw": 0},
            arrowprops=leader | {"patchA": None, "shrinkA": 1} if abs(dy) > 2 else None,
        )

    def _explain(self, artist: Artist, tip: str) -> None:
        artist.set_gid(gid := f"tip{len(self.tips)}")
        self.tips[gid] = tip

    def svg(self, name: str) -> Markup:
        """With tooltips, and with ids that begin with `name`, so that charts can share a page."""
        stream = StringIO()
        self.figure.savefig(stream, format="svg", transparent=True)
        root = ElementTree.fromstring(stream.getvalue())
        for element in list(root.iter()):
            element.tag = element.tag.removeprefix(SVG)
            element[:] = [e for e in element if e.tag not in (f"{SVG}metadata", f"{SVG}style")]
            if element.tag == "g":
                if tip := self.tips.get(element.attrib.pop("id", "")):
                    ElementTree.SubElement(element, "title").text = tip
            elif "id" in element.attrib:
                element.set("id", name + element.attrib["id"])
            if link := element.attrib.pop(f"{XLINK}href", None):
                element.set("href", f"#{name}{link[1:]}")
            element.attrib.pop("clip-path", None)  # the axes are fitted to all that is drawn
        root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img"}
        root.set(
            "aria-label", ": ".join(filter(None, [self.axes.get_ylabel(), self.axes.get_xlabel()]))
        )
        return Markup(ElementTree.tostring(root, encoding="unicode"))


@contextmanager
def drawing() -> Iterator[None]:
    """Charts are made and saved within this."""
    with style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # the browser sets the text
        yield
