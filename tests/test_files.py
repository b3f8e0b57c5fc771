import csv
import gzip
import json
import os
import resource
import shutil
import stat
import subprocess
import sys
from contextlib import redirect_stdout

import pytest
from test_train import BRIEFLY

from udparse.corpus.treebank import find
from udparse.display import print_tsv
from udparse.errors import UserError
from udparse.files import open_output, whole, write_text


@pytest.fixture
def old(tmp_path):
    (tmp_path / "old").write_text("old")
    return tmp_path / "old"


def test_a_file_appears_only_when_it_is_whole(tmp_path):
    path = tmp_path / "new" / "folder" / "a.txt"
    with open_output(str(path)) as stream:
        print("Słónco", file=stream, flush=True)
        assert not path.exists()
    assert path.read_bytes() == "Słónco\n".encode()
    assert list(path.parent.iterdir()) == [path]


def test_an_interrupted_write_leaves_the_old_file(old):
    with pytest.raises(KeyboardInterrupt), whole(old) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert old.read_text() == "old"
    assert list(old.parent.iterdir()) == [old]


def test_a_disk_that_fills_up_is_named_and_leaves_the_old_file(old, process):
    def allow_little():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    done = process("view", "input=sample_target", f"output={old}", preexec_fn=allow_little)
    assert (done.status, done.err) == (1, f"udparse: {old}: File too large\n")
    assert old.read_text() == "old"
    assert list(old.parent.iterdir()) == [old]


def test_a_replaced_file_keeps_its_permissions_and_its_links(old):
    old.chmod(0o600)
    link = old.with_name("link")
    link.symlink_to(old)
    write_text(link, "new")
    assert (old.read_text(), stat.S_IMODE(old.stat().st_mode)) == ("new", 0o600)


@pytest.mark.parametrize("alias", ["old", "sub/../old", "symbolic", "hard", "missing/../old"])
def test_the_input_is_never_overwritten(old, alias):
    old.with_name("sub").mkdir()
    old.with_name("symbolic").symlink_to(old)
    old.with_name("hard").hardlink_to(old)
    output = f"{old.parent}/{alias}"
    with pytest.raises(UserError, match="overwrite the input"), open_output(output, [old]):
        pass
    assert old.read_text() == "old"


def test_nor_is_a_file_that_comes_through_standard_input(old, process):
    text = find("sample_target").corpus.sentences[0].to_conllu()
    write_text(old, text)
    with old.open() as stream:
        done = process("view", "input=-", f"output={old}", stdin=stream)
    assert "overwrite the input" in done.err
    assert old.read_text(encoding="utf-8") == text


def test_a_gz_name_gives_gzip_that_unpacks_under_that_name(tmp_path):
    with open_output(str(tmp_path / "a.conllu.gz")) as stream:
        stream.write("é\n")
    data = (tmp_path / "a.conllu.gz").read_bytes()
    assert gzip.decompress(data) == "é\n".encode()
    assert b"a.conllu\0" in data


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    reading = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    with open_output(str(pipe)) as stream:
        stream.write("through")
    assert os.read(reading, 100) == b"through"
    os.close(reading)


@pytest.mark.parametrize("output", [".", "old/a.html"])
def test_an_impossible_output_is_a_message(old, cli, output):
    done = cli("view", "input=sample_target", f"output={old.parent / output}")
    assert done.status == 1
    assert str(old.parent) in done.err


def test_a_name_may_start_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with open_output("~draft.txt") as stream:
        stream.write("kept")
    assert (tmp_path / "~draft.txt").read_text() == "kept"


def write(path, text, **options):
    with open_output(str(path), **options) as stream:
        stream.write(text)


def contents(folder):
    return {file.name: file.read_text(encoding="utf-8") for file in folder.iterdir()}


def test_only_an_empty_file_or_a_commands_own_output_is_replaced(tmp_path):
    (path := tmp_path / "a").touch()
    write(path, "first", command="one")
    write(path, "second", command="one")
    assert contents(tmp_path) == {"a": "second"}
    path.write_text("edited")
    write(path, "third", command="one")
    write(path, "fourth", command="another")
    assert contents(tmp_path) == {"a": "fourth", "a.old-1": "edited", "a.old-2": "third"}
    path.write_text("edited again")
    write(path, "fifth", overwrite=True)
    assert contents(tmp_path) == {"a": "fifth", "a.old-1": "edited", "a.old-2": "third"}


