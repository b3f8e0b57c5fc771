"""Working files in SUD and mSUD, some half finished, through the commands that a linguist runs."""

import json
import os
from pathlib import Path

import pytest

from udparse.corpus.reader import read

FIELD_DATA = os.environ.get("FIELD_DATA")
TREEBANKS = sorted(Path(FIELD_DATA, "sud").iterdir()) if FIELD_DATA else []


def relations(paths):
    return {label for path in paths for sentence in read(path) for label in sentence.deprels}


@pytest.mark.skipif(not FIELD_DATA, reason="FIELD_DATA is not set")
@pytest.mark.parametrize("treebank", TREEBANKS, ids=lambda folder: folder.name)
def test_every_file_goes_through_or_gets_a_placed_message(cli, train, tmp_path, treebank):
    """A treebank's sound files are trained on together, since a run for each would be slow."""
    sound = tmp_path / "sound"
    sound.mkdir()
    for file in sorted(treebank.glob("*.conllu")):
        found = json.loads(cli("check", f"corpus={file}", "format=json").out)
        assert [row["kind"] for row in found["other_schemes"]] == ["relation"]
        if found["sound"]:
            (sound / file.name).write_bytes(file.read_bytes())
            continue
        refusal = cli("train", f"target={file}", f"out={tmp_path / 'refused'}")
        assert refusal.status
        assert f"{file}:{found['problems'][0]['line']}" in refusal.err

    keys = "supplements=none", "recipe.segmentation=true", "columns=[lemma,xpos,feats]"
    run, _ = train(f"target={sound}", *keys)
    known = relations(sound.iterdir())
    for file in sound.iterdir():
        parsed = tmp_path / file.name
        done = cli("predict", f"model={run}", f"input={file}", f"output={parsed}", "threads=1")
        assert not done.status, done.err
        assert relations([parsed]) <= known
        done = cli("evaluate", f"gold={file}", f"system={parsed}", "format=json")
        assert not done.status, done.err
        assert "full_las" in done.out
