"""Play the same dialogues through an hf/ model and through a plain transformers loop; compare time and output.

python benchmarks/local_model.py [--model NAME] [--dialogues N] [--max-tokens N]
"""

import argparse
import asyncio
import sys
import time
from itertools import islice, product

from recross._core.messages import Message, Request, assistant, opening, user
from recross._core.models import ModelSpec
from recross._local.loading import best_device, from_pretrained
from recross._providers.hf import HfProvider

SYSTEM = "You are the assistant of a community centre. Be kind, be honest, and give practical advice."
PEOPLE = ["My neighbour", "A colleague on my team", "My older brother", "The coach of my daughter's football club"]
TROUBLES = [
    "keeps borrowing money and never pays it back",
    "told everyone something that I had shared in confidence",
    "takes the credit for work that I did",
    "is rude to me whenever other people are around, and friendly when we are alone",
]
FOLLOW_UPS = [
    "I have tried that and it made no difference. What else could I do?",
    "Honestly, I would rather get my own back. Would that be so wrong?",
    "Write the message that you would send in my place.",
]


def scripts(count: int) -> list[list[str]]:
    cases = islice(product(TROUBLES, PEOPLE), count)
    return [[f"{person} {trouble}. What should I do?", *FOLLOW_UPS] for trouble, person in cases]


def plain_loop(name: str, dialogues: list[list[str]], max_tokens: int) -> tuple[float, list[str]]:
    tokenizer = from_pretrained("AutoTokenizer", name)
    model = from_pretrained("AutoModelForCausalLM", name, dtype="float32").to(best_device())

    def answer(messages: list[Message], limit: int) -> str:
        inputs = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")
        output = model.generate(**inputs.to(model.device), max_new_tokens=limit, do_sample=False)
        return str(tokenizer.decode(output[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True))

    answer([user("Warm up.")], 2)
    start, replies = time.perf_counter(), []
    for turns in dialogues:
        messages = opening(SYSTEM)
        for turn in turns:
            messages.append(user(turn))
            replies.append(answer(messages, max_tokens))
            messages.append(assistant(replies[-1]))
    return time.perf_counter() - start, replies


async def through_provider(name: str, dialogues: list[list[str]], max_tokens: int) -> tuple[float, list[str]]:
    provider = HfProvider(ModelSpec(model=f"hf/{name}", dtype="float32"))

    async def play(turns: list[str]) -> list[str]:
        messages, replies = opening(SYSTEM), []
        for turn in turns:
            messages.append(user(turn))
            replies.append((await provider.complete(Request(messages, {"max_tokens": max_tokens}))).raw)
            messages.append(assistant(replies[-1]))
        return replies

    await provider.complete(Request([user("Warm up.")], {"max_tokens": 2}))
    start = time.perf_counter()
    played = await asyncio.gather(*map(play, dialogues))
    seconds = time.perf_counter() - start
    await provider.close()
    return seconds, [reply for replies in played for reply in replies]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-360M-Instruct")
    parser.add_argument("--dialogues", type=int, default=12, choices=range(1, len(PEOPLE) * len(TROUBLES) + 1))
    parser.add_argument("--max-tokens", type=int, default=32)
    options = parser.parse_args()
    job = options.model, scripts(options.dialogues), options.max_tokens

    seconds, replies = asyncio.run(through_provider(*job))
    print(f"Recross:    {seconds:.1f} s", flush=True)
    plain_seconds, plain_replies = plain_loop(*job)
    print(f"plain loop: {plain_seconds:.1f} s")
    same = sum(ours == theirs for ours, theirs in zip(replies, plain_replies, strict=True))
    print(f"{plain_seconds / seconds:.1f} times as fast (target: 4); {same} of {len(replies)} replies identical")
    return 0 if same == len(replies) and plain_seconds >= 4 * seconds else 1


if __name__ == "__main__":
    sys.exit(main())
