defaults:
  - _self_
  - model: stack_lstm
  - recipe: default
  - logger: csv
  - hydra: default
  - experiment: null

# Data
target: sample_target  # a UD code, a file or a treebank's folder
dev: null              # null: the treebank's own; none: no such split
test: null
supplements: auto      # auto, all, none, a corpus, or a list of corpora and {corpus:, weight:, cap:}
pool: null             # the candidates for auto; null: every other treebank on disk
licences: any          # permissive: only the pool's CC0, public domain, CC BY and CC BY-SA treebanks
exclude: []            # languages or treebanks to leave out of the pool
scorer: {}             # scorer=NAME scorer.OPTION=VALUE
selection: {}          # selection=NAME selection.OPTION=VALUE
budget: 60000          # the most words that auto takes from the pool
cap: null              # at most about this many words of each supplement

# What else is known of the language
related: []            # languages, a genus or a family that are close to it
glosses: true          # read them, where sentences have them
dictionary: []         # LIFT, a Toolbox lexicon or a table
encoding: null         # each dictionary's, if one is not UTF-8
text: []               # unannotated text, in any format

# Gokcen's variants
target_sentences: null # train on a random subsample of the target
target_words: null
zero_shot: false       # do not train on the target at all
fine_tune: true        # false: plain concatenation, with no target-only phase

# The parser
columns: null          # those to learn beside tags and trees; null: the recipe's
delexicalize: false
pretrained: null
base: null             # true, false or a base model's folder; null: as the recipe says
init: null             # a trained model to go on from
folds: null            # cross-validate first
seed: 0
trainer: {}            # options of Lightning's Trainer
callbacks: {}          # by any name, each {_target_: a Lightning callback's class, and its options}

# What does not change the model
out: null              # null: runs/TARGET, or runs/sweep
threads: null          # null: one to train, and every core for the rest
device: auto
devices: 1             # more: that many GPUs or CPU processes share each batch
format: table
dry_run: false         # print the plan, and train nothing
sweep: {}              # what a sweep tells each of its jobs
