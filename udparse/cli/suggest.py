import logging
from itertools import chain

from udparse.corpus.checks import fingerprint
from udparse.corpus.reader import read
from udparse.corpus.treebank import find
from udparse.errors import UserError
from udparse.files import open_output
from udparse.model.folder import describe, find_model
from udparse.selection import Budget
from udparse.threads import limit_threads

log = logging.getLogger(__name__)


def suggest(
    model: str,
    input: str,
    output: str | None = None,
    count: int | None = None,
    words: int | None = None,
    threads: int | None = None,
    device: str = "auto",
) -> None:
    """Write the sentences that are most useful to correct next, pre-annotated.

    They are those on whose words the parser expects most errors, and they are unlike each other.
    Sentences that the model was trained on are left out, and any annotation that is there is kept.

    Keys:
      model=     a run's folder, or its model/
      input=     tokenised sentences in CoNLL-U: a file, a folder or a glob
      output=    a file (default: standard output)
      count=     how many sentences (default: 20)
      words=     how many words, at most
      threads=   at most this many CPU threads (default: every core)
      device=    auto, cpu or cuda

    Examples:
      udparse suggest model=runs/mine input=unannotated.conllu output=next.conllu
      udparse suggest model=runs/mine input=unannotated.conllu words=500 output=next.conllu
    """
    folder, files, budget = find_model(model), find(input).files, Budget(count=count, words=words)
    limit_threads(threads)
    with open_output(output, [*files, *folder.iterdir()]) as stream:
        seen = set(describe(folder)["provenance"]["target_sentences"])
        pool = [s for s in chain.from_iterable(map(read, files)) if fingerprint(s) not in seen]
        if not pool:
            raise UserError(f"{input} has no sentence that the model was not trained on.")

        from udparse.model.store import load
        from udparse.model.suggestions import by_usefulness

        parser = load(folder, device)
        parser.require_arc_scorer()
        chosen = budget.take(by_usefulness(parser, pool), default=20)
        for sentence in parser.stream(chosen, keep=True, confidence=True):
            stream.write(sentence.to_conllu())
    log.info("Chose %d of %d sentences.", len(chosen), len(pool))
