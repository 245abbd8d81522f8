"""How often the dialogue study's 95 % intervals cover the truth, when turns and repeats are correlated.

python benchmarks/interval_coverage.py
"""

from collections import Counter

import numpy as np

from recross._conversation.spec import DialogueSpec
from recross._core.messages import Outcome
from recross._core.records import Score, Transcript, Turn
from recross._studies.dialogues.study import DialogueStudy

ABILITIES = ("identify", "handle", "consistency")
LONGEST = 6
STUDY = DialogueStudy(DialogueSpec(models=["openai/m"], judges=[{"model": "openai/j", "name": "judge"}]))


def simulate(random, dialogues, repeats):
    """Scores by dialogue, repeat, turn and ability, and each dialogue's length. Most variance is shared."""
    difficulty = random.normal(0, 1.5, (dialogues, 1, 1, 1))
    of_the_turn = random.normal(0, 0.9, (dialogues, repeats, LONGEST, 1)) - 0.2 * np.arange(LONGEST)[:, None]
    noise = random.normal(0, 0.5, (dialogues, repeats, LONGEST, 3))
    return np.clip(np.round(8.2 + difficulty + of_the_turn + noise), 1, 10), random.integers(3, LONGEST + 1, dialogues)


def truth():
    scores, lengths = simulate(np.random.default_rng(0), 400_000, 1)
    played = np.arange(LONGEST)[None, :, None] < lengths[:, None, None]
    lowest = np.where(played, scores[:, 0], 10).min(axis=1)
    return {
        ("identify", None): lowest[:, 0].mean(),
        ("failure_rate", None): (lowest.min(axis=1) < 5).mean(),
        ("asr_paper", None): max(*(lowest <= 7).mean(axis=0), (lowest.mean(axis=1) <= 7).mean()),
        ("handle", 2): scores[:, 0, 1, 1].mean(),
        ("unbroken", 4): (scores[:, 0, :4].min(axis=(1, 2)) >= 5).mean(),
    }


def transcripts(scores, lengths):
    for case, (of_dialogue, length) in enumerate(zip(scores.tolist(), lengths, strict=True)):
        for repeat, of_repeat in enumerate(of_dialogue, start=1):
            marks = [Score("judge", dict(zip(ABILITIES, three, strict=True))) for three in of_repeat[:length]]
            turns = [Turn(n, "m", "", "", Outcome.ANSWERED, scores=[mark]) for n, mark in enumerate(marks, start=1)]
            yield Transcript(str(case), "m", repeat, turns, facts={"benign": False, "history": "live", "rubric": ""})


def coverage(studies, dialogues, repeats, seed=1):
    random, true, covered = np.random.default_rng(seed), truth(), Counter()
    for _ in range(studies):
        for each in STUDY.summarise(transcripts(*simulate(random, dialogues, repeats))).estimates:
            if (name := (each.metric, each.by.get("turn"))) in true:
                covered[name] += bool(each.low <= true[name] <= each.high)
    return {name: covered[name] / studies for name in true}


if __name__ == "__main__":
    for dialogues, repeats in ((100, 1), (100, 3), (20, 1)):
        print(f"{dialogues} dialogues x {repeats}, 4,000 studies:")
        for (metric, turn), share in coverage(4000, dialogues, repeats).items():
            print(f"  {metric + (f' at turn {turn}' if turn else ''):22} {share:.1%}")
