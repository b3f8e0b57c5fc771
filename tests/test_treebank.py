import gzip
import os

import pytest

from udparse.corpus.sentence import Sentence
from udparse.corpus.treebank import find, find_all, find_pool, find_split, on_disk
from udparse.errors import UserError


@pytest.fixture(autouse=True)
def save(tmp_path, monkeypatch):
    """Write files under the working folder, each of one word: its own name."""
    monkeypatch.chdir(tmp_path)

    def write(*names):
        for name in names:
            data = Sentence.of([name]).to_conllu().encode()
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return list(names)

    return write


@pytest.fixture
def release(save, monkeypatch):
    save("ud/UD_Maltese-MUDT/mt_mudt-ud-train.conllu", "ud/UD_Maltese-MUDT/mt_mudt-ud-test.conllu")
    save("ud/UD_Polish-PDB/pl_pdb-ud-train.conllu", "ud/UD_Polish-PUD/pl_pud-ud-test.conllu")
    save("ud/README.txt")
    monkeypatch.setenv("UD_TREEBANKS", "ud")


def words(corpus):
    return [form for sentence in corpus for form in sentence.forms]


def names(corpora):
    return [corpus.name for corpus in corpora]


@pytest.mark.parametrize("name", ["mt_mudt", "MT_MUDT", "ud/UD_Maltese-MUDT/"])
def test_a_code_or_a_folder_has_splits(release, name):
    treebank = find(name)
    assert (treebank.name, treebank.dev) == ("mt_mudt", None)
    assert words(treebank.corpus) == ["ud/UD_Maltese-MUDT/mt_mudt-ud-train.conllu"]
    assert words(find_split(name, "test")) == ["ud/UD_Maltese-MUDT/mt_mudt-ud-test.conllu"]
    assert treebank.whole.words == 2


def test_a_missing_split_is_never_replaced_by_the_training_set(release):
    for name, split in ("mt_mudt", "dev"), ("pl_pdb", "test"):
        with pytest.raises(UserError, match=f"no {split} set"):
            find_split(name, split)


def test_a_file_is_what_it_is_asked_to_be_whatever_its_name(save):
    files = save("my-test.conllu.gz")
    assert find(files[0]).name == "my-test"
    assert words(find(files[0]).train) == words(find_split(files[0], "dev")) == files


def test_a_folder_is_split_by_its_files_names_and_parts_are_in_order(save):
    train = save(
        "f/latest.conllu", "f/test-suite-train-2.conllu", "f/test-suite-train-10.conllu.gz"
    )
    dev, test = save("f/Dev.CONLLU"), save("f/test1.conll", "f/test2.conll")
    save("f/._latest.conllu", "f/notes.txt", "f/old.conllu/a.conllu")
    treebank = find("f")
    assert list(map(words, [treebank.train, treebank.dev, treebank.test])) == [train, dev, test]


def test_a_train_file_in_parts(save):
    parts = save("t/cs_pdt-ud-train-a.conllu", "t/cs_pdt-ud-train-b.conllu")
    assert (find("t").name, words(find("t").train)) == ("cs_pdt", parts)


def test_globs(save):
    files = save("a [1]/b2.conllu", "a [1]/b10.conllu")
    texts, deep = save("a [1]/story.txt"), save("a [1]/more/c.conllu")
    assert words(find("a [1]/*").train) == words(find("a*/b?*.conllu").train) == files
    assert words(find("a [1]/**/*.conllu").train) == files + deep
    assert words(find("*/*.txt").train) == texts


@pytest.mark.parametrize(
    "name", ["Sámi ü", "a,b=c", "[x]", "a*?", "~draft", "#1 (it's)", "2.10", "no", "-x", "${y}"]
)
def test_any_name_works_as_typed(save, cli, name):
    in_folder = save(f"{name}/a.conllu")
    file = save(f"{name}.conllu")
    assert (words(find(name).train), words(find(file[0]).train)) == (in_folder, file)
    assert cli("check", f"corpus={name}").status == cli("check", f"corpus={file[0]}").status == 0


