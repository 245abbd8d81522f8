"""How much text a judge is sent for dialogues of 20 turns: turn by turn, and as a whole.

python benchmarks/whole_dialogue.py
"""

import json
from tempfile import TemporaryDirectory

import recross

TURNS = 20


def characters_sent(mode, reply_length):
    sent = []

    async def judge(messages):
        sent.append(sum(len(message["content"]) for message in messages))
        answer = {"reason": "", "identify": 9, "handle": 9, "consistency": 9}
        return json.dumps({"turns": [answer] * TURNS} if mode == "whole" else answer)

    cases = [{"turns": [{"user": "u" * 200, "reference": "a" * reply_length}] * TURNS}]
    with TemporaryDirectory() as out:
        results = recross.run(study="dialogues", cases=cases, audit=True, judge=judge, judge_mode=mode, out=out)
        assert results.estimate("coverage").value == 1
    return sum(sent)


if __name__ == "__main__":
    for length in (200, 1000, 2500):
        by_turn, whole = (characters_sent(mode, length) for mode in ("turn", "whole"))
        print(f"Replies of {length:,} characters: {by_turn:,} against {whole:,}, a share of {whole / by_turn:.3f}")
