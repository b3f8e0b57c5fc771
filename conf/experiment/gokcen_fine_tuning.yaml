# @package _global_
# Gokcen 2021, Figure 7.9: the conditions in both Table A.3 and Table A.4, with and without
# the last three epochs on the target.
defaults:
  - override /recipe: dissertation
  - override /hydra/sweeper: screen

out: runs/gokcen_fine_tuning

hydra:
  mode: MULTIRUN
  sweeper:
    skip_missing: true
    threshold: -.inf  # she trained every condition
    params: {fine_tune: "true,false"}
    conditions:
      - {target: bxr_bdt, supplements: "kk_ktb,ug_udt"}
      - {target: en_gum, supplements: en_lines}
      - {target: en_lines, supplements: "en_gum,nl_lassysmall,sv_lines"}
      - {target: en_partut, supplements: fr_partut}
      - {target: fr_partut, supplements: en_partut}
      - {target: hsb_ufal, supplements: "cs_cltt,cs_fictree,ru_gsd"}
      - {target: kk_ktb, supplements: "bxr_bdt,tr_boun,ug_udt"}
      - {target: kmr_mg, supplements: fa_seraji}
      - {target: mt_mudt, supplements: "en_partut,it_partut"}
      - {target: qtd_sagt, supplements: "de_gsd,[de_gsd,tr_boun],[de_gsd,tr_imst],en_gum,tr_boun,tr_imst"}
      - {target: sv_lines, supplements: "en_lines,sv_talbanken"}
      - {target: sv_talbanken, supplements: sv_lines}
      - {target: ta_ttb, supplements: te_mtg}
      - {target: te_mtg, supplements: ta_ttb}
      - {target: tr_boun, supplements: tr_imst}
      - {target: tr_imst, supplements: tr_boun}
      - {target: ug_udt, supplements: "tr_boun,tr_imst"}
