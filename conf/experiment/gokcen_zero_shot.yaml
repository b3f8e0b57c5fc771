# @package _global_
# Gokcen 2021, Tables 7.6 and 7.7: parsers that have seen no sentence of the target.
defaults:
  - override /recipe: dissertation

out: runs/gokcen_zero_shot
zero_shot: true

hydra:
  mode: MULTIRUN
  sweeper:
    skip_missing: true
    conditions:
      - target: kmr_mg,qtd_sagt,ug_udt
        supplements: de_gsd,fa_seraji,tr_boun,[fa_seraji,tr_boun],[de_gsd,tr_boun]
      - target: en_gum
        supplements: en_lines,sv_lines,fr_partut,nl_lassysmall,tr_boun
