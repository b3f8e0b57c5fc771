"""`udparse view`."""

import logging
from pathlib import Path

from udparse.corpus.checks import other_scheme
from udparse.corpus.formats import format_of
from udparse.corpus.marks import DOUBTFUL_BELOW
from udparse.corpus.treebank import find, find_split
from udparse.drawing import Diagram, page
from udparse.errors import UserError
from udparse.evaluation.tally import paired
from udparse.files import open_output, user_path

log = logging.getLogger(__name__)


def view(
    input: str,
    output: str | None = None,
    gold: str | None = None,
    threshold: float = DOUBTFUL_BELOW,
    overwrite: bool = False,
) -> None:
    """Draw trees on a self-contained web page, with glosses, doubts and differences.

    An arc is doubtful if its word has a low `Confidence=` in MISC, or is named in the comment
    `# highlight tokens = 3 7`. `udparse predict confidence=true` writes both. An arc that you
    have changed since is yours, and in no doubt.

    Keys:
      input=      a file, a folder, a glob or a treebank's code; - reads standard input
      output=     the page to write (standard output)
      gold=       the same words with the right trees: a file, or a treebank for its test set
      threshold=  the confidence below which an arc is doubtful (0.5)
      overwrite=true
                  replace the output even if it holds other work, which is else set aside

    Examples:
      udparse view input=parsed.conllu output=trees.html
      udparse view input=parsed.conllu gold=gold.conllu output=errors.html
    """
    if not 0 <= threshold <= 1:
        raise UserError(f"threshold is a probability, from 0 to 1, not {threshold:g}.")
    corpus = find(input).whole
    truth = None if gold is None else find_split(gold, "test")
    inputs = [*corpus.files, *(truth.files if truth else ())]
    with open_output(output, inputs, overwrite, "view") as stream:
        if output is not None and not overwrite:
            _require_no_corpus(output)
        if truth:
            whole_labels = other_scheme(truth.sentences)
            pairs = paired(truth, corpus)
            diagrams = [Diagram(given, wanted, threshold, whole_labels) for wanted, given in pairs]
        else:
            diagrams = [Diagram(sentence, threshold=threshold) for sentence in corpus]
        if not diagrams:
            raise UserError(f"{input} is empty: there are no sentences to draw.")
        stream.writelines(page(Path(input).name or corpus.name, diagrams, gold and Path(gold).name))
    if output is not None:
        log.info("Wrote %s. Open it in a browser.", output)


def _require_no_corpus(output: str) -> None:
    """Nobody means a treebank to become a page, even with a copy set aside."""
    path = user_path(output)
    if path.is_file() and path.stat().st_size and format_of(path):
        raise UserError(
            f"output={output} is a corpus, and would become a web page. Name a file that ends in "
            ".html, or add overwrite=true."
        )
