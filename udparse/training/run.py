"""One run, from its plan to a folder with a model and its scores."""

import logging
import sys
import time
from typing import Any

from udparse.corpus.treebank import no_training_set
from udparse.errors import UserError
from udparse.mixing.ranking import print_ranking
from udparse.runs import folder, identity
from udparse.runs.plan import Plan

log = logging.getLogger(__name__)


def train(plan: Plan, started: float) -> dict[str, Any]:
    """Train, resume or find finished the run that was planned from the time `started`."""
    out = plan.out
    check(plan)
    with folder.claim(out):
        identity.require_same(plan)  # another process may have had the folder since
        if folder.is_finished(out):
            log.info("The run in %s is finished.", out)
            return folder.read_json(out / folder.RESULTS)
        if folder.is_format_1(out) and folder.has_learned(out):
            log.warning("An earlier udparse left this run unfinished, so it starts again.")
        folder.begin(out, identity.record(plan), plan.config)
        if (out / folder.CHECKPOINTS).exists():
            log.info("Resuming the run in %s.", out)
        started = folder.start_clock(out, started)

        from udparse.training.stages import train_and_score  # only now is torch worth its import

        results = train_and_score(plan)
        return folder.finish(out, {"seconds": round(time.time() - started, 2), **results})


def check(plan: Plan) -> None:
    """Say what was chosen, and raise all that can be known to go wrong. Nothing is written."""
    out, choice = plan.out, plan.choice
    folder.require_fit(out)
    identity.require_same(plan)
    if folder.is_finished(out):
        if not folder.has_model(out):
            raise UserError(
                f"The model in {out} is gone, and an earlier udparse trained it, so training again "
                f"would change its results. {folder.WAY_OUT}"
            )
        return
    if choice.ranking:
        print_ranking(choice.ranking, file=sys.stderr)
    for note in choice.notes:
        log.info("%s", note)
    if plan.start.refusal:
        log.warning("%s", plan.start.refusal)
    if plan.entries:
        log.info("The dictionary has %s entries.", f"{len(plan.entries):,}")
    if plan.texts:
        from udparse.mixing.text import require_within_limit

        require_within_limit(plan.texts)
    mixture = plan.data.mixture  # gathering it raises what is left to raise
    if mixture.supplements and not choice.treebank.train and not plan.request.target.zero_shot:
        log.warning("Only the supplements are trained on. %s", no_training_set(choice.treebank))
