"""What each format version stored still opens, and parses as it did. Never rewrite a fixture.

Each zip in `stored/` is a run on the bundled sample, with a small network. Its `story.conllu` is
what that version made of `story.txt`.
"""

import json
import re
import shutil
from pathlib import Path

import pytest

from udparse.pipeline.folder import FORMAT_VERSION as MODEL_VERSION
from udparse.runs.folder import FORMAT_VERSION as RUN_VERSION

STORED = sorted(Path(__file__).with_name("stored").glob("*.zip"))


@pytest.fixture(params=STORED, ids=lambda path: path.stem)
def run(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path / "runs")
    return tmp_path / "runs" / "run"


def test_todays_formats_have_a_fixture():
    assert f"model-{MODEL_VERSION}-run-{RUN_VERSION}" in [path.stem for path in STORED]


def test_the_model_parses_as_it_did(run, cli):
    outcome = cli("predict", f"model={run}", f"input={run / 'story.txt'}", "threads=1")
    stored = (run / "story.conllu").read_text(encoding="utf-8")
    hash_in_id = re.compile(r"(?<=# sent_id = )\w+-")
    assert hash_in_id.sub("", outcome.out) == hash_in_id.sub("", stored)


def test_the_run_is_reported_and_can_be_gone_on_from(run, cli, tmp_path):
    las = json.loads((run / "results.json").read_bytes())["test"]["las"]
    report = cli("report", f"runs={run.parent}", f"output={tmp_path / 'report.html'}")
    assert not report.status, report.err
    assert f"{las:.1f}" in (tmp_path / "report.html").read_text(encoding="utf-8")
    keys = f"init={run}", "recipe.phases.target.passes=0.3", "threads=1", "format=json"
    later = cli("train", *keys, f"out={tmp_path / 'later'}")
    assert json.loads(later.out)["test"]["las"] > las - 5
