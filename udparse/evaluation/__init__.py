"""The measures of the CoNLL 2018 shared task, and whether two scores differ."""
