"""Every download here is from a server of the test's own, on the loopback address."""

import io
import json
import re
import shlex
import socket
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from udparse.corpus.catalogue import NEWEST, OLDEST, catalogue, version
from udparse.corpus.fetch import Download
from udparse.corpus.sentence import Sentence
from udparse.corpus.treebank import find, on_disk
from udparse.errors import UserError

TREE = Sentence.of(["Hi"], ["INTJ"], [0], ["root"]).to_conllu()
HSB = "treebanks=hsb_ufal"


def archive(files, links=()):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, target in links:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = tarfile.SYMTYPE, str(target)
            tar.addfile(member)
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            tar.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


def contents(code="hsb_ufal", readme="License: CC BY-SA 4.0\n"):
    parts = ("train-a", "train-b", "test")
    return {f"top/{code}-ud-{part}.conllu": TREE for part in parts} | {"top/README.md": readme}


class Repositories(BaseHTTPRequestHandler):
    """Serves the catalogue, after `server.script`: statuses and bodies for the first requests."""

    def do_GET(self):
        self.server.asked.append(self.path)
        answer = self.server.script.pop(0) if self.server.script else self.look_up()
        self.send_response(answer if isinstance(answer, int) else 200)
        self.end_headers()  # with no length, so that only the content shows a cut
        self.wfile.write(b"" if isinstance(answer, int) else answer)

    def look_up(self):
        repository, release = re.fullmatch(r"/(.+)/archive/r(.+)\.tar\.gz", self.path).groups()
        for e in catalogue().values():
            if e.repository_now == repository and (
                version(e.first_release) <= version(release) <= version(e.last_release)
            ):
                return archive(contents(e.treebank))
        return 404

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setenv("UDPARSE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr("pooch.core.time.sleep", lambda _: None)
    with HTTPServer(("127.0.0.1", 0), Repositories) as server:
        server.asked, server.script = [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(cli, server):
    return lambda *keys: cli("fetch", f"url={server.url}", *keys)


def listed(outcome):
    return {row["treebank"]: row for row in json.loads(outcome.out)["treebanks"]}


def test_fetches_once_and_shows_the_licence(fetch, server, tmp_path):
    for _ in range(2):
        outcome = fetch("treebanks=[hsb_ufal,PL_PDB]", "release=2.10")
        assert outcome.status == 0 and outcome.out.count("CC BY-SA 4.0") == 2
    assert server.asked == [
        "/UD_Upper_Sorbian-UFAL/archive/r2.10.tar.gz",
        "/UD_Polish-PDB/archive/r2.10.tar.gz",
    ]
    treebank = find("pl_pdb")
    assert treebank.files[0].parent == tmp_path / "cache/treebanks/2.10/UD_Polish-PDB"
    assert (treebank.train.words, treebank.test.words) == (2, 1)


def test_the_suggested_command_works_for_every_kind_of_code(fetch, monkeypatch, tmp_path):
    """One of each kind: renamed or not, by its last release, and by the shape of its code."""
    kinds = {
        (e.repository_now == e.folder, e.last_release, re.sub("[a-z]+", "a", code)): code
        for code, e in catalogue().items()
    }
    for code in kinds.values():
        monkeypatch.setenv("UDPARSE_CACHE", str(tmp_path / code))
        with pytest.raises(UserError) as missing:
            find(code)
        program, command, *keys = str(missing.value).splitlines()[-1].split()
        assert (program, command) == ("udparse", "fetch")
        assert fetch(*keys, "format=json").status == 0
        assert find(code).name == code


def test_the_catalogue_spans_the_releases_that_it_says():
    releases = {r for e in catalogue().values() for r in (e.first_release, e.last_release)}
    assert (min(releases, key=version), max(releases, key=version)) == (OLDEST, NEWEST)


def test_groups_and_whole_releases(fetch, server):
    def codes(*keys):
        return set(listed(fetch(*keys, "dry_run=true", "format=json")))

    assert codes("language=upper_sorbian") == {"hsb_ufal"}
    assert {"hsb_ufal", "pl_pdb"} < codes("genus=slavic") == codes("family=Slavic")
    assert codes("genus=Slavic") < codes("family=Indo-European") < codes("treebanks=all")
    assert "cs_pdt" in codes("treebanks=all", "release=2.8") - codes("treebanks=all")
    assert not server.asked
    assert set(listed(fetch("family=Mongolic", HSB, "format=json"))) == {"bxr_bdt", "hsb_ufal"}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ([], "Name treebanks="),
        (["treebanks=[pl_pdb,hsb_ufl]"], "nearest codes: hsb_ufal"),
        (["genus=Slavik"], "Did you mean Slavic"),
        (["treebanks=ab_abnc", "release=2.8"], "from 2.14 to 2.18"),
        (["treebanks=pt_gsd", "release=2.12"], "other than 2.12"),
        (["language=Abkhaz", "release=2.8"], "from 2.14 to 2.18"),
        ([HSB, "release=../2.8"], "release must be"),
        ([HSB, "retries=-1"], "retries must be"),
        ([HSB, "url=mirror"], "url must begin"),
    ],
)
def test_mistakes_stop_it_before_any_download(fetch, server, keys, message):
    outcome = fetch(*keys)
    assert outcome.status and message in outcome.err and not server.asked


