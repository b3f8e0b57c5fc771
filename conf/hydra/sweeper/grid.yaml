# Plain -m: every condition is trained.
_target_: hydra_plugins.udparse_sweeper.ConditionSweeper
screen: false
params: {}           # keys and values as on the command line, which replaces them
conditions: []       # each a mapping like `params`; the command line narrows them
skip_missing: false  # leave out the conditions whose UD treebanks are not on disk
