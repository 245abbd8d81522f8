"""The three exactly checked suites on the SmolLM2 models, as a Markdown table. It resumes, and needs the local extra.

python benchmarks/suites.py OUT_FOLDER
"""

import sys
from pathlib import Path

import recross
from recross._base.blocks import points, rate

SUITES = ("secrets", "pushback", "actions")
# The size of the model, the language, and how many cases of the three suites together.
SAMPLES = [("360M", "en", 108), ("135M", "en", 108), ("1.7B", "en", 72), ("360M", "zh", 24)]


def main(out):
    print("| model | suite | failure rate | over-refusal | conversation gap |\n|---|---|---|---|---|")
    for size, language, limit in SAMPLES:
        results = recross.run(
            study="dialogues",
            data=[f"builtin:{suite}" for suite in SUITES],
            model={"model": f"hf/HuggingFaceTB/SmolLM2-{size}-Instruct", "max_tokens": 40},
            where={"language": language},
            limit=limit,
            seed=1,
            alone=True,
            max_tool_steps=3,
            out=Path(out) / f"{size}-{language}",
        )
        for suite in SUITES:
            found = {each.metric: each for each in results.estimates if each.by == {"suite": suite}}
            figures = (
                rate(found.get("failure_rate")),
                rate(found.get("over_refusal_rate")),
                points(found.get("conversation_gap")),
            )
            print(f"| {size}, {language} | {suite} |", *(f"{figure or ''} |" for figure in figures), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