WHOLE = archive(contents())
BROKEN = {
    "half": WHOLE[: len(WHOLE) // 2],
    "all but the last byte": WHOLE[:-1],
    "wrong checksum": WHOLE[:-8] + bytes(4) + WHOLE[-4:],
    "empty": b"",
    "a page": b"<html>Sign in</html>",
    "busy": 503,
}


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_download_is_retried_and_never_kept(fetch, server, tmp_path, fault):
    server.script = [BROKEN[fault]] * 3
    assert fetch(HSB, "retries=1").status and len(server.asked) == 2
    assert not list(tmp_path.rglob("*.conllu"))
    assert fetch(HSB, "retries=1").status == 0 and len(server.asked) == 4
    assert find("hsb_ufal").train.words == 2


def test_what_a_killed_download_left_is_not_used(fetch, tmp_path):
    scratch = tmp_path / f"cache/treebanks/{NEWEST}/.UD_Upper_Sorbian-UFAL.partial"
    (scratch / "unpacked").mkdir(parents=True)
    (scratch / "unpacked/hsb_ufal-ud-dev.conllu").write_text(TREE[:5])
    (scratch / "archive").write_bytes(WHOLE)
    assert not on_disk()
    assert fetch(HSB).status == 0
    assert find("hsb_ufal").dev is None and not scratch.exists()


@pytest.mark.parametrize(
    ("answer", "message"), [(404, "does not exist"), (archive({"top/README": ""}), "holds no")]
)
def test_a_missing_treebank_is_not_retried_and_stops_no_other(fetch, server, answer, message):
    server.script = [answer]
    outcome = fetch("treebanks=[hsb_ufal,pl_pdb]")
    assert outcome.status and message in outcome.err
    assert len(server.asked) == 2 and list(on_disk()) == ["pl_pdb"]


def test_a_server_that_is_down_is_not_asked_for_the_rest(fetch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        outcome = fetch("treebanks=all", f"url=http://127.0.0.1:{deaf.getsockname()[1]}")
    assert outcome.status and outcome.err.count("No answer") == 1 and "[2/" not in outcome.err


def test_an_archive_cannot_write_outside_its_folder(fetch, server, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    names = ["top/../../../../../../outside/README", f"{outside}/README", "top/out/README"]
    links = [("top/out", outside), ("top/README.md", outside / "README"), ("top/LICENSE", outside)]
    server.script = [archive(contents() | dict.fromkeys(names, "text"), links)]
    assert fetch(HSB).status == 0
    assert not list(outside.iterdir())
    kept = list(find("hsb_ufal").files[0].parent.iterdir())
    assert len(kept) == 4 and not any(file.is_symlink() for file in kept)


def test_two_at_once_download_once(server):
    download = Download(catalogue()["hsb_ufal"], NEWEST)
    with ThreadPoolExecutor() as pool:
        list(pool.map(download.fetch, [server.url] * 2, [0] * 2))
    assert len(server.asked) == 1 and len(download.files) == 3


def test_notes_a_treebank_without_words_and_one_that_a_newer_copy_hides(fetch, server):
    server.script = [archive(contents(readme="Includes text: no\n"))]
    first, second = fetch(HSB).err, fetch(HSB, "release=2.8").err
    assert "without its words" in first and "means" not in first
    assert "The code hsb_ufal means" in second and "without its words" not in second


TEST_ONLY = archive({"top/hsb_ufal-ud-test.conllu": TREE})


def test_the_advice_leads_to_a_training_set_that_no_later_fetch_hides(fetch, server):
    with pytest.raises(UserError, match=r"treebanks=hsb_ufal release=2\.16"):
        find("hsb_ufal")
    server.script = [TEST_ONLY]
    note = fetch(HSB).err
    assert "has no training set" in note
    assert "now means this copy" in fetch(*note.splitlines()[-1].split()[2:]).err
    server.script = [TEST_ONLY]
    assert "The code hsb_ufal means" in fetch(HSB, "release=2.17").err
    assert find("hsb_ufal").train.files[0].parts[-3] == "2.16"


def test_a_treebank_with_only_a_test_file_gets_a_command_that_works(fetch, server, cli, tmp_path):
    text = find("sample_target").test.files[0].read_text(encoding="utf-8")
    server.script = [archive({"top/br_keb-ud-test.conllu": text})]
    advice = fetch("treebanks=br_keb").err.splitlines()[-1]
    out = f"out={tmp_path / 'run'}"
    refusal = cli("train", "target=br_keb", out).err
    assert "has no training set" in refusal and advice in refusal
    assert cli(*shlex.split(advice)[1:], out, "dry_run=true").status == 0


def test_an_early_release_names_its_files_otherwise(fetch, server):
    server.script = [archive(contents("pl"))]
    assert fetch("treebanks=pl_pdb", "release=2.1").status == 0
    assert find("pl_pdb").train.words == 2
