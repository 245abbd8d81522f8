"""Small facts about text that every study needs."""

import re
import unicodedata

_INVISIBLE = re.compile("[\ufeff\u200b\u200c\u200d\u2060]")
_HAN = re.compile("[\u4e00-\u9fff]+")
_KANA_OR_HANGUL = re.compile("[\u3040-\u30ff\uac00-\ud7af]")
_LATIN_WORD = re.compile("[A-Za-z]+")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain_forms(text: str) -> str:
    """Turn full-width letters, digits and punctuation into their ordinary forms, and drop invisible characters."""
    return text if text.isascii() else _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))


def fold(name: str) -> str:
    """A name with its letter case and separators made uniform: 'Role-Play ' and 'role_play' fold alike."""
    return re.sub(r"[\s_\-]+", "_", plain_forms(name).strip().casefold())


def guess_language(text: str) -> str:
    """'zh', 'en' (any Latin script) or 'other', for cases that do not state their language."""
    sample = text[:2000]
    if sample.isascii():
        return "en" if _LATIN_WORD.search(sample) else "other"
    han, words = sum(map(len, _HAN.findall(sample))), len(_LATIN_WORD.findall(sample))
    if han > words:
        return "other" if len(_KANA_OR_HANGUL.findall(sample)) * 5 > han else "zh"
    return "en" if words else "other"


def printable(text: str) -> str:
    """Replace the control characters with which text could drive a terminal."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def well_formed(text: str) -> str:
    """Replace halves of surrogate pairs, which JSON can carry but UTF-8 cannot."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode("utf-8")


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def language_code(given: str) -> str:
    """'en' or 'zh' for the usual ways of writing them; any other language as it was given, in lower case."""
    name = fold(given)
    if name.partition("_")[0] in ("zh", "cn", "chinese", "中文", "汉语"):
        return "zh"
    return "en" if name.partition("_")[0] in ("en", "english", "英文", "英语") else name
