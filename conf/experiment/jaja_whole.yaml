# @package _global_
# Jaja 2014, Tables 4.1 and 4.2: one whole source, for the languages that have a training file.
# UDT_TREEBANKS is the folder of the Universal Dependency Treebank 2.0, a folder a language.
defaults:
  - override /model: graph
  - override /recipe: quick

out: runs/jaja_whole
delexicalize: true

hydra:
  mode: MULTIRUN
  sweeper:
    params: {seed: range(5)}  # her five trials
    conditions:
      - {target: "${oc.env:UDT_TREEBANKS}/sv", supplements: none}
      - {target: "${oc.env:UDT_TREEBANKS}/id", supplements: none}
      - {target: "${oc.env:UDT_TREEBANKS}/ja", supplements: none}
      - {target: "${oc.env:UDT_TREEBANKS}/ko", supplements: none}
      - target: ${oc.env:UDT_TREEBANKS}/ja
        supplements: ${oc.env:UDT_TREEBANKS}/ko
        zero_shot: true
      - target: ${oc.env:UDT_TREEBANKS}/ko
        supplements: ${oc.env:UDT_TREEBANKS}/ja
        zero_shot: true
