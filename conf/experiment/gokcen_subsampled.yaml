# @package _global_
# Gokcen 2021, Table 7.4: 5%, 10% and 50% of a target, in words as her table rounds them.
defaults:
  - override /recipe: dissertation
  - override /hydra/sweeper: screen

out: runs/gokcen_subsampled

hydra:
  mode: MULTIRUN
  sweeper:
    skip_missing: true
    threshold: -.inf  # she trained every condition
    conditions:
      - {target: en_gum, target_words: 5000, supplements: "en_lines,sv_lines"}
      - {target: en_gum, target_words: 10000, supplements: "nl_lassysmall,en_lines,fr_sequoia,sv_lines,tr_boun"}
      - {target: en_gum, target_words: 51000, supplements: "en_lines,sv_lines"}
      - {target: mt_mudt, target_words: 2000, supplements: it_isdt}
      - {target: ug_udt, target_words: 981, supplements: tr_boun}
      - {target: ug_udt, target_words: 2000, supplements: "fa_seraji,tr_boun"}
      - {target: ug_udt, target_words: 9000, supplements: tr_boun}
