"""How a base model learns to expect a language that it has never seen.

Each episode makes a treebank into a new language in its first week: it is respelt and reordered,
a few of its trees are given as a lexicon, and it may get glosses and a dictionary.
"""
