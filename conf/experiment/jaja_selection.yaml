# @package _global_
# Jaja 2014, Tables 4.5 to 4.14: sentences selected from the other languages, and our coverage.
# UDT_TREEBANKS is the folder of the Universal Dependency Treebank 2.0, a folder a language.
defaults:
  - override /model: graph
  - override /recipe: quick

out: runs/jaja_selection
delexicalize: true
zero_shot: true
pool:  # a dev file stands in where there is no training file
  - ${oc.env:UDT_TREEBANKS}/de/de-universal-dev.conll
  - ${oc.env:UDT_TREEBANKS}/es/es-universal-dev.conll
  - ${oc.env:UDT_TREEBANKS}/fr/fr-universal-dev.conll
  - ${oc.env:UDT_TREEBANKS}/id/id-universal-train.conll
  - ${oc.env:UDT_TREEBANKS}/it/it-universal-dev.conll
  - ${oc.env:UDT_TREEBANKS}/ja/ja-universal-train.conll
  - ${oc.env:UDT_TREEBANKS}/ko/ko-universal-train.conll
  - ${oc.env:UDT_TREEBANKS}/pt-br/pt-br-universal-dev.conll
  - ${oc.env:UDT_TREEBANKS}/sv/sv-universal-train.conll

hydra:
  mode: MULTIRUN
  sweeper:
    params: {seed: range(5)}  # her five trials
    conditions:
      - target: &targets ${oc.env:UDT_TREEBANKS}/ja,${oc.env:UDT_TREEBANKS}/ko
        selection: random,perplexity,cross_entropy_difference,coverage
        selection.count: 1000,5000
      - {target: *targets, selection: perplexity, selection.threshold: 6}
      - {target: *targets, selection: cross_entropy_difference, selection.threshold: 0}
