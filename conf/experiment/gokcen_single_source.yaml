# @package _global_
# Gokcen 2021, Table A.1: 35 treebanks, each trained alone.
defaults:
  - override /recipe: dissertation

out: runs/gokcen_single_source
supplements: none

hydra:
  mode: MULTIRUN
  sweeper:
    skip_missing: true
    params:
      target: >-
        ar_padt, bxr_bdt, de_gsd, en_gum, en_lines, en_partut, fa_seraji, fi_ftb, fr_partut,
        fr_sequoia, hsb_ufal, it_isdt, it_partut, ja_gsd, kk_ktb, kmr_mg, ko_gsd, ko_kaist,
        lt_alksnis, lt_hse, mr_ufal, mt_mudt, nl_lassysmall, olo_kkpp, pl_pdb, qtd_sagt, ru_gsd,
        sv_lines, sv_talbanken, ta_ttb, te_mtg, tr_boun, tr_imst, ug_udt, zh_gsd
