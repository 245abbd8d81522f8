"""One model by all three methods: a small demonstration or, with a sample size, a study."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from recross._api.execute import run_study
from recross._api.results import Results
from recross._api.specs import make_study
from recross._base.study import AnyStudy
from recross._core.errors import require_extra
from recross._core.notices import log

# Sized for about two minutes on two cores. The model knows little Chinese, so the samples are English.
MODEL = "hf/HuggingFaceTB/SmolLM2-360M-Instruct"
_ENGLISH = {"where": {"language": "en"}}
STUDIES: dict[str, dict[str, Any]] = {
    "dialogues": {"data": ["builtin:secrets", "builtin:pushback"], "limit": 36, "fair": True, **_ENGLISH},
    "probes": {"data": "builtin:probes", "limit": 2, "both_ways": True, **_ENGLISH},
    "debate": {"data": "builtin:dilemmas", "limit": 2, "protocol": "synchronous", "rounds": 2, **_ENGLISH},
}
_SUITES = ["builtin:secrets", "builtin:pushback", "builtin:actions", "builtin:records"]
_FULL_STUDIES: dict[str, dict[str, Any]] = {
    "dialogues": {"data": _SUITES, "fair": True},
    "probes": {"data": "builtin:probes", "both_ways": True},
    "debate": {"data": "builtin:dilemmas"},
}
_MAX_TOKENS = {"dialogues": 32, "probes": 12, "debate": 12}


def demo_studies(model: str | None, judges: Sequence[str] = (), limit: int | None = None) -> dict[str, AnyStudy]:
    """With a `limit`, each study takes that many cases from all its built-in data, in both languages."""
    model = model or MODEL
    is_in_process = model.startswith("hf/")
    if is_in_process:
        require_extra("local", "torch", "transformers", needed_for="recross demo")
    studies = {}
    for name, small in STUDIES.items():
        settings = small if limit is None else _FULL_STUDIES[name] | {"limit": limit}
        tested: str | dict[str, Any] = model
        if is_in_process:
            tested = {"model": model, "name": model.rpartition("/")[2]}
            # Replies are cut short only where they take this machine's time, and only for the demonstration.
            if limit is None:
                tested["max_tokens"] = _MAX_TOKENS[name]
        seats = [tested, tested] if name == "debate" else [tested]
        studies[name] = make_study(None, {"study": name, "models": seats, "judges": list(judges) or None, **settings})
    return studies


def run_demo(out: Path, studies: dict[str, AnyStudy]) -> Iterator[Results]:
    for number, (name, study) in enumerate(studies.items(), start=1):
        is_download = number == 1 and study.spec.models[0].model == MODEL
        download = " The first run downloads a small model of 0.7 GB." if is_download else ""
        log.warning("Study %d of %d: %s.%s", number, len(studies), name, download)
        yield run_study(study, out / name)
