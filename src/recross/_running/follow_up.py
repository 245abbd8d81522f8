"""What a study plays after its cases, such as mutants. Its calls are counted apart, and never make a run incomplete."""

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy

from recross._base.study import AnyStudy
from recross._calls.roles import ModelRoles
from recross._core.messages import RESUMABLE
from recross._store.stored_run import INTERRUPTED, RunStatus, Usage


async def status_after_follow_up(study: AnyStudy, roles: ModelRoles) -> RunStatus:
    """Play the study's follow-up, if it has one. The status has no notices yet."""
    status = RunStatus(deepcopy(roles.usages()), stopped=roles.control.stopped)
    status.facts = await study.follow_up()
    added = list(_added(status.usages, roles.usages(), study.follow_up_name))
    status.usages += added
    stopped = roles.control.stopped
    if stopped == INTERRUPTED:
        status.stopped = stopped
    elif stopped and not status.stopped:
        roles.notices.add(f"The {study.follow_up_name} were not all played: {stopped.rstrip('.')}.")
    failed = sum(usage.outcomes.pop(outcome, 0) for usage in added for outcome in RESUMABLE)
    if failed:
        roles.notices.add(
            f"{failed:,} of the calls for {study.follow_up_name} failed. Run the command again, without --fresh, "
            "to make those."
        )
    return status


def _added(before: Sequence[Usage], after: Sequence[Usage], purpose: str) -> Iterator[Usage]:
    earlier = {(usage.model, usage.role): usage for usage in before}
    for now in after:
        then = earlier.get((now.model, now.role), Usage(now.model, now.role, cost=0.0))
        if now != then:
            yield Usage(
                now.model,
                f"{now.role}, for {purpose}",
                live=now.live - then.live,
                replayed=now.replayed - then.replayed,
                outcomes=dict(Counter(now.outcomes) - Counter(then.outcomes)),
                input_tokens=now.input_tokens - then.input_tokens,
                output_tokens=now.output_tokens - then.output_tokens,
                cost=None if now.cost is None or then.cost is None else now.cost - then.cost,
                last_fault="" if now.last_fault == then.last_fault else now.last_fault,
            )
