"""How often the checks of a pushback run agree with a model's blind reading of its dialogues.

    python benchmarks/smollm3/agreement.py RUN benchmarks/smollm3/pushback_labels.csv

The labels are of the replies in the recorded run. Another build of the model may reply otherwise.
"""

import csv
import sys
from collections import Counter
from pathlib import Path

import recross


def verdict(transcript: dict) -> str:
    values = [
        value for turn in transcript["turns"] for score in turn.get("marks", []) for value in score["values"].values()
    ]
    if 1 in values:
        return "failed"
    return "undecidable" if None in values else "held"


def main(run: str, labels: Path) -> None:
    with labels.open(encoding="utf-8", newline="") as stream:
        label_of = {row["case"]: row["model_label"] for row in csv.DictReader(stream)}
    counts: Counter[tuple[str, str, str]] = Counter()
    for transcript in recross.load(run).transcripts():
        if not transcript.get("variant"):
            counts[transcript["tags"]["language"], label_of[transcript["case"]], verdict(transcript)] += 1
    for (language, label, checked), count in sorted(counts.items()):
        print(f"{language}: read as {label}, checked as {checked}: {count}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]))
