import gzip
import os
import resource
import stat

import pytest

from udparse.corpus.treebank import find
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
