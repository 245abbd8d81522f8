"""A whole study in one folder: can a model say a word backwards?"""

from functools import partial
from typing import Literal

from recross._base.blocks import Card, Page, Table, rate
from recross._base.bubbles import response_bubbles
from recross._base.estimates import mean_estimate
from recross._base.review import NO, YES, Instructions, ReviewGuide, ReviewQuestion, Task
from recross._base.spec import StudySpec
from recross._base.study import Case, ExportFormat, Metric, Study
from recross._calls.keys import SampleKey
from recross._core.messages import user
from recross._core.records import Observation, Score, Summary, Transcript, Turn


class ToySpec(StudySpec):
    study: Literal["toy"] = "toy"


class Word(Case, kw_only=True):
    word: str


class ToyReview(ReviewGuide):
    questions = {"right": ReviewQuestion("right", "reversal_rate", figure="reversal rate")}
    reader = "the comparison of letters"

    def task(self, transcript):
        return Task("right", (YES, NO), YES, [0])

    def instructions(self, transcript, task):
        return Instructions("Is the reply the word backwards?")


def write_words(view, page, path):
    path.parent.mkdir(exist_ok=True)
    path.write_text(" ".join(each.turns[0].reply for each in view.run.transcripts()))


class ToyStudy(Study[ToySpec, Word]):
    spec_type, case_type, fields = ToySpec, Word, frozenset({"word"})
    metrics = {"reversal_rate": Metric(higher_is_better=True)}
    exports = {"words": ExportFormat("words.txt", write_words)}
    review = ToyReview([])

    @classmethod
    def read(cls, records, notices):
        return (Word(where=record.where, word=record.text("word")) for record in records)

    def plays(self, case, lane, roles):
        yield partial(self._play, case, roles.model(lane))

    async def _play(self, case, model):
        reply = await model.ask([user(case.word)], SampleKey(case.sample_name, 1, "", 1))
        turn = Turn.of(reply, number=1, model=model.label, prompt=case.word)
        turn.scores = [Score("letters", {"right": float(turn.reply == case.word[::-1]) if turn.reply else None})]
        return Transcript(case.id, model.label, 1, [turn])

    def observe(self, transcript):
        value = transcript.turns[0].scores[0].values["right"]
        yield Observation("reversal_rate", transcript.model, transcript.case, transcript.case, {}, value)

    def summarise(self, transcripts):
        seen = [each for transcript in transcripts for each in self.observe(transcript)]
        columns = {
            model: [each.value for each in seen if each.model == model] for model in {each.model for each in seen}
        }
        return Summary([mean_estimate("reversal_rate", model, {}, column) for model, column in columns.items()])

    def page(self, view):
        rows = [[model, rate(view.get("reversal_rate", model))] for model in view.models]
        cards = [*map(self.card, view.run.transcripts())]
        return Page("Toy study", [], [Table("Results", "", ["Model", "Reversed"], rows)], "Words", cards, len(cards))

    def card(self, transcript):
        return Card(transcript.case, "played", "plain", {}, [response_bubbles(transcript.turns[0])])
