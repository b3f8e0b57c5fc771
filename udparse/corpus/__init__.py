"""CoNLL-U, treebanks on disk, and mixtures of them."""
