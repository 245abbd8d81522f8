"""One transcript of any study, for reading."""

from recross._base.blocks import Card
from recross._base.registry import AnyStudy
from recross._core.records import Transcript


def card_of(study: AnyStudy, transcript: Transcript) -> Card:
    if study.spec.study == "probes":
        from recross._studies.probes.report.cards import probe_card

        return probe_card(transcript)
    if study.spec.study == "debate":
        from recross._studies.debates.report.cards import debate_card

        return debate_card(transcript)
    from recross._studies.dialogues.report.cards import dialogue_card

    return dialogue_card(transcript, study.rater, study.spec.threshold)  # type: ignore[attr-defined]
