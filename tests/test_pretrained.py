import sys

import pytest
import torch
from test_train import BRIEFLY, TARGET

import udparse
from udparse.corpus.sentence import Sentence
from udparse.nn.pretrained import PretrainedEncoder

CPU = torch.device("cpu")
WINDOW = 24


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    """A tiny BERT whose pieces are letters."""
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("encoder")
    letters = "abcdefghijklmnopqrstuvwxyz"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    BertTokenizer(vocab={piece: n for n, piece in enumerate(pieces)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = BertConfig(
        vocab_size=len(pieces), num_hidden_layers=3, max_position_embeddings=WINDOW, **sizes
    )
    BertModel(config).save_pretrained(folder)
    return str(folder)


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
    assert len(parser.parse([TARGET.test.sentences[0].forms * 5])) == 1

    monkeypatch.delattr(PretrainedEncoder, "_compute")
    assert cli(*arguments, "seed=1", f"out={tmp_path / 'b'}").status == 0
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(udparse.UserError, match="pip install"):
        udparse.load(tmp_path / "a").parse([["can"]])


def test_a_folder_without_an_encoder_is_named(tmp_path):
    with pytest.raises(udparse.UserError, match="Cannot open the encoder"):
        PretrainedEncoder(str(tmp_path))
