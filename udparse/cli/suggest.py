import logging
from dataclasses import replace

from udparse.cli.parsing import open_parsing
from udparse.corpus.identity import fingerprint
from udparse.corpus.sentence import Sentence
from udparse.errors import UserError
from udparse.mixing.selection import Budget

log = logging.getLogger(__name__)


def suggest(
    model: str,
    input: str,
    output: str | None = None,
    input_format: str | None = None,
    count: int | None = None,
    words: int | None = None,
    threads: int | None = None,
    device: str = "auto",
    overwrite: bool = False,
    expand: bool = False,
) -> None:
    """Write the sentences that are most useful to correct next, pre-annotated.

    They are those on whose words the parser expects most errors, and they are unlike each other.
    Sentences that the model was trained on are left out, and any annotation that is there is kept.

    Keys:
      model=     a run's folder, or its model/
      input=     CoNLL-U, interlinear or raw text: a file, a folder or a glob
      input_format=
                 as for predict
      expand=true
                 split given tokens into words, as for predict
      output=    a file (default: standard output); one that you have edited is set aside
      overwrite=true
                 replace that file, and keep no copy of it
      count=     how many sentences (default: 20)
      words=     how many words, at most
      threads=   at most this many CPU threads (default: every core)
      device=    auto, cpu or cuda

    Examples:
      udparse suggest model=runs/mine input=unannotated.conllu output=next.conllu
      udparse suggest model=runs/mine input=stories.txt words=500 output=next.conllu
    """
    budget = Budget(count=count, words=words)
    with open_parsing(
        "suggest",
        model=model,
        input=input,
        input_format=input_format,
        expand=expand,
        output=output,
        overwrite=overwrite,
        threads=threads,
        device=device,
    ) as parsing:
        from udparse.pipeline.suggestions import by_usefulness

        parser = parsing.parser
        parser.require_arc_scorer()
        seen = set(parser.provenance["target_sentences"])
        pool = [sentence for sentence in parsing.sentences if fingerprint(sentence) not in seen]
        if not pool:
            raise UserError(f"{input} has no sentence that the model was not trained on.")
        chosen = budget.take(by_usefulness(parser, pool, parsing.workers), default=20)
        for sentence in parser.stream(map(_standalone, chosen), keep=True, confidence=True):
            parsing.write(sentence)
    log.info("Chose %d of %d sentences.", len(chosen), len(pool))


def _standalone(sentence: Sentence) -> Sentence:
    """The segmenter's marks of paragraphs and documents are untrue of sentences out of order."""
    if sentence.path:
        return sentence
    comments = tuple(line for line in sentence.comments if not line.startswith("# new"))
    return replace(sentence, comments=comments)
