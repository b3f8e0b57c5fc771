# @package _global_
# Gokcen 2021, Table A.4: 49 of her 50 conditions, and their baselines.
defaults:
  - override /recipe: dissertation
  - override /hydra/sweeper: screen

out: runs/gokcen_multi_source

hydra:
  mode: MULTIRUN
  sweeper:
    skip_missing: true
    threshold: -.inf  # she trained every condition
    conditions:
      - {target: bxr_bdt, supplements: "kk_ktb,ru_gsd,ug_udt"}
      - {target: en_gum, supplements: "en_lines,sv_lines"}
      - {target: en_lines, supplements: "en_gum,nl_lassysmall,sv_lines"}
      - {target: en_partut, supplements: fr_partut}
      - {target: fr_partut, supplements: en_partut}
      - {target: hsb_ufal, supplements: "cs_cltt,cs_fictree,en_gum,pl_lfg,pl_pdb,ru_gsd"}
      - {target: kk_ktb, supplements: "bxr_bdt,ru_gsd,tr_boun,ug_udt"}
      - {target: kmr_mg, supplements: "fa_seraji,mt_mudt,tr_boun"}
      - {target: lt_hse, supplements: "lt_alksnis,lv_lvtb,mt_mudt"}
      - {target: mt_mudt, supplements: "ar_padt,en_partut,fa_seraji,it_isdt,it_partut"}
      - {target: olo_kkpp, supplements: "fi_ftb,fr_partut"}
      - {target: qtd_sagt, supplements: "de_gsd,[de_gsd,tr_boun],[de_gsd,tr_imst],en_gum,tr_boun,tr_imst"}
      - {target: sv_lines, supplements: "en_lines,sv_talbanken"}
      - {target: sv_talbanken, supplements: sv_lines}
      - {target: ta_ttb, supplements: te_mtg}
      - {target: te_mtg, supplements: ta_ttb}
      - {target: tr_boun, supplements: tr_imst}
      - {target: tr_imst, supplements: tr_boun}
      - {target: ug_udt, supplements: "ko_kaist,tr_boun,tr_imst"}