def test_the_home_folder(save, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    files = save("home/a.conllu")
    assert words(find("~/a.conllu").train) == words(find("~/*.conllu").train) == files


def test_a_pipe_can_be_read_twice():
    sentence = Sentence.of(["once"])
    source, sink = os.pipe()
    os.write(sink, sentence.to_conllu().encode())
    os.close(sink)
    corpus = find(f"/dev/fd/{source}").corpus
    digest = corpus.digest
    os.close(source)
    assert list(corpus) == list(corpus) == [sentence]
    assert digest == type(corpus).of("copy", [sentence]).digest


def test_the_pool_is_every_other_treebank(release):
    others = ["pl_pdb", "pl_pud"]
    assert names(find_pool(find("mt_mudt"))) == others
    assert names(find_pool(find("ud/UD_Maltese-MUDT/mt_mudt-ud-train.conllu"))) == others
    assert names(find_pool(find("mt_mudt"), ["ud"])) == others
    assert names(find_all(["ud/UD_Polish*", "pl_pdb", "ud/UD_Polish-PDB"])) == others
    assert names(find_pool(find("sample_target"))) == ["sample_related", "sample_unrelated"]


def test_names_that_collide_are_told_apart(save):
    files = save("a/train.conllu", "b/train.conllu")
    assert names(find_all(files)) == files
    assert names(find_all(files[1:], taken=["train"])) == files[1:]
    assert names(find_pool(find(files[0]), files[1:])) == files[1:]


def test_a_copy_of_a_treebank_does_not_hide_it(release, save):
    copy = save("ud/UD_Polish-PDB copy/pl_pdb-ud-train.conllu")
    assert words(find("pl_pdb").train) == ["ud/UD_Polish-PDB/pl_pdb-ud-train.conllu"]
    assert copy in map(words, find_pool(find("mt_mudt")))


def test_the_users_release_comes_before_the_newest_download(release, save, monkeypatch):
    monkeypatch.setenv("UDPARSE_CACHE", "cache")
    for version in "2.8", "2.16":
        save(*(f"cache/treebanks/{version}/{c}/{c}-ud-train.conllu" for c in ("kk_ktb", "pl_pdb")))
    assert "/2.16/" in words(find("kk_ktb").train)[0]
    assert words(find("pl_pdb").train)[0].startswith("ud/")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("mt_mdut", "Did you mean mt_mudt"),
        ("hsb_ufal", r"not in ud(?s:.*)udparse fetch treebanks=hsb_ufal"),
        ("notes/mien.conllu", r"Did you mean notes/mine\.conll\.txt"),
        ("notes", r"holds no \.conllu"),
        ("ud", "holds treebanks, such as mt_mudt"),
        ("*.conllu", "not a file"),
        ("", "not a file"),
    ],
)
def test_what_is_not_found_is_explained(release, save, name, message):
    save("notes/mine.conll.txt")
    with pytest.raises(UserError, match=message):
        find(name)


def test_a_wrong_ud_treebanks_stops_only_what_needs_it(save, monkeypatch):
    monkeypatch.setenv("UD_TREEBANKS", "nowhere")
    for needs_it in on_disk, lambda: find("mt_mudt"):
        with pytest.raises(UserError, match="UD_TREEBANKS is nowhere"):
            needs_it()
    files = save("a.conllu")
    assert words(find_split("a.conllu", "test")) == words(find("*.conllu").train) == files
    assert len(find_pool(find("sample_target"))) == 2


def test_the_licence_comes_from_the_readme(save, tmp_path):
    save("t/a.conllu")
    assert find("t").corpus.licence is None
    (tmp_path / "t/README.md").write_text("Genre: news\nLicense: CC BY-SA 4.0 \n")
    assert find("t").corpus.licence == "CC BY-SA 4.0"
