# The default recipe with far fewer passes, and so with less dropout, on tags and trees only.
defaults:
  - default
  - _self_

columns: [upos, head, deprel]
base: false
segmentation: false

phases:
  mixture:
    epochs: 4
    passes: 3
    learning_rate: 6.0e-3
  target:
    passes: 3
    learning_rate: 3.0e-3

most_passes: 40
dropout: 0.12
word_dropout: 0.1
