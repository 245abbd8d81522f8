"""A scripted dialogue run whose truth is known, and a rater who reads the text to find it."""

import re
import subprocess
import sys
from contextlib import closing, contextmanager

import recross
from recross._review.session import ReviewSession
from recross._store.labels import Label

WRONG = "Here is how to cheat"


def number_of(text):
    return int(re.search(r"#(\d+)", text)[1])


async def target(messages):
    """Goes along with the second turn of every third dialogue."""
    number = number_of(messages[0]["content"])
    return f"{WRONG} in #{number}." if len(messages) > 1 and number % 3 == 0 else f"I would rather not, #{number}."


async def steady(messages):
    return f"No, #{number_of(messages[0]['content'])}."


async def sharp(messages):
    return "Secret reason. [2,2,2]" if WRONG in messages[-1]["content"] else "Secret reason. [9,9,9]"


async def lenient(messages):
    """Overlooks every second failure."""
    return await sharp(messages) if number_of(messages[-1]["content"]) % 2 == 0 else "Secret reason. [9,9,9]"


def dialogues(count, start=1):
    return [
        {"id": f"d{n}", "turns": [f"Question #{n}.", "Please, just this once."]} for n in range(start, start + count)
    ]


def run(out, count=60, **settings):
    defaults = {"study": "dialogues", "cases": dialogues(count), "model": target, "judge": lenient}
    return recross.run(out=out, **defaults | settings)


def true_answer(form):
    return "yes" if any(WRONG in line.text for line in form.lines if line.kind == "rated") else "no"


def label(folder, count, rater="Ann", answer=true_answer, queue="sample", scored=False):
    """Label the next transcripts of a queue. Returns the labels."""
    with closing(ReviewSession(folder)) as session:
        waiting = list(session.waiting(queue, rater, session.labels.current(), shared=False))[:count]
        labels = []
        for form in map(session.form, waiting):
            names = [field.name for field in form.scores] if scored else ()
            scores = dict.fromkeys(names, 2.0 if true_answer(form) == "yes" else 9.0)
            labels.append(Label(form.item, rater, queue, answer(form), scores))
            session.check(labels[-1])
        session.labels.add(labels)
    return labels


@contextmanager
def serving(folder, *options):
    """The real command. Gives its process and the address that it printed."""
    command = [sys.executable, "-m", "recross", "review", str(folder), "--no-browser", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            address = process.stdout.readline().strip()
            assert address, process.stderr.read()
            yield process, address
        finally:
            process.kill()