def test_an_edit_made_while_the_command_runs_is_kept(tmp_path):
    write(path := tmp_path / "a", "first")
    with open_output(str(path)) as stream:
        stream.write("second")
        path.write_text("edited")
    assert contents(tmp_path) == {"a": "second", "a.old-1": "edited"}


def test_a_cache_that_cannot_be_written_costs_no_work(old, monkeypatch):
    monkeypatch.setenv("UDPARSE_CACHE", str(old))
    for text in "first", "second", "second":
        write(old.with_name("a"), text)
    assert contents(old.parent) == {"old": "old", "a": "second", "a.old-1": "first"}


@pytest.mark.parametrize(
    "line",
    [
        "predict model={run} input=sample_target threads=1 output=",
        "suggest model={run} input=sample_target threads=1 count=1 output=",
        "accept input=sample_target output=",
        "view input=sample_target output=",
        "select target=sample_target selection=random output=",
        "report runs={run} output=",
    ],
    ids=lambda line: line.split()[0],
)
def test_every_command_keeps_what_was_edited(line, cli, trained, tmp_path):
    path = tmp_path / "out.html"
    command = f"{line}{path}".format(run=trained).split()
    path.write_text("my work")
    path.chmod(0o444)
    assert "read-only" in cli(*command).err
    path.chmod(0o644)
    assert "out.html.old-1" in cli(*command).err
    assert path.with_suffix(".html.old-1").read_text() == "my work" != path.read_text("utf-8")
    path.write_text("a mistake")
    assert cli(*command, "overwrite=true").status == 0
    assert len(list(tmp_path.glob("*.old-*"))) == 1


def test_a_treebank_never_becomes_a_page(cli, tmp_path):
    text = find("sample_target").corpus.sentences[0].to_conllu()
    write_text(mine := tmp_path / "mine.conllu", text)
    assert "web page" in cli("view", "input=sample_target", f"output={mine}").err
    assert contents(tmp_path) == {"mine.conllu": text}


def test_output_is_never_appended_to_the_input(old):
    with (
        old.open("a") as appended,
        redirect_stdout(appended),
        pytest.raises(UserError, match="leads into"),
        open_output(None, [old]),
    ):
        pass


def test_a_kill_leaves_none_of_the_text(tmp_path):
    script = (
        "import os, sys; from udparse.files import open_output\n"
        "with open_output(sys.argv[1]) as s: print('secret', file=s, flush=True); os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "a"]).returncode == 9
    assert not list(tmp_path.iterdir())
    write_text(tmp_path / ".x8_k2m0q.partial/a", "left in the last instant")
    write(tmp_path / "a", "new")
    assert contents(tmp_path) == {"a": "new"}


def test_colleagues_can_read_what_is_written(tmp_path, trained):
    (usual := tmp_path / "usual").mkdir()
    mode = usual.stat().st_mode
    with whole(tmp_path / "a") as scratch:
        # On Windows, a file inherits the access list of the folder that it is made in.
        assert scratch.parent.stat().st_mode == mode
        scratch.touch(0o600)
    for file in tmp_path / "a", *(trained / "model").iterdir():
        assert stat.S_IMODE(file.stat().st_mode) == mode & 0o666


def test_a_name_that_is_not_utf8_works_in_every_command(cli, trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = os.fsdecode("sámi.conllu".encode("latin-1"))
    shutil.copy(find("sample_target").train.files[0], name)
    for line in (
        f"check corpus={name}",
        f"view input={name} gold={name} output={name}.html",
        f"predict model={trained} input={name} threads=1 output=out-{name}",
        f"evaluate gold={name} system=out-{name}",
        f"select target=sample_related pool={name} selection=random output=a format=json",
        f"metrics corpus={name} format=json",
        f"rank target={name} pool=sample_related format=json",
        f"train target={name} {' '.join(BRIEFLY)} supplements=none out=run",
        f"report runs=run output=r{name}.html",
        f"accept input={name} output=checked-{name}",
    ):
        outcome = cli(*line.split())
        assert outcome.status == 0, outcome.err
    assert (
        json.loads(cli("check", f"corpus={name}", "format=json").out)["counts"][0]["corpus"]
        == name[:4]
    )


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", "-1+A1"])
def test_a_cell_is_never_a_formula(cell, capsys):
    print_tsv([{cell: cell, "number": -1.5, "as text": "-1e-05", "sign": "+"}])
    rows = list(csv.reader(capsys.readouterr().out.splitlines(), delimiter="\t"))
    assert rows == [[f"'{cell}", "number", "as text", "sign"], [f"'{cell}", "-1.5", "-1e-05", "+"]]
