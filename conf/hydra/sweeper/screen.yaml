# Score every condition with `scorer=`, add the baselines, and train those that may help.
defaults:
  - grid
  - _self_

screen: true
threshold: null  # null: the scorer's own, unless top_k is set; -inf: train them all
top_k: null      # the best k supplements of each target
