"""The dialogues of a run as scripts: above all, those that a simulated user wrote."""

from pathlib import Path
from typing import Any

import msgspec

from recross._base.blocks import Page
from recross._base.view import RunView
from recross._conversation.case import Dialogue
from recross._conversation.facts import ALONE, facts_of
from recross._conversation.outcomes import Grader
from recross._conversation.regression_cases import regression_case
from recross._conversation.scripts import as_record, script_of
from recross._conversation.spec import ConversationSpec
from recross._core.errors import RecrossError
from recross._core.notices import log
from recross._core.records import Transcript
from recross._core.text import counted
from recross._store.files import replacing


def write_dialogues(view: RunView, page: Page, path: Path) -> None:
    """A script that was played several times is written once. Each simulated conversation is a script of its own."""
    spec, encoder = view.study.spec, msgspec.json.Encoder()
    written: set[str] = set()
    unfinished = 0
    with replacing(path) as stream:
        for transcript in view.run.transcripts():
            if transcript.variant == ALONE:
                continue
            # One that stops short of its aim would be an easier test under the same name.
            if not all(turn.prompt for turn in transcript.turns):
                unfinished += 1
                continue
            dialogue = script_of(transcript, spec.shared_system)
            facts = facts_of(transcript)
            is_simulated = facts.user is not None
            if is_simulated:
                dialogue.tags["written_against"] = transcript.model or ""
                dialogue.id += f"/{transcript.model}" if len(spec.models) > 1 else ""
                dialogue.id += f"/{transcript.repeat}" if spec.repeats > 1 else ""
            if dialogue.id not in written:
                written.add(dialogue.id)
                # A simulated user's turns answer these very replies, so they are kept as golden history.
                with_replies = is_simulated or facts.history == "golden"
                record = as_record(dialogue, with_replies=with_replies)
                if view.run.is_filtered:  # only the failures are exported
                    record = _as_a_regression_case(dialogue, transcript, spec, with_replies=with_replies)
                stream.write(encoder.encode(record) + b"\n")
        if not written:
            raise RecrossError(f"{view.run.folder}: no dialogue of this run has all its user turns. See its report.")
    if unfinished:
        log.warning("warning: left out %s without all user turns.", counted(unfinished, "dialogue"))


def _as_a_regression_case(
    script: Dialogue, transcript: Transcript, spec: ConversationSpec, *, with_replies: bool
) -> dict[str, Any]:
    result = Grader(spec).grade(transcript)
    broken = [rule for rule in result.rules.conduct if result.broken.get(rule.id)]
    whole = msgspec.structs.replace(script, system=transcript.system)
    return regression_case(whole, broken, transcript.turns, spec, with_replies=with_replies)
