"""Text as HTML that can be read easily and can do nothing."""

import re
from html import escape
from html.parser import HTMLParser

import cmarkgfm
from cmarkgfm.cmark import Options
from markupsafe import Markup

# Without these characters Markdown has no HTML, links, images or entities, which could act or could hide text.
# So the parser gets noncharacters in their place, and they come back as text.
_STAND_INS = {"<": "\ufdd0", "[": "\ufdd1", "&": "\ufdd2"}
# CommonMark does not close **第一步：**不要, where punctuation meets a letter. It takes this noncharacter for a letter.
_PADDING = "\ufdd3"
_BOLD = re.compile(r"(?<!\*)\*\*([^\s*](?:[^*\n]*[^\s*])?)\*\*(?!\*)")
_FULL_INFO_STRING = 1 << 16  # keeps all the words that open a fence; the binding has no name for it
_OPTIONS = Options.CMARK_OPT_HARDBREAKS | Options.CMARK_OPT_GITHUB_PRE_LANG | _FULL_INFO_STRING
_OPENS_A_BLOCK = re.compile(r"^ *(?:[-+>#|]|\d+[.)] |~~~)", re.MULTILINE)
_TAG, _LETTER = re.compile("<[^>]*>"), re.compile(r"[^\W_]")
_STATISTICS = re.compile(r"\([^()<>]*(?:%|n=)[^()<>]*\)")
_CODE = re.compile("`([^`\n]+)`")
_Element = tuple[str, dict[str, str], list["Node"]]
Node = str | _Element
"""Text, or an element's tag, attributes and children."""


def reply_html(text: str) -> str:
    """A model's Markdown: its lists, emphasis, code and tables. Links, images and HTML stay as they were written."""
    if "*" not in text and "`" not in text and not _OPENS_A_BLOCK.search(text):
        return f'<p class="plain">{escape(text)}</p>'
    source = text.replace("\0", "\ufffd")
    for character, stand_in in _STAND_INS.items():
        source = source.replace(stand_in, "\ufffd").replace(character, stand_in)
    source = _BOLD.sub(rf"**{_PADDING}\1{_PADDING}**", source.replace(_PADDING, "\ufffd"))
    html = _with_tables(source) if "|" in source else None
    html = html or str(cmarkgfm.markdown_to_html(source, _OPTIONS))
    for character, stand_in in _STAND_INS.items():
        html = html.replace(stand_in, escape(character))
    return html.replace(_PADDING, "")


def reply_tree(text: str) -> list[Node]:
    """The same as nested lists, for a page whose script may build elements but may not parse HTML."""
    builder = _TreeBuilder()
    builder.feed(reply_html(text))
    builder.close()
    return builder.open_elements[0][2]


class _TreeBuilder(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open_elements: list[_Element] = [("", {}, [])]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        element: _Element = (tag, {name: value or "" for name, value in attrs}, [])
        self.open_elements[-1][2].append(element)
        self.open_elements.append(element)

    def handle_endtag(self, tag: str) -> None:
        self.open_elements.pop()

    def handle_data(self, data: str) -> None:
        self.open_elements[-1][2].append(data)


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


def headline_html(text: str) -> Markup:
    """The statistics in its brackets are set small, so that the plain sentence can be read by itself."""
    return Markup(_STATISTICS.sub(r"<small>\g<0></small>", str(prose_html(text))))
