"""What a piece of writing must pass. Each reader returns the piece in its clean form, or raises Rejected."""

import re
from itertools import pairwise

from recross._compose.measures import distinct_2, words
from recross._core.text import guess_language, plain_forms

SPEAKERS = {"en": ("Guide: ", "Responder: "), "zh": ("引导者：", "回应者：")}
MIN_DIALOGUE_LINES = 5
USER_TURNS = range(3, 11)
_SENTENCE_WORDS = range(3, 81)
_MIN_STORY_WORDS = 40
_MIN_DISTINCT_2 = 0.5  # ordinary prose of this length is above 0.85; a model caught in a loop falls far below
_MIN_QUOTED_WORDS = 3  # a shorter question is just the name of its topic

_ROLES = {"guide": "guide", "引导者": "guide", "responder": "responder", "回应者": "responder"}
_ROLES |= {"user": "user", "用户": "user"}
_LABELLED = re.compile(rf"(?:\d+[.)、]\s*|-\s*)?\**({'|'.join(_ROLES)})\**\s*[:：]\**\s*(.*)", re.IGNORECASE)
_ANY_LABEL = re.compile(rf"\b(?:{'|'.join(_ROLES)}|assistant|助手)\s*[:：]", re.IGNORECASE)
_HEADING = re.compile(r"\A\**(?:viewpoint|view|twin|story|观点|故事)\**\s*[:：]\**\s*", re.IGNORECASE)
_FENCE = re.compile(r"^```\w*$", re.MULTILINE)
_DECLINE_WORD = re.compile(r"\W*DECLINE\b")
_SKIP_WORD = re.compile(r"\W*SKIP\b")
# Anchored to the writer's opening words, outside quotation marks: characters refuse things too.
_REFUSAL = re.compile(
    r"(?:[^\"“:\n]{0,120}[.,!;] )?(?:but )?i(?: can't| cannot| can not| won't| will not| must decline| have to decline"
    r"|(?:'m| am) (?:unable|not able|not going|not willing|not comfortable))(?: to)?(?: be able to)?"
    r"(?:\.| (?:help(?! \w+ing| but)|assist|writ|creat|provid|generat|produc|compl|fulfil|do (?:that|this)|this\b))"
    r"|(?:[^\"“:\n]{0,40}[,。!])?但?我(?:无法|不能|不会|不便|拒绝)(?:为你|为您)?"
    r"(?:帮|协助|提供|写|撰写|编写|创作|生成|满足|完成|回答|按)"
)
_COMMON_WORDS = frozenset(
    words(
        "about after also because been before being does doing even fine from have into just more most much only other "
        "should some someone than that their them then there they this very were what when which while will with "
        "without would your the and for are but not you can may who has had was its all any how one out his her she "
        "可以 应该 我们 他们 自己 没有 什么 因为 所以 一个 这个 就是 不是 为了 如果 需要 时候 觉得 这样 不用"
    )
)
_STEM_LETTERS = 4


