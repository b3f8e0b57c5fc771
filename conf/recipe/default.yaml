network:
  character_size: 32
  kernels: [3]
  filters: 96
  word_size: 128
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
  x: {linear: 1, blank: 0.2}

phases:
  mixture: {data: mixture, epochs: 10, passes: 3, batch_words: 250, learning_rate: 4.0e-3, warmup: 0.05}
  target: {data: target, epochs: 2, passes: 1, batch_words: 250, learning_rate: 1.0e-3, warmup: 0.1, optional: true}

exploratory_oracle: false
subtypes: true
weight_decay: 0.05
beta2: 0.98
reset_optimiser: false
batch_growth: 1
dropout: 0.2
dropout_growth: 0
variational_dropout: false
feature_dropout: 1.0
character_dropout: 0.05
target_share: 0.1
reference_words: 20000
x: {}
passes_exponent: 0.35
batch_exponent: 0.25
