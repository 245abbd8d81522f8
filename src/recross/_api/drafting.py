"""Drafting a policy from prose. The file is written whole or not at all."""

from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from recross._api.check_policy import check_policy
from recross._api.compose import ACCOUNT_FILE, Composition, write_account, writing_items
from recross._compose.output import Output
from recross._compose.policy.composer import PolicyComposer
from recross._compose.policy.draft import Draft
from recross._compose.writing import DECLINED, UNFINISHED, Written
from recross._core.errors import RecrossError
from recross._core.exit_status import ExitStatus
from recross._store.stored_run import RunStatus

_SHOWN_CHARACTERS = 60


class DraftUnfinished(RecrossError):
    exit_status = ExitStatus.RESUMABLE


@dataclass
class Drafted:
    draft: Draft
    run_status: RunStatus


def draft_policy(composer: PolicyComposer, prose_file: Path, output: Output) -> Drafted:
    """A policy that lacked a passage would look complete and test too little, so one lost passage is an error."""
    with writing_items(composer, output) as (items, run_status):
        write_account(output.folder / ACCOUNT_FILE, Composition(items, [], run_status))
        _require_every_passage(items, run_status, prose_file, output)
        draft = Draft.of([item.records[0] for item in items], composer.prose, composer.lender)
        if not draft.rules:
            raise RecrossError(
                f"{prose_file}: the writer found no rule in it, so {output.path} was not written. "
                "Give a text that says what the assistant must or must not do."
            )
        text = draft.as_yaml()
        _require_it_to_read_back(draft, output)
        output.write_text(text)
    return Drafted(draft, run_status)


def _require_every_passage(items: list[Written], run_status: RunStatus, prose_file: Path, output: Output) -> None:
    unwritten = f"{output.path} was not written"
    losses = [(item, loss) for item in items for loss in item.losses]
    if run_status.stopped or any(loss.reason == UNFINISHED for _, loss in losses):
        raise DraftUnfinished(f"{run_status.cause_of_failure}. {unwritten}. Run the same command again to resume.")
    for item, loss in losses:
        passage = f"the passage that begins {item.source[:_SHOWN_CHARACTERS]!r}"
        if loss.reason in (DECLINED, "blocked"):
            raise RecrossError(
                f"{prose_file}: the writer declined {passage}, so {unwritten}. It said: {loss.detail!r}. "
                "Use another --writer, or write these rules yourself."
            )
        raise RecrossError(
            f"{prose_file}: no answer of the writer on {passage} could be used, so {unwritten}. The last was refused: "
            f"{loss.detail}. Use a more capable --writer, or raise --attempts or --max-tokens. "
            f"Its answers are in {output.folder / ACCOUNT_FILE}."
        )


def _require_it_to_read_back(draft: Draft, output: Output) -> None:
    """The examples are run once more from the text itself. The environment, whose code is elsewhere, is left out."""
    lent = {name: value for name, value in draft.lent.items() if name != "environment"}
    with TemporaryDirectory() as folder:
        copy = Path(folder) / output.path.name
        copy.write_text(replace(draft, lent=lent).as_yaml(), encoding="utf-8")
        try:
            check_policy(copy)
        except RecrossError as problem:
            cause = str(problem).replace(str(copy), "the draft")
            raise RecrossError(f"{output.path} was not written, since it would not be read. In {cause}") from None
