# Hydra writes nothing: runs and sweeps make their own folders, from `out`.
defaults:
  - override sweeper: grid
  - override job_logging: none
  - override hydra_logging: none

output_subdir: null
run:
  dir: .
sweep:
  dir: .
  subdir: .
