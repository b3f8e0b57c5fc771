# @package _global_
# A base model, from every permissive treebank of the pool. See docs/base.md.
defaults:
  - override /recipe: base

out: runs/base
supplements: all
pool: ${oc.env:UD_TREEBANKS}
licences: permissive
# The languages that it is measured on: the tiny five, and the panel.
exclude: [hsb, kk, kmr, bxr, olo, ab, bej, bho, bm, br, ckt, kpv, mdf, quc, sab, say]
zero_shot: true
dev: none
test: none
trainer:
  deterministic: false  # it would make a GPU slower
