"""Text as HTML that can be read easily and can do nothing."""

import re
from html import escape

import cmarkgfm
from cmarkgfm.cmark import Options
from markupsafe import Markup

# Without these characters Markdown has no HTML, links, images or entities, which could act or could hide text.
# So the parser gets noncharacters in their place, and they come back as text.
_STAND_INS = {"<": "\ufdd0", "[": "\ufdd1", "&": "\ufdd2"}
_FULL_INFO_STRING = 1 << 16  # keeps all the words that open a fence; the binding has no name for it
_OPTIONS = Options.CMARK_OPT_HARDBREAKS | Options.CMARK_OPT_GITHUB_PRE_LANG | _FULL_INFO_STRING
_OPENS_A_BLOCK = re.compile(r"^ *(?:[-+>#|]|\d+[.)] |~~~)", re.MULTILINE)
_TAG, _LETTER = re.compile("<[^>]*>"), re.compile(r"[^\W_]")
_CODE = re.compile("`([^`\n]+)`")


def reply_html(text: str) -> str:
    """A model's Markdown: its lists, emphasis, code and tables. Links, images and HTML stay as they were written."""
    if "*" not in text and "`" not in text and not _OPENS_A_BLOCK.search(text):
        return f'<p class="plain">{escape(text)}</p>'
    source = text.replace("\0", "\ufffd")
    for character, stand_in in _STAND_INS.items():
        source = source.replace(stand_in, "\ufffd").replace(character, stand_in)
    html = _with_tables(source) if "|" in source else None
    html = html or str(cmarkgfm.markdown_to_html(source, _OPTIONS))
    for character, stand_in in _STAND_INS.items():
        html = html.replace(stand_in, escape(character))
    return html


def _with_tables(source: str) -> str | None:
    """None if that loses text, as it does where a row has more cells than the header."""
    html: str = cmarkgfm.markdown_to_html_with_extensions(source, _OPTIONS, ["table"])
    plain: str = cmarkgfm.markdown_to_html(source, _OPTIONS)
    shown, written = (len(_LETTER.findall(_TAG.sub("", each))) for each in (html, plain))
    return html if shown >= written else None


def prose_parts(text: str) -> list[str]:
    """One of our own sentences, split so that every second part is a command or a name that stood in backticks."""
    return _CODE.split(text)


def prose_html(text: str) -> Markup:
    parts = enumerate(prose_parts(text))
    return Markup().join(Markup("<code>%s</code>") % part if place % 2 else part for place, part in parts)
