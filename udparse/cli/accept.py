"""`udparse accept`."""

import logging

from udparse.corpus.marks import is_guessed, unmarked
from udparse.corpus.plus import Writer
from udparse.corpus.treebank import find
from udparse.errors import UserError
from udparse.files import open_output

log = logging.getLogger(__name__)


def accept(input: str, output: str | None = None, overwrite: bool = False) -> None:
    """Take the parser's marks off sentences that you have checked, so that they count as yours.

    The marks are Confidence= in MISC and the comments `# guessed` and `# highlight tokens`. Until
    a marked sentence is corrected or accepted, `udparse train` learns nothing from its guesses.

    Keys:
      input=          a file, a folder or a glob; - reads standard input
      output=         a file (default: standard output)
      overwrite=true  replace that file, and keep no copy of it

    Examples:
      udparse accept input=next.conllu output=checked.conllu
    """
    corpus = find(input).whole
    sentences = unchanged = 0
    with open_output(output, corpus.files, overwrite, "accept") as stream:
        writer = Writer(stream)
        for sentence in corpus.stream():
            writer.write(unmarked(sentence))
            sentences += 1
            unchanged += is_guessed(sentence)
        if not sentences:
            raise UserError(f"{input} is empty: it has no sentences.")
    log.info("Accepted %d sentences, %d of them as the parser guessed them.", sentences, unchanged)
