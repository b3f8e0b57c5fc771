# Gokcen 2021, Tables 4.1 and 4.2 and section 4.4. "Ours" marks a value that she does not state.
network:
  character_size: 64
  kernels: [3, 5, 7, 9]
  filters: 64          # ours
  word_size: 128
  rectified: true
  romanise: false
  feature_size: 0
  context_size: 256
  context_layers: 1
  contextual: false
  tag_size: 32
  relation_size: 32
  item_size: 256
  stack_size: 256
  state_size: 512      # ours
  arc_size: 128        # for model=graph only
  vote: null
  morphology_size: 160 # for columns= only

columns: [upos, head, deprel]
base: false
segmentation: false

phases:
  mixture: {data: mixture, epochs: 7, passes: 3, batch_sentences: 1, learning_rate: 5.0e-4}
  target: {data: target, epochs: 3, passes: 3, batch_sentences: 1, learning_rate: 5.0e-4}

exploratory_oracle: true
subtypes: false
weight_decay: 0.01
beta2: 0.999
reset_optimiser: true  # at each epoch
batch_growth: 1.5      # at each epoch, through all the phases
dropout: 0.10
dropout_growth: 0.01   # at each epoch, to 0.19
variational_dropout: true
word_dropout: 0
feature_dropout: 0
character_dropout: 0
target_share: 0
reference_words: 1
passes_exponent: 0
batch_exponent: 0
dropout_exponent: 0
most_passes: 1000
