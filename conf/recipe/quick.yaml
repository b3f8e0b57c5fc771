# The default recipe, stopped early: for sweeps.
defaults:
  - default
  - _self_

phases:
  mixture: {epochs: 4, passes: 2}
