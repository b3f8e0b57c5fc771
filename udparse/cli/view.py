"""`udparse view`."""

import logging
from pathlib import Path

from udparse.corpus.marks import DOUBTFUL_BELOW
from udparse.corpus.treebank import find, find_split
from udparse.drawing import Diagram, page
from udparse.errors import UserError
from udparse.evaluation.tally import paired
from udparse.files import open_output

log = logging.getLogger(__name__)


def view(
    input: str,
    output: str | None = None,
    gold: str | None = None,
    threshold: float = DOUBTFUL_BELOW,
) -> None:
    """Draw trees on a self-contained web page, with doubts and differences marked.

    An arc is doubtful if its word has a low `Confidence=` in MISC, or is named in the comment
    `# highlight tokens = 3 7`. `udparse predict confidence=true` writes both.

    Keys:
      input=      a file, a folder, a glob or a treebank's code; - reads standard input
      output=     the page to write (standard output)
      gold=       the same words with the right trees: a file, or a treebank for its test set
      threshold=  the confidence below which an arc is doubtful (0.5)

    Examples:
      udparse view input=parsed.conllu output=trees.html
      udparse view input=parsed.conllu gold=gold.conllu output=errors.html
    """
    if not 0 <= threshold <= 1:
        raise UserError(f"threshold is a probability, from 0 to 1, not {threshold:g}.")
    corpus = find(input).whole
    truth = None if gold is None else find_split(gold, "test")
    with open_output(output, [*corpus.files, *(truth.files if truth else ())]) as stream:
        pairs = paired(truth, corpus) if truth else ((None, sentence) for sentence in corpus)
        diagrams = [Diagram(sentence, wanted, threshold) for wanted, sentence in pairs]
        if not diagrams:
            raise UserError(f"{input} is empty: there are no sentences to draw.")
        stream.writelines(page(Path(input).name or corpus.name, diagrams, gold and Path(gold).name))
    if output is not None:
        log.info("Wrote %s. Open it in a browser.", output)
