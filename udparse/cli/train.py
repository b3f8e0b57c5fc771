import logging
import os
import sys
from typing import TYPE_CHECKING, Any
from unittest.mock import patch

from udparse.display import print_json, print_table
from udparse.errors import UserError
from udparse.runs.settings import settings_from

if TYPE_CHECKING:
    from omegaconf import DictConfig

log = logging.getLogger(__name__)
SWEEPER = "hydra_plugins.udparse_sweeper.ConditionSweeper"
SLIPS_SHOWN = 20
SUMMARY = ("target", "supplements", "seed", "seconds", "dev", "test", "folds")


def train(*arguments: str) -> None:
    """Choose supplements, train a parser on the mixture, fine-tune it, and score it.

    Keys (`udparse train --cfg job` prints them all):
      target=        a UD code, a CoNLL-U file or a treebank's folder (default: the bundled sample)
      dev=, test=    files to score on, or none (default: the treebank's own)
      supplements=   auto, none, a corpus, or a list: [pl_pdb,{corpus:cs_cltt,weight:2,cap:9000}]
      pool=          the candidates for auto (default: every other treebank on disk)
      licences=      permissive limits the pool to CC0, public domain, CC BY and CC BY-SA
      exclude=       languages or treebanks to leave out of the pool, such as Polish,cs_cltt
      scorer=        how auto ranks them; see `udparse plugins`
      budget=        the most words that auto takes, from up to five of them (default: 60000)
      cap=           the most words of each supplement
      selection=     train on chosen sentences of the supplements, or of the pool
      target_words=  train on a random sample of the target; likewise target_sentences=
      zero_shot=     true does not train on the target
      fine_tune=     false leaves out the last phase, on the target alone
      recipe=        default, quick or dissertation
      columns=       which of lemma, xpos and feats to learn beside tags and trees, such as [lemma]
                     (default: all that the target has; none with quick or dissertation)
      model=         stack_lstm or graph
      delexicalize=  true reads the input's tags and no words
      pretrained=    a Hugging Face encoder's name or folder, for frozen features
      init=          go on from a trained model
      folds=         cross-validate first, and list the likely slips in the annotation
      out=           the run's folder (default: runs/TARGET). The same command resumes it
      devices=       how many GPUs or CPU processes share the run
      seed=, threads=, device=, logger=csv|wandb, format=table|json

    Sweeps: -m trains every combination of a,b,c values, each in its own folder under out=.
      hydra/sweeper=screen   add baselines, and train only what scorer= recommends; or set
                             hydra.sweeper.threshold= or hydra.sweeper.top_k=
      hydra/launcher=        joblib for this machine's cores, or slurm
      experiment=            a study's conditions, such as gokcen_multi_source
      dry_run=true           print the plan only

    Examples:
      udparse train
      udparse train target=hsb_ufal out=runs/hsb
      udparse train target=mine.conllu supplements=[pl_pdb,cs_cltt] test=held.conllu out=runs/mine
      udparse train target=mt_mudt supplements=none recipe=dissertation seed=1 threads=1 out=runs/mt
      udparse train -m target=kk_ktb,kmr_mg supplements=tr_boun,fa_seraji hydra/sweeper=screen
    """
    import hydra
    from hydra.core.plugins import Plugins
    from hydra.errors import HydraException
    from omegaconf.errors import OmegaConfBaseException

    from udparse.cli.overrides import for_hydra

    # An editable install hides the sweeper from Hydra's search.
    Plugins.instance().register(hydra.utils.get_class(SWEEPER))
    # Hydra would put its own words before a job's error, so a single run starts when it returns.
    configs: list[DictConfig] = []
    application = hydra.main("pkg://udparse_conf", "train", version_base="1.3")(configs.append)
    argv = ["udparse train", *for_hydra(arguments)]
    try:
        # Hydra reads the real command line, and passes errors on only with this variable.
        with patch.object(sys, "argv", argv), patch.dict(os.environ, HYDRA_FULL_ERROR="1"):
            application()
        if configs[1:]:
            raise UserError("That sweeper cannot keep runs apart. Use grid or screen.")
        for config in configs:
            _run(config)
    except (HydraException, OmegaConfBaseException) as error:
        raise UserError(_explained(error)) from None


def _run(config: "DictConfig") -> None:
    from udparse.training import run

    settings = settings_from(config)
    if settings.dry_run:
        raise UserError("dry_run=true prints a sweep's plan. Add -m.")
    out, results = run.train(settings)
    if settings.format == "json":
        print_json({"out": str(out), **{key: results[key] for key in SUMMARY if key in results}})
        return
    if rows := [
        {"split": split, **results[split]} for split in ("dev", "test") if split in results
    ]:
        print_table(rows)
    if folds := results.get("folds"):
        _print_folds(folds)
    log.info("The parser is in %s. Next: udparse predict model=%s input=FILE", out, out)


def _print_folds(folds: dict[str, Any]) -> None:
    print(f"Cross-validated on {folds['words']:,} words, with the spread between the folds:")
    for key, spread in folds["spread"].items():
        if spread is not None:
            print(f"  {key.upper():<5}{folds[key]:6.2f} ± {spread:.2f}")
    if slips := folds["slips"]:
        print(f"Likely slips: {len(slips)}, which the folds confidently annotate otherwise.")
        print_table(slips[:SLIPS_SHOWN])
    if slips[SLIPS_SHOWN:]:
        print("The others are in results.json.")


def _explained(error: Exception) -> str:
    """Hydra's message, without its search path and its internals."""
    text = str(error).partition("Config search path")[0].partition("    reference_type")[0]
    text = text.partition("    object_type")[0].partition("To append to your config")[0]
    lines = filter(None, (line.strip() for line in text.replace("full_key", "key").split("\n")))
    return "\n".join([*lines, "See `udparse train --help` for the keys."])
