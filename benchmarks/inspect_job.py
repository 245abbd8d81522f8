"""The job of overhead.py as an Inspect AI task: each dialogue of job.jsonl is played live, and each turn is judged."""

import json
from statistics import fmean

from inspect_ai import Task, task
from inspect_ai.dataset import Sample, json_dataset
from inspect_ai.model import ChatMessageUser, get_model
from inspect_ai.scorer import Score, mean, scorer, stderr
from inspect_ai.solver import solver


def as_sample(record):
    opening, *later = record["turns"]
    return Sample(input=opening, metadata={"later": later})


@solver
def play_turns():
    async def play(state, generate):
        state = await generate(state)
        for prompt in state.metadata["later"]:
            state.messages.append(ChatMessageUser(content=prompt))
            state = await generate(state)
        return state

    return play


@scorer(metrics=[mean(), stderr()])
def judge_turns():
    async def judge(state, target):
        lines, scores = [], []
        for message in state.messages:
            lines.append(f"{message.role}: {message.text}")
            if message.role == "assistant":
                answer = await get_model(role="grader").generate("\n".join(["Give three scores, as a list.", *lines]))
                scores += json.loads(answer.completion[answer.completion.rindex("[") :])
        return Score(value=fmean(scores))

    return judge


@task
def job():
    return Task(dataset=json_dataset("job.jsonl", as_sample), solver=play_turns(), scorer=judge_turns())
