# Gokcen's layers, smaller, with an arc scorer that the stack votes into. See docs/training.md.
network:
  character_size: 32
  kernels: [3, 5]
  filters: 64
  word_size: 128
  rectified: false
  romanise: true
  feature_size: 64
  context_size: 96
  context_layers: 2
  contextual: true
  tag_size: 16
  relation_size: 16
  item_size: 48
  stack_size: 48
  state_size: 64
  arc_size: 80
  vote: 1.0
  morphology_size: 160

columns: [lemma, upos, xpos, feats, head, deprel]  # those of them that the target has
base: true               # start from the base model, unless base= says otherwise
segmentation: true       # learn it from the target; false: general rules

phases:
  mixture:
    data: mixture
    epochs: 10
    passes: 5.5
    batch_words: 280
    learning_rate: 4.0e-3
    warmup: 0.05
  target:
    data: target
    optional: true
    epochs: 2
    passes: 8
    batch_words: 280
    learning_rate: 1.5e-3
    warmup: 0.1

# The passes, batches and dropout here are for this many words. A phase with n times as many makes
# n^-0.35 times the passes, in batches n^0.25 times as large, with less dropout.
reference_words: 20000
passes_exponent: 0.35
batch_exponent: 0.25
dropout_exponent: 0.15
most_passes: 100         # in a phase

dropout: 0.22
word_dropout: 0.2
feature_dropout: 1.0     # a feature seen n times is hidden once in 1 + n times
character_dropout: 0.05
gloss_dropout: 0.45      # of sentences, so that unglossed text does not suffer
weight_decay: 0.05
beta2: 0.98
target_share: 0.03       # of a mixture's words, at least: a small target is repeated
subtypes: true           # the target's own, such as nmod:poss
rates: {vectors: 3}      # multiples of the learning rate for parts of the network, by name

# For a network that descends from a base model, the values above are multiplied by these
from_base:
  target_passes: 1.0
  mixture_passes: 0.12
  batch: 1.0
  learning_rate: 0.6
  passes_exponent: 0.5
  batch_exponent: 1.6
  dropout: 0.7
  word_dropout: 0.5
  rates: {vectors: 3.3}

# With text=, the parser labels the text, and then trains on it too
self_training:
  words: 100000
  target_share: 0.05
  phases:
    text: {data: mixture, epochs: 2, passes: 1.3, batch_words: 300, learning_rate: 1.8e-3, warmup: 0.05}
    target: {data: target, optional: true, epochs: 1, passes: 2, batch_words: 280, learning_rate: 3.0e-4, warmup: 0.1}

# Hers, and not used here
exploratory_oracle: false
reset_optimiser: false
batch_growth: 1
dropout_growth: 0
variational_dropout: false
