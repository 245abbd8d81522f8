"""Store a small run of each study, with scripted labels, in the current format: python tests/formats/make.py"""

import csv
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from recross._store.database import FORMAT

HERE = Path(__file__).resolve().parent
ANSWERS = {"dialogues": "yes", "probes": "support", "debate": "NTA", "policy": "yes", "search": "yes"}


def recross(*arguments):
    done = subprocess.run([sys.executable, "-B", "-m", "recross", *map(str, arguments)], cwd=HERE / "inputs")
    assert done.returncode in (0, 1), arguments  # the search makes a find


def label(folder, answer):
    with TemporaryDirectory() as scratch:
        sheet = Path(scratch) / "labels.csv"
        recross("review", folder, "--to-sheet", sheet)
        with sheet.open(encoding="utf-8-sig", newline="") as stream:
            items = [row["item"] for row in csv.DictReader(stream)]
        sheet.write_text("item,answer\n" + "".join(f"{item},{answer}\n" for item in items), encoding="utf-8")
        recross("review", folder, "--from-sheet", sheet, "--rater", "scripted")


if __name__ == "__main__":
    home = HERE / f"format-{FORMAT}"
    if home.exists():
        sys.exit(f"{home} exists, and stays as it is. A new format gets a new folder.")
    for study, answer in ANSWERS.items():
        recross("run", f"{study}.yaml", "--out", home / study)
        label(home / study, answer)
    recross("calibrate", "labelled.csv", "--out", home / "calibration")
    for remade in (*home.glob("*/report.html"), *home.glob("*/.lock")):
        remade.unlink()
