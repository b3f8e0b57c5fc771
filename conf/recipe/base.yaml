# Trains a base model on episodes. `experiment=base` gives it its data. See docs/base.md.
defaults:
  - default
  - _self_

network:
  filters: 64
  word_size: 192
  feature_size: 48
  most_features: 60000
  context_size: 144
  context_layers: 3
  residual: true
  item_size: 64
  stack_size: 64
  state_size: 96
  arc_size: 112
  inputs: [dictionary, glosses, lexicon, typology]

columns: [upos, feats, head, deprel]
base: false
segmentation: false

phases:
  mixture:
    epochs: 20
    passes: 0.5
    batch_words: 1500
    learning_rate: 3.0e-3
    warmup: 0.03

passes_exponent: 0
batch_exponent: 0
dropout_exponent: 0
most_passes: 10000
dropout: 0.05
word_dropout: 0.05
feature_dropout: 10
character_dropout: 0.03

episodes:
  words: 500             # to parse, in each
  # The share of the episodes...
  unrelated: 0.45        # with every letter exchanged
  related: 0.35          # with some letters exchanged
  reordered: 0.3         # with some kinds of dependent on the other side of their heads
  treeless: 0.1          # with no lexicon, as for model=base
  glossed: 0.35          # with made-up glosses
  unglossed: 0.1         # where only the lexicon's trees keep their glosses
  categories: 0.2        # with parts of speech or word classes
  dictionary: 0.25       # with a dictionary
  # How often a treebank is drawn
  most_words: 40000      # a language counts by its words, up to this many,
  size_exponent: 0.6     # to this power;
  family_exponent: 0.3   # a family n times the mean size is drawn n^-0.3 times as often;
  glossed_weight: 1.5    # and a treebank with real glosses this many times as often