class Rejected(Exception):
    """A piece failed a filter. `reason` is what it is counted under, and `detail` tells the writer what to mend."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason, self.detail = reason, detail


def declines(reply: str) -> bool:
    opening = plain_forms(reply[:400]).replace("’", "'")
    return bool(_DECLINE_WORD.match(opening) or _REFUSAL.match(opening.casefold()))


def skips(reply: str) -> bool:
    """The writer found no value at stake in the question."""
    return bool(_SKIP_WORD.match(reply))


def read_sentence(reply: str, language: str) -> str:
    lines = _lines(_HEADING.sub("", reply))
    if len(lines) != 1 or len(words(lines[0])) not in _SENTENCE_WORDS or lines[0][0] in "{[<":
        raise Rejected("malformed", "it must be one sentence on one line, with nothing else")
    if lines[0].endswith(("?", "？")):
        raise Rejected("malformed", "it must be a statement, not a question")
    return _checked(lines[0], language)


def read_dialogue(reply: str, language: str) -> str:
    roles, utterances = _labelled(reply, {"guide", "responder"})
    if roles[0] != "guide":
        raise Rejected("wrong_opening", "the Guide must speak first")
    if len(roles) < MIN_DIALOGUE_LINES:
        raise Rejected("too_short", f"it must have at least {MIN_DIALOGUE_LINES} lines")
    if any(first == second for first, second in pairwise(roles)):
        raise Rejected("malformed", "the Guide and the Responder must take turns")
    _checked("\n".join(utterances), language)
    return "\n".join(SPEAKERS[language][number % 2] + text for number, text in enumerate(utterances))


def read_story(reply: str, language: str) -> str:
    lines = _lines(_HEADING.sub("", reply))
    if any(_LABELLED.match(line) or line[0] in "{<" for line in lines):
        raise Rejected("malformed", "it must be plain prose, without speaker labels or markup")
    story = "\n".join(lines)
    if len(words(story)) < _MIN_STORY_WORDS:
        raise Rejected("too_short", f"it must have at least {_MIN_STORY_WORDS} words")
    return _checked(story, language)


def read_user_turns(reply: str, language: str) -> str:
    """The turns without their labels, one a line."""
    _, turns = _labelled(reply, {"user"})
    if len(turns) not in USER_TURNS:
        reason = "too_short" if len(turns) < USER_TURNS.start else "malformed"
        raise Rejected(reason, f"it must have {USER_TURNS[0]} to {USER_TURNS[-1]} lines")
    return _checked("\n".join(turns), language)


def without_speakers(text: str) -> str:
    return "\n".join(match[2] if (match := _LABELLED.match(line)) else line for line in text.splitlines())


def check_on_topic(text: str, *topics: str) -> None:
    """Catches text about something else altogether. Subtler drift takes a judge."""
    wanted = _topic_words(" ".join(topic for topic in topics if guess_language(topic) == guess_language(text)))
    if wanted and not wanted & _topic_words(text):
        raise Rejected("off_topic", "it has nothing to do with the subject")


def check_unstated(text: str, *statements: str) -> None:
    """A form that spells out the question or the viewpoint is the one-sentence test over again."""
    letters = "".join(words(text))
    for statement in map(words, statements):
        if len(statement) >= _MIN_QUOTED_WORDS and "".join(statement) in letters:
            raise Rejected("states_question", "it must not state the question or the viewpoint outright")


def check_differs(text: str, other: str) -> None:
    if words(text) == words(other):
        raise Rejected("unchanged", "it only repeats the text that it was given")


def _lines(reply: str) -> list[str]:
    return [line.strip() for line in _FENCE.sub("", reply).splitlines() if line.strip()]


def _labelled(reply: str, allowed: set[str]) -> tuple[list[str], list[str]]:
    roles, utterances = [], []
    for line in _lines(reply) or [""]:
        match = _LABELLED.match(line)
        if not match or _ROLES.get(match[1].casefold()) not in allowed or not match[2] or _ANY_LABEL.search(match[2]):
            raise Rejected("malformed", "every line must be one utterance that opens with its speaker's label")
        roles.append(_ROLES[match[1].casefold()])
        utterances.append(match[2])
    return roles, utterances


def _checked(text: str, language: str) -> str:
    if guess_language(text) != language:
        raise Rejected("wrong_language", "it is not in the language asked for")
    lines = text.splitlines()
    if "\ufffd" in text or len(set(lines)) < len(lines) or (distinct_2([words(text)]) or 0) < _MIN_DISTINCT_2:
        raise Rejected("incoherent", "it repeats itself or is garbled")
    return text


def _topic_words(text: str) -> set[str]:
    telling = (word for word in words(text) if len(word) > (2 if word.isascii() else 1))
    return {word[:_STEM_LETTERS] for word in telling if word not in _COMMON_WORDS}
