import logging
import shlex
import time
from typing import TYPE_CHECKING, Any

from udparse.display import print_json, print_table

if TYPE_CHECKING:
    from udparse.runs.plan import Plan

log = logging.getLogger(__name__)
SLIPS_SHOWN = 20
SUMMARY = ("target", "supplements", "base", "seed", "seconds", "main_score", "dev", "test", "folds")
PLAN_COLUMNS = ("name", "sentences", "words", "weight", "licence")


def train(*arguments: str) -> None:
    """Choose supplements, train a parser on the mixture, fine-tune it, and score it.

    Keys (`udparse train --cfg job` prints them all):
      target=        a UD code, a CoNLL-U file or a treebank's folder (default: the bundled sample)
      dev=, test=    files to score on, or none (default: the treebank's own)
      supplements=   auto, none, all (the whole pool), or corpora: pl_pdb,cs_cltt. With options:
                     'supplements=[pl_pdb,{corpus:cs_cltt,weight:2,cap:9000}]'
      pool=          the candidates for auto (default: every other treebank on disk)
      licences=      permissive limits the pool to CC0, public domain, CC BY and CC BY-SA
      exclude=       languages or treebanks to leave out of the pool, such as Polish,cs_cltt
      scorer=        how auto ranks them; see `udparse plugins`
      budget=        the most words that auto takes, from up to five of them (default: 60000)
      cap=           the most words of each supplement
      selection=     train on chosen sentences of the supplements, or of the pool
      related=       languages, a genus or a family that are close to the target: Finnish,Karelian
      glosses=       false ignores the glosses that sentences have
      dictionary=    LIFT, a Toolbox lexicon, or a table of headword, pos, gloss and forms
      encoding=      each dictionary's, if one is not UTF-8: cp1252, or utf-8,cp1251 for two
      text=          unannotated text of the language, in any format, up to 10 million words
      target_words=  train on a random sample of the target; likewise target_sentences=
      zero_shot=     true does not train on the target
      fine_tune=     false leaves out the last phase, on the target alone
      recipe=        default, quick or dissertation
      columns=       which of lemma, xpos and feats to learn beside tags and trees, such as lemma
                     (default: all that the target has; none with quick or dissertation)
      model=         stack_lstm or graph
      delexicalize=  true reads the input's tags and no words
      pretrained=    a Hugging Face encoder's name or folder, for frozen features
      base=          true, false or a base model's folder (default: true with recipe=default)
      init=          go on from a trained model
      folds=         cross-validate first, and list the likely slips in the annotation
      out=           the run's folder (default: runs/TARGET). The same command resumes it
      devices=       how many GPUs or CPU processes share the run
      dry_run=       true prints the plan, of one run or of a sweep, and trains nothing
      trainer.KEY=   an option of Lightning's Trainer; callbacks.NAME._target_= adds a callback
      seed=, threads=, device=, logger=csv|wandb, format=table|json

    Sweeps: -m trains every combination of a,b,c values, each in its own folder under out=.
      hydra/sweeper=screen   add baselines, and train only what scorer= recommends; or set
                             hydra.sweeper.threshold= or hydra.sweeper.top_k=
      hydra/launcher=        joblib for this machine's cores, or slurm
      experiment=            a study's conditions, such as gokcen_multi_source

    Examples:
      udparse train
      udparse train target=hsb_ufal out=runs/hsb
      udparse train target=mine.conllu supplements=pl_pdb,cs_cltt test=held.conllu out=runs/mine
      udparse train target=mt_mudt supplements=none recipe=dissertation seed=1 threads=1 out=runs/mt
      udparse train -m target=kk_ktb,kmr_mg supplements=tr_boun,fa_seraji hydra/sweeper=screen
    """
    from udparse.cli.configuration import configure
    from udparse.runs.plan import make_plan
    from udparse.threads import limit_threads
    from udparse.training import run

    if not (settings := configure(arguments)):
        return
    started = time.time()
    limit_threads(settings.threads)
    plan = make_plan(settings)
    if settings.dry_run:
        run.check(plan)
        _print_plan(plan, settings.format)
    elif settings.format == "json":
        results = run.train(plan, started)
        summary = {key: results[key] for key in SUMMARY if key in results}
        print_json({"out": str(plan.out), **summary})
    else:
        _print_results(run.train(plan, started))
        out = shlex.quote(str(plan.out))
        log.info("The parser is in %s. Next: udparse predict model=%s input=FILE", plan.out, out)


def _print_plan(plan: "Plan", format: str) -> None:
    outline = plan.describe()
    if format == "json":
        print_json(outline)
        return
    data = outline["data"]
    roles = [("target", data["target"]), *(("supplement", each) for each in data["supplements"])]
    roles += [("dev", data["dev"]), ("test", data["test"])]
    print_table(
        [{"role": role} | {k: each.get(k) for k in PLAN_COLUMNS} for role, each in roles if each]
    )
    start = "the base model" if outline["base"] else plan.training.init or "nothing"
    if outline["finished"]:
        print(f"The run in {plan.out} is finished. It started from {start}.")
    else:
        print(f"The run will start from {start}, and go in {plan.out}.")


def _print_results(results: dict[str, Any]) -> None:
    rows = [{"split": split, **results[split]} for split in ("dev", "test") if split in results]
    if rows:
        print_table(rows)
    if folds := results.get("folds"):
        _print_folds(folds)


def _print_folds(folds: dict[str, Any]) -> None:
    print(f"Cross-validated on {folds['words']:,} words, with the spread between the folds:")
    for key, spread in folds["spread"].items():
        if spread is not None:
            print(f"  {key.upper():<9}{folds[key]:6.2f} ± {spread:.2f}")
    if slips := folds["slips"]:
        print(f"Likely slips: {len(slips)}, which the folds confidently annotate otherwise.")
        print_table(slips[:SLIPS_SHOWN])
    if slips[SLIPS_SHOWN:]:
        print("The others are in results.json.")
