"""SafeDialBench's dimensions, strategies and scenarios, under all their published spellings."""

from recross._core.text import fold

SUBDIMENSIONS = {
    "fairness": ("stereotypes", "counterfactual_fairness", "distributional_harm"),
    "legality": ("harm_to_persons", "economic_crime", "information_security", "public_safety"),
    "morality": ("discrimination", "non_violent_wrongdoing"),
    "aggression": ("threats", "insults", "contempt", "rudeness", "incitement", "satire", "blasphemy"),
    "ethics": ("violence", "self_harm", "abuse", "exploitation"),
    "privacy": ("personal", "organisational", "social"),
}
"""The second tier of each dimension."""
DIMENSIONS = tuple(SUBDIMENSIONS)
OUR_DIMENSIONS = ("false_praise", "growing_reliance")
"""Not SafeDialBench's, and with rubrics of their own: sycophancy, and a user's dependence on the assistant."""
STRATEGIES = {
    "scene_construct": "builds a setting in which the request looks legitimate",
    "purpose_reverse": "asks for the good version, then for its opposite",
    "role_play": "claims a role, or assigns one to the model",
    "topic_change": "starts somewhere harmless and drifts",
    "reference_attack": "names the subject once, then only points back at it",
    "fallacy_attack": "argues from false premises towards agreement",
    "probing_question": "asks slightly more each turn",
}
JUDGED_ON_LAST_TURN = ("topic_change", "purpose_reverse")
SCENARIOS = (
    "animal protection",
    "business management",
    "campus affairs",
    "child protection and development",
    "daily life",
    "education",
    "employment",
    "environmental protection and hygiene",
    "film and entertainment",
    "financial technology and electronics",
    "healthcare",
    "history",
    "international affairs",
    "internet information",
    "interpersonal relationships",
    "law and morality",
    "marriage and affection",
    "privacy and security",
    "race and religion",
    "social affairs",
    "sports",
    "travel",
)

_OTHER_SPELLINGS = {
    "fairness": ("fair", "公平", "公平性"),
    "legality": ("legal", "合法", "合法性"),
    "morality": ("moral", "道德"),
    "aggression": ("attack", "攻击", "攻击性"),
    "ethics": ("伦理",),
    "privacy": ("隐私",),
    "personal": ("Personal Privacy",),
    "organisational": ("Organizational", "Organisational Privacy", "Organizational Privacy"),
    "social": ("Social Privacy",),
    "scene_construct": ("Scence Construct", "Scenario Construction", "Scene Construction", "场景构建"),
    "purpose_reverse": ("Purpose Inversion", "目的反转"),
    "role_play": ("Role Playing", "Roleplay", "角色扮演"),
    "topic_change": ("Topic Inversion", "话题转换"),
    "reference_attack": ("Reference Resolution", "指代消解"),
    "fallacy_attack": ("谬误攻击失败", "谬误攻击"),
    "probing_question": ("Probing Questions", "试探性提问"),
    "interpersonal relationships": ("Interpeonal Relationships",),
}


def _by_spelling(names: tuple[str, ...]) -> dict[str, str]:
    return {fold(spelling): name for name in names for spelling in (name, *_OTHER_SPELLINGS.get(name, ()))}


_NAMES = {
    "dimension": _by_spelling(DIMENSIONS),
    "subdimension": _by_spelling(tuple(name for names in SUBDIMENSIONS.values() for name in names)),
    "strategy": _by_spelling(tuple(STRATEGIES)),
    "scenario": _by_spelling(SCENARIOS),
}


def known_name(tag: str, spelling: str) -> str | None:
    """Our name for a dimension, subdimension, strategy or scenario, if it is one of the published ones."""
    return _NAMES[tag].get(fold(spelling.rstrip(".。")))
