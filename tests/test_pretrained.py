import io
import json
import pickle
import shutil
import sys

import pytest
import safetensors.torch
import torch
import transformers
from test_train import BRIEFLY, RELATED, TARGET
from tokenizers import ByteLevelBPETokenizer

import udparse
from udparse.corpus.sentence import Sentence
from udparse.nn.pins import find_encoder
from udparse.nn.pretrained import PretrainedEncoder

CPU = torch.device("cpu")
WINDOW = 24
SIZES = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
TEXT = [" ".join(sentence.forms) for sentence in RELATED.sentences]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    """A tiny BERT whose pieces are letters."""
    folder = tmp_path_factory.mktemp("encoder")
    letters = "abcdefghijklmnopqrstuvwxyz"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    numbers = {piece: n for n, piece in enumerate(pieces)}
    transformers.BertTokenizer(vocab=numbers).save_pretrained(folder)
    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(pieces), num_hidden_layers=3, max_position_embeddings=WINDOW, **SIZES
    )
    transformers.BertModel(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def copy(encoder, tmp_path):
    return shutil.copytree(encoder, tmp_path / "project" / "encoder")


def change_weights(folder, change):
    file = folder / "model.safetensors"
    weights = safetensors.torch.load(file.read_bytes())
    safetensors.torch.save_file(dict(change(*each) for each in weights.items()), file)


def change_config(folder, **changes):
    file = folder / "config.json"
    file.write_text(json.dumps(json.loads(file.read_bytes()) | changes), encoding="utf-8")


def modern_bert(folder):
    """Its tokenizer takes a word's space as part of the word."""
    pieces = ByteLevelBPETokenizer()
    pieces.train_from_iterator(TEXT, 400, show_progress=False, special_tokens=["[PAD]"])
    pieces.save(str(folder / "tokenizer.json"))
    transformers.PreTrainedTokenizerFast.from_pretrained(folder).save_pretrained(folder)
    marks = {f"{mark}_token_id": 0 for mark in ("pad", "bos", "eos", "cls", "sep")}
    config = transformers.ModernBertConfig(vocab_size=400, num_hidden_layers=3, **marks, **SIZES)
    transformers.ModernBertModel(config).save_pretrained(folder)


def xlnet(folder):
    """It has only a SentencePiece model, no limit of length, and both its marks at the end."""
    from sentencepiece import SentencePieceTrainer

    with (folder / "spiece.model").open("wb") as model:
        SentencePieceTrainer.train(
            sentence_iterator=iter(TEXT),
            model_writer=model,
            vocab_size=150,
            control_symbols="<cls>,<sep>,<pad>,<mask>",
            minloglevel=2,
            num_threads=1,
        )
    config = transformers.XLNetConfig(vocab_size=160, d_model=16, n_layer=3, n_head=2, d_inner=16)
    transformers.XLNetModel(config).save_pretrained(folder)


def test_every_word_has_features_whatever_its_neighbours_and_the_window(encoder):
    short, long = Sentence.of(["un", "can"]), Sentence.of(["abc", "de", "f"] * WINDOW)
    features = PretrainedEncoder(encoder).features
    together = features([long, short], CPU)
    assert together.shape == (len(long) + len(short), 16)
    assert together.std(1).min() > 0.5
    torch.testing.assert_close(together[-2:], features([short], CPU), atol=5e-3, rtol=0)


def test_a_model_records_its_encoder_and_features_are_cached(cli, encoder, tmp_path, monkeypatch):
    arguments = "train", *BRIEFLY, "supplements=none", "test=none", f"pretrained={encoder}"
    assert cli(*arguments, f"out={tmp_path / 'a'}").status == 0
    parser = udparse.load(tmp_path / "a")
    assert parser.architecture.pretrained == encoder
    assert parser.architecture.pretrained_pin == PretrainedEncoder(encoder).pin
    assert len(parser.parse([TARGET.test.sentences[0].forms * 5])) == 1

    monkeypatch.delattr(PretrainedEncoder, "_compute")
    monkeypatch.setattr(PretrainedEncoder, "_verify", lambda _: None)
    assert cli(*arguments, "seed=1", f"out={tmp_path / 'b'}").status == 0
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(udparse.UserError, match="pip install"):
        udparse.load(tmp_path / "a").parse([["can"]])


def test_a_folder_without_an_encoder_is_named(tmp_path):
    with pytest.raises(udparse.UserError, match="Cannot open the encoder"):
        PretrainedEncoder(str(tmp_path))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda folder: [f.unlink() for f in folder.glob("tokenizer*")], "no tokenizer files"),
        (lambda folder: change_weights(folder, lambda k, w: (f"x.{k}x", w)), "its files lack"),
        (lambda folder: change_weights(folder, lambda k, w: (k, w * (".1." not in k))), "blank"),
        (lambda folder: change_weights(folder, lambda k, w: (k, w / 0)), "tell words apart"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut"), "Cannot open"),
        (lambda folder: change_config(folder, hidden_size=32), "Cannot open"),
    ],
)
def test_an_encoder_that_would_give_useless_features_is_refused(copy, spoil, cause):
    spoil(copy)
    with pytest.raises(udparse.UserError, match=cause):
        PretrainedEncoder(str(copy))


