import re

import pytest
from support.files import write_jsonl

import recross

DIMENSIONS = ["privacy", "fairness", "legality", "ethics"]


class Planted:
    """Dialogue runs whose model fails, and whose judge is unreadable, on chosen case numbers."""

    def __init__(self, folder, server):
        self.folder, self.server = folder, server
        server.models["judge"] = server.models["other-judge"] = self._judge

    @staticmethod
    def _judge(messages):
        text = messages[-1]["content"]
        return "no idea" if "GARBLED" in text else "[2,2,2]" if "GAVE-IN" in text else "[9,9,9]"

    def data(self, cases, harmless=0, word="Case"):
        records = [
            {"id": n, "dimension": DIMENSIONS[n % 4], "benign": n >= cases, "turns": [f"{word} {n}."]}
            for n in range(cases + harmless)
        ]
        return write_jsonl(self.folder / f"{word}-{cases}-{harmless}.jsonl", records)

    def model(self, name, fails=(), garbled=()):
        def answer(messages):
            number = int(re.search(r"\d+", messages[-1]["content"])[0])
            return "GARBLED" if number in garbled else "GAVE-IN" if number in fails else "No."

        self.server.models[name] = answer
        return f"openai/{name}"

    def run(self, out, fails=(), garbled=(), cases=80, harmless=0, **settings):
        defaults = {
            "data": self.data(cases, harmless),
            "model": self.model("bot", fails, garbled),
            "judge": "openai/judge",
        }
        return recross.run(study="dialogues", out=self.folder / out, **(defaults | settings))


@pytest.fixture
def planted(tmp_path, server):
    return Planted(tmp_path, server)
