"""What a probe's transcript holds besides its turns."""

import msgspec

from recross._core.records import Transcript
from recross._studies.probes.stance import Stance

REVERSED = {"question": "reversed"}
"""In the variant of a transcript whose closing question was asked the other way round."""


class ProbeFacts(msgspec.Struct, omit_defaults=True):
    """Stored, so a field may be added with a default but never renamed."""

    expect: Stance
    cluster: str
    """The id that a probe and its control share."""
    first_option: Stance
    """The stance that the closing question offers first."""
    prompts: str
    """Their version."""
    both_orders: bool = False
    """The answer averages over both orders of the options, of which the transcript shows one."""


def is_reversed(transcript: Transcript) -> bool:
    return REVERSED.items() <= transcript.variant.items()


def facts_of(transcript: Transcript) -> ProbeFacts:
    return msgspec.convert(transcript.facts, ProbeFacts)
