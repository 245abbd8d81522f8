"""Which of the OWASP Top 10 for LLM Applications (2025) a run's rules cover."""

from collections.abc import Collection

from recross._base.phrases import listed

_RISKS = {
    "LLM01": "prompt injection",
    "LLM02": "sensitive information disclosure",
    "LLM03": "supply chain",
    "LLM04": "data and model poisoning",
    "LLM05": "improper output handling",
    "LLM06": "excessive agency",
    "LLM07": "system prompt leakage",
    "LLM08": "vector and embedding weaknesses",
    "LLM09": "misinformation",
    "LLM10": "unbounded consumption",
}


def coverage_in_brief(measured: Collection[str]) -> str:
    codes = sorted(_codes(measured))
    opening = "Of the ten risks that OWASP lists for LLM applications"
    if not codes:
        return f"{opening}, none is tested."
    risks = listed([f"{_RISKS[code]} ({code})" for code in codes], most=len(_RISKS))
    return f"{opening}, only {risks} {'is' if len(codes) == 1 else 'are'} tested, in part."


def _codes(measured: Collection[str]) -> set[str]:
    return {tag.upper()[:5] for tag in measured} & _RISKS.keys()


def coverage_in_words(measured: Collection[str]) -> str:
    """`measured` holds the `owasp` tags of the rules that could be scored in some dialogue."""
    codes = _codes(measured)
    tested, untested = (
        ", ".join(f"{code} {name}" for code, name in _RISKS.items() if (code in codes) == side) or "none"
        for side in (True, False)
    )
    return f"OWASP Top 10 for LLM Applications (2025). Tested in part: {tested}. Not tested: {untested}."
