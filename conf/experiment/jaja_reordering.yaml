# @package _global_
# Jaja 2014, Tables 4.27 and 4.28: a reordered source. Swedish stands in for her English.
# UDT_TREEBANKS is the folder of the Universal Dependency Treebank 2.0, a folder a language.
defaults:
  - override /model: graph
  - override /recipe: quick

out: runs/jaja_reordering
delexicalize: true
zero_shot: true
supplements: ${oc.env:UDT_TREEBANKS}/sv
cap: 20000

hydra:
  mode: MULTIRUN
  sweeper:
    params: {seed: range(5)}  # her five trials
    conditions:
      - &id
        target: ${oc.env:UDT_TREEBANKS}/id/id-universal-train.conll
        test: ${oc.env:UDT_TREEBANKS}/id/id-universal-test.conll
      - {<<: *id, selection: reorder, selection.rules: "[ADJ:amod:NOUN:after]"}
      - {<<: *id, selection: reorder, selection.evidence: tags}
      - &es
        target: ${oc.env:UDT_TREEBANKS}/es/es-universal-dev.conll
        test: ${oc.env:UDT_TREEBANKS}/es/es-universal-test.conll
      - {<<: *es, selection: reorder, selection.rules: "[ADJ:amod:NOUN:after]"}
      - {<<: *es, selection: reorder, selection.evidence: tags}
      - &fr
        target: ${oc.env:UDT_TREEBANKS}/fr/fr-universal-dev.conll
        test: ${oc.env:UDT_TREEBANKS}/fr/fr-universal-test.conll
      - {<<: *fr, selection: reorder, selection.rules: "[ADJ:amod:NOUN:after]"}
      - {<<: *fr, selection: reorder, selection.evidence: tags}