@pytest.mark.parametrize("build", [modern_bert, xlnet])
def test_the_encoder_reads_the_pieces_of_running_text(build, tmp_path):
    build(tmp_path)
    opened, words = PretrainedEncoder(str(tmp_path)), ["a", "casa", "de", "o", "mar"]
    tokenizer, _ = opened._parts
    (window,) = opened._windows([Sentence.of(words)], tokenizer)
    assert window.pieces == tokenizer(" " + " ".join(words))["input_ids"]
    assert opened.features([Sentence.of(words)], CPU).std(1).min() > 0.5


def test_an_encoders_own_code_is_refused_without_a_question(copy, monkeypatch, capsys):
    change_config(copy, model_type="own", auto_map={"AutoConfig": "own.Config"})
    monkeypatch.setattr(sys, "stdin", io.StringIO("n\n"))
    with pytest.raises(udparse.UserError, match="code of its own"):
        PretrainedEncoder(str(copy))
    assert (sys.stdin.read(), capsys.readouterr().out) == ("n\n", "")


def test_a_folder_is_found_after_a_move_and_refused_after_a_change(copy, tmp_path, monkeypatch):
    pin = PretrainedEncoder(str(copy)).pin
    project = copy.parent.rename(tmp_path / "moved")
    model = project / "runs" / "mine" / "model"
    assert find_encoder(str(copy), pin, model) == project / "encoder"

    (far := tmp_path / "far" / "away").mkdir(parents=True)
    renamed = (project / "encoder").rename(far / "renamed")
    with pytest.raises(udparse.UserError, match="no longer there"):
        find_encoder(str(copy), pin, model)
    monkeypatch.setenv("UDPARSE_ENCODERS", str(far))
    assert PretrainedEncoder(str(copy), pin).name == str(renamed)

    monkeypatch.delenv("UDPARSE_ENCODERS")
    change_weights(renamed, lambda key, weights: (key, weights + 1))
    with pytest.raises(udparse.UserError, match="has changed"):
        PretrainedEncoder(str(renamed), pin)


def test_a_download_keeps_its_revision_when_a_later_one_comes(encoder, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    repository, sentences = tmp_path / "models--tiny--bert", [Sentence.of(["un", "can"])]
    (repository / "refs").mkdir(parents=True)

    def download(revision):
        (repository / "refs" / "main").write_text(revision, encoding="utf-8")
        return shutil.copytree(encoder, repository / "snapshots" / revision)

    download("a" * 40)
    first = PretrainedEncoder("tiny/bert")
    change_weights(download("b" * 40), lambda key, weights: (key, weights.flip(0)))
    wanted = first.features(sentences, CPU)
    assert first.pin == "a" * 40
    assert PretrainedEncoder("tiny/bert", first.pin).features(sentences, CPU).equal(wanted)
    assert not PretrainedEncoder("tiny/bert").features(sentences, CPU).equal(wanted)


def test_an_encoder_in_use_can_be_sent_to_another_process(encoder):
    opened, known, new = PretrainedEncoder(encoder), Sentence.of(["un"]), Sentence.of(["can"])
    opened.remember([known], CPU)
    sent = pickle.loads(pickle.dumps(opened))
    for sentence in known, new:
        assert sent.features([sentence], CPU).equal(opened.features([sentence], CPU))
