"""`udparse report`."""

import logging
from pathlib import Path
from typing import Any, Literal

from udparse.plugin import UserError, open_output, print_json, print_table, print_tsv, user_path

log = logging.getLogger("udparse.report")

FORMAT_VERSION = 1
PRINTED = ("target", "supplements", "settings", "split", "seeds", "seen", "las", "gain", "verdict")


def report(
    runs: str,
    output: str = "report.html",
    format: Literal["table", "json"] = "table",
    overwrite: bool = False,
) -> None:
    """Make one HTML page and a TSV file that say what worked in a folder of runs.

    Each condition is set against its baseline: the runs that differ only in having no supplements.

    Keys:
      runs=    a sweep's folder, a run's, or any folder with runs somewhere below it
      output=  the page (report.html); the table goes beside it, ending in .tsv
      overwrite=true
               replace those two even if they hold other work, which is else set aside
      format=  table (default) prints each target's baseline and its highest-scoring supplement;
               json prints every condition

    Examples:
      udparse report runs=runs/study output=study.html
      udparse report runs=runs format=json
    """
    folder, page = user_path(runs), user_path(output)
    if not folder.is_dir():
        raise UserError(f"runs={runs} is not a folder. Name the out= of a run or of a sweep.")
    if page.suffix.lower() not in (".html", ".htm") or page.is_dir():
        raise UserError(f"output={output} must name a file that ends in .html, such as study.html.")

    table = page.with_suffix(".tsv")
    if table.is_file() and not _is_ours(table) and not overwrite:
        raise UserError(f"{table} is not a report's table, and would be lost. Change output=.")

    from udparse.plugin import printable
    from udparse_metrics.api import warn
    from udparse_report.page import render
    from udparse_report.study import read_study

    study = read_study(folder)
    warn(study.left_out)
    rows = study.rows()
    with (
        open_output(str(page), (), overwrite, "report") as html,
        open_output(str(table), (), overwrite, "report") as tsv,
    ):
        html.write(render(study, printable(table.name)))
        cells = [{key: _cell(value) for key, value in row.items()} for row in rows]
        print_tsv([row | {"format_version": FORMAT_VERSION} for row in cells], tsv)
    if format == "json":
        print_json(
            {"format_version": FORMAT_VERSION, "conditions": rows, "left_out": study.left_out}
        )
    else:
        best = [
            study.row(setup, target, condition)
            for setup in study.setups
            for target in setup.targets
            for condition in filter(None, [target.baseline, *target.supplemented[:1]])
        ]
        shown = [key for key in PRINTED if any(row[key] for row in best)]
        print_table([{key: row[key] for key in shown} for row in best], digits=1)
    log.info("Wrote %s and %s.", page, table)


def _is_ours(table: Path) -> bool:
    with table.open("rb") as stream:
        heading = stream.readline().rstrip()
    return not heading or heading.endswith(b"\tformat_version")


def _cell(value: Any) -> Any:
    return f"{value:.6g}" if isinstance(value, float) else value
