from udparse.cli.parsing import InputFormat, open_parsing


def predict(
    model: str,
    input: str = "-",
    output: str | None = None,
    input_format: InputFormat | None = None,
    columns: list[str] | None = None,
    keep: bool = False,
    confidence: bool = False,
    threads: int | None = None,
    device: str = "auto",
) -> None:
    """Tag and parse raw text or CoNLL-U with a trained model.

    UPOS, HEAD and DEPREL are predicted, and so are lemmas, features and XPOS if the model's target
    had them. Raw text is first split into sentences, tokens and words. Of CoNLL-U, everything else
    comes out as it went in.

    Keys:
      model=       a run's folder, or its model/
      input=       a file, a folder or a glob (default: standard input)
      output=      a file (default: standard output)
      input_format=
                   conllu; text (a blank line parts paragraphs); lines (a sentence a line); or
                   tokens (a sentence a line, with spaces between its words)
                   (default: text for a .txt or .txt.gz file, and else conllu)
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
      udparse predict model=runs/hsb input=treebank.conllu columns=[lemma,feats]
      udparse predict model=runs/hsb input=half-done.conllu keep=true confidence=true
    """
    with open_parsing(model, input, input_format, output, threads, device) as parsing:
        for sentence in parsing.parser.stream(
            parsing.sentences, keep, confidence, parsing.workers, columns
        ):
            parsing.output.write(sentence.to_conllu())
