"""A study as one HTML page that needs nothing else."""

from collections import Counter
from itertools import count

from jinja2 import Environment, PackageLoader, StrictUndefined

from udparse.plugin import printable
from udparse_report import figures
from udparse_report.charts import drawing
from udparse_report.study import Study


def render(study: Study, table: str) -> str:
    """`table` is the name of the TSV file beside the page."""
    templates = Environment(
        loader=PackageLoader("udparse_report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    charts = count()
    templates.filters |= {
        "duration": duration,
        "printable": printable,
        "svg": lambda chart: chart.svg(f"chart{next(charts)}-"),
    }
    compared = [c for target in study.targets for c in target.supplemented if c.baselines]
    with drawing():
        return templates.get_template("page.html.jinja").render(
            study=study,
            table=table,
            figures=figures,
            compared=compared,
            verdicts=Counter(condition.verdict for condition in compared),
        )


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"
