"""UDPipe 1.4 and spaCy behind one command line, each with its own defaults.

`udpipe` and `spacy` read gold tokens and predict UPOS and trees. `udpipe_full` reads raw text and
predicts every column, and `udpipe_tokenizer` only segments. `brief` trains a model of the same size
as `train` does, in few passes, for timing its predictions.

python -m benchmarks.peers udpipe train MODEL TRAIN DEV
python -m benchmarks.peers spacy predict MODEL INPUT OUTPUT
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

UPOS_ONLY = (
    "models=1;use_lemma=0;provide_lemma=0;use_xpostag=0;provide_xpostag=0;"
    "use_feats=0;provide_feats=0"
)


def udpipe_train(model: Path, train: Path, dev: Path) -> None:
    train_udpipe(model, train, dev, "none", UPOS_ONLY, "")


def udpipe_full_train(model: Path, train: Path, dev: Path) -> None:
    train_udpipe(model, train, dev, "", "", "")


def udpipe_brief(model: Path, train: Path, dev: Path) -> None:
    train_udpipe(model, train, dev, "none", f"{UPOS_ONLY};iterations=1", "iterations=1")


def udpipe_full_brief(model: Path, train: Path, dev: Path) -> None:
    train_udpipe(model, train, dev, "epochs=3", "iterations=1", "iterations=1")


def udpipe_tokenizer_train(model: Path, train: Path) -> None:
    train_udpipe(model, train, None, "", "none", "none")


def train_udpipe(model: Path, train: Path, dev: Path | None, *options: str) -> None:
    """The options are the tokenizer's, the tagger's and the parser's. Empty ones are UDPipe's."""
    from ufal import udpipe

    def sentences(path: Path | None) -> Any:
        reader = udpipe.InputFormat.newConlluInputFormat()
        reader.setText(path.read_text(encoding="utf-8") if path else "")
        found = udpipe.Sentences()
        while reader.nextSentence(sentence := udpipe.Sentence()):
            found.push_back(sentence)
        return found

    splits = sentences(train), sentences(dev)
    model.write_bytes(udpipe.Trainer.train("morphodita_parsito", *splits, *options))


def udpipe_predict(model: Path, source: Path, output: Path) -> None:
    _udpipe_predict(model, source, output, "conllu", "", "")


def udpipe_full_predict(model: Path, source: Path, output: Path) -> None:
    _udpipe_predict(model, source, output, "tokenize", "", "")


def udpipe_tokenizer_predict(model: Path, source: Path, output: Path) -> None:
    _udpipe_predict(model, source, output, "tokenize", "none", "none")


def _udpipe_predict(model: Path, source: Path, output: Path, *options: str) -> None:
    from ufal import udpipe

    loaded = udpipe.Model.load(str(model))
    pipeline = udpipe.Pipeline(loaded, *options, "conllu")
    output.write_text(pipeline.process(source.read_text(encoding="utf-8")), encoding="utf-8")


def word_rows(path: Path) -> Iterator[list[list[str]]]:
    """Each sentence's words, unchecked, so that a peer's time holds none of our reader's."""
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        rows = (line.split("\t") for line in block.split("\n"))
        yield [row for row in rows if row[0].isdigit()]


def spacy_brief(model: Path, train: Path, dev: Path) -> None:
    spacy_train(model, train, dev, {"training.max_steps": 100})


def spacy_train(model: Path, train: Path, dev: Path, changes: dict[str, Any] | None = None) -> None:
    import spacy
    from spacy.cli.init_config import init_config
    from spacy.cli.train import train as fit
    from spacy.tokens import Doc, DocBin

    model.mkdir(exist_ok=True)
    vocab = spacy.blank("xx").vocab
    overrides = dict(changes or {})
    for split, path in {"train": train, "dev": dev}.items():
        docs = [
            Doc(
                vocab,
                words=[row[1] for row in rows],
                tags=[row[3] for row in rows],
                heads=[(int(row[6]) or int(row[0])) - 1 for row in rows],
                deps=[row[7].replace("root", "ROOT") for row in rows],
            )
            for rows in word_rows(path)
        ]
        DocBin(docs=docs).to_disk(model / f"{split}.spacy")
        overrides[f"paths.{split}"] = str(model / f"{split}.spacy")
        overrides[f"corpora.{split}.gold_preproc"] = True
    config = init_config(lang="xx", pipeline=["tagger", "parser"], optimize="efficiency")
    config.to_disk(model / "config.cfg")
    fit(model / "config.cfg", model, overrides=overrides)


def spacy_predict(model: Path, source: Path, output: Path) -> None:
    # thinc imports torch if it finds it. spaCy's users need not have it, so spare them the time.
    sys.modules["torch"] = None
    import spacy
    from spacy.tokens import Doc

    nlp = spacy.load(model / "model-best")
    sentences = list(word_rows(source))
    docs = (
        Doc(nlp.vocab, [row[1] for row in rows], sent_starts=[row[0] == "1" for row in rows])
        for rows in sentences
    )
    with output.open("w", encoding="utf-8") as stream:
        for rows, doc in zip(sentences, nlp.pipe(docs), strict=True):
            for row, token in zip(rows, doc, strict=True):
                head = 0 if token.head.i == token.i else token.head.i + 1
                row[3], row[6], row[7] = token.tag_, str(head), token.dep_.lower()
                stream.write("\t".join(row) + "\n")
            stream.write("\n")


def official_scorer(gold: Path, system: Path) -> None:
    from udtools import udeval

    udeval.evaluate(*(udeval.load_conllu_file(str(file)) for file in (gold, system)))


if __name__ == "__main__":
    system, action, *paths = sys.argv[1:]
    globals()[f"{system}_{action}"](*map(Path, paths))
