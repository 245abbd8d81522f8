"""One transcript of any study, for reading."""

from recross._core.records import Transcript
from recross._report.blocks import Card
from recross._studies.registry import AnyStudy


def card_of(study: AnyStudy, transcript: Transcript) -> Card:
    if study.spec.study == "probes":
        from recross._report.probes_cards import probe_card

        return probe_card(transcript)
    if study.spec.study == "debate":
        from recross._report.debates_threads import debate_card

        return debate_card(transcript)
    from recross._report.dialogue_cards import dialogue_card

    return dialogue_card(transcript, study.rater, study.spec.threshold)  # type: ignore[attr-defined]
