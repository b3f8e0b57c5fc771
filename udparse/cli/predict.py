"""`udparse predict`."""

import logging
from collections.abc import Mapping, Sequence
from itertools import chain, islice
from typing import Any

from udparse.cli.parsing import open_parsing
from udparse.corpus.seen import Seen, is_base
from udparse.corpus.sentence import Sentence

log = logging.getLogger(__name__)

LOOKED_UP = 200  # sentences, among those that the base model was trained on


def predict(
    model: str,
    input: str = "-",
    output: str | None = None,
    input_format: str | None = None,
    columns: list[str] | None = None,
    keep: bool = False,
    confidence: bool = False,
    threads: int | None = None,
    device: str = "auto",
    overwrite: bool = False,
    expand: bool = False,
) -> None:
    """Tag and parse raw text, interlinear text or CoNLL-U with a trained model.

    UPOS, HEAD and DEPREL are predicted, and so are lemmas, features and XPOS if the model's target
    had them. Raw text is first split into sentences, tokens and words. Of CoNLL-U, everything else
    comes out as it went in, but for DEPS and empty nodes, which go with the old tree.

    Keys:
      model=       a run's folder, its model/, or base for the model that comes with udparse
      input=       a file, a folder or a glob (default: standard input)
      output=      a file (default: standard output); one that holds other work is set aside
      overwrite=true
                   replace that file, and keep no copy of it
      input_format=
                   conllu; text (a blank line parts paragraphs); lines (a sentence a line); tokens
                   (a sentence a line, with spaces between its words); or another reader's name,
                   such as flex, elan, toolbox or table (default: what the file shows itself to
                   be, or else text for a .txt file and conllu for any other)
      expand=true  split given, unannotated tokens into words, as in raw text: du into de and le
      columns=     write only these of lemma, upos, xpos, feats, tree (default: all it has learned)
      keep=true    fill only the blanks, and build each tree around what is given
      confidence=true
                   add Confidence=0.93 to MISC: the probability that head and label are right
      threads=     at most this many CPU threads (default: every core)
      device=      auto, cpu or cuda (default: auto, a GPU if there is one)

    Examples:
      udparse predict model=runs/hsb input=story.txt output=story.conllu
      udparse predict model=runs/hsb input_format=lines < sentences
      udparse predict model=runs/hsb input=new.conllu output=parsed.conllu
      udparse predict model=runs/hsb input=treebank.conllu columns=lemma,feats
      udparse predict model=runs/hsb input=half-done.conllu keep=true confidence=true
    """
    with open_parsing(
        "predict",
        model=model,
        input=input,
        input_format=input_format,
        expand=expand,
        output=output,
        overwrite=overwrite,
        threads=threads,
        device=device,
    ) as parsing:
        parser = parsing.parser
        opening = list(islice(parsing.sentences, LOOKED_UP))
        _note_what_to_expect(parser.provenance, opening)
        sentences = chain(opening, parsing.sentences)
        for sentence in parser.stream(sentences, keep, confidence, parsing.workers, columns):
            parsing.write(sentence)


def _note_what_to_expect(provenance: Mapping[str, Any], opening: Sequence[Sentence]) -> None:
    if Seen(provenance).by_base(opening):
        log.warning("The base model was trained on some of this input, which flatters any score.")
    elif is_base(provenance):
        log.warning(
            "The base model is not trained for your language, so expect a wrong head or label on "
            "most words, and on fewer with glosses. Correct a few sentences, then `udparse train`."
        )
