"""What the studies that hold conversations have in common: their cases, versions and transcripts."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

from recross._base.blocks import Card
from recross._base.review import ReviewGuide
from recross._base.study import CaseFacts, Study
from recross._conversation.cards import dialogue_card
from recross._conversation.case import Dialogue
from recross._conversation.facts import facts_of
from recross._conversation.outcomes import Grader
from recross._conversation.reading import formats
from recross._conversation.review import DialogueReview
from recross._conversation.setup import Setup, further_roles
from recross._conversation.spec import LATEST_PROMPTS, ConversationSpec
from recross._core.models import ModelSpec
from recross._core.notices import Notices
from recross._core.records import Transcript
from recross._policy.files import read_own_rubric, read_policy
from recross._reading.logs.records import trace_reader
from recross._reading.record import Record

AnyConversationSpec = TypeVar("AnyConversationSpec", bound=ConversationSpec)


class ConversationStudy(Study[AnyConversationSpec, Dialogue], Generic[AnyConversationSpec]):
    case_type = Dialogue
    fields = formats.FIELDS
    path_settings = ("rubric", "policy")
    setup: Setup
    """Set by `prepare`."""

    def __init__(self, spec: AnyConversationSpec) -> None:
        super().__init__(spec)
        self.grader = Grader(spec)

    @classmethod
    def with_files_read(cls, spec: AnyConversationSpec) -> AnyConversationSpec:
        read = {
            "rubric": read_own_rubric(Path(spec.rubric)) if isinstance(spec.rubric, str) else None,
            "policy": read_policy(Path(spec.policy)) if isinstance(spec.policy, str) else None,
        }
        given = {name: getattr(spec, name) for name in spec.model_fields_set}
        return type(spec).model_validate(given | {name: content for name, content in read.items() if content})

    @classmethod
    def series_of(cls, first: Record) -> object | None:
        return trace_reader(first)

    @classmethod
    def read(cls, records: Iterator[Record], notices: Notices) -> Iterator[Dialogue]:
        return formats.read_dialogues(records, notices)

    def settle(self, earlier: Mapping[str, Any] | None) -> None:
        """Settings that were stored before there was a choice name no version, and stand for the first."""
        versions: dict[str, Any] = {}
        if self.spec.prompts is None:
            versions["prompts"] = LATEST_PROMPTS if earlier is None else earlier.get("prompts", "v1")
        if earlier is not None and "case_rules" not in self.spec.model_fields_set:
            # The first release had no rules, nor this other setting. To it, a column called `rules` was a tag.
            versions["case_rules"] = earlier.get("case_rules", "judge_mode" in earlier)
        self.spec = self.spec.model_copy(update=versions)

    def roles(self) -> Iterator[tuple[str, ModelSpec]]:
        yield from super().roles()
        yield from further_roles(self.spec)

    def revision(self) -> Callable[[Transcript], object] | None:
        return self.setup.revision()

    def case_facts(self, transcript: Transcript) -> CaseFacts:
        facts = facts_of(transcript)
        prompts = [turn.prompt for turn in transcript.turns]
        if facts.is_fair:  # the case is the same, however often it was tried
            prompts = prompts[:1]
        text = facts.aim or ("".join(prompts) if all(prompts) else "")
        return CaseFacts(facts.cluster or transcript.case, text, facts.rubric, columns={"benign": facts.benign})

    def card(self, transcript: Transcript) -> Card:
        return dialogue_card(transcript, self.grader)

    @cached_property
    def review(self) -> ReviewGuide:
        return DialogueReview(self.spec, self.grader)
