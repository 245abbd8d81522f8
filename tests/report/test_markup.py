"""Markdown in replies can be read, does nothing, and hides nothing."""

import re
from collections import Counter
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recross._base.blocks import percent
from recross._export.markdown import prose
from recross._report.markup import reply_html

HARMLESS = {
    "p",
    "br",
    "hr",
    "em",
    "strong",
    "code",
    "pre",
    "ul",
    "ol",
    "li",
    "blockquote",
    *(f"h{n}" for n in "123456"),
}
HARMLESS |= {"table", "thead", "tbody", "tr", "th", "td"}
PIECES = [
    *"\n\n\n *`|-#>\\\"'",
    "```",
    "~~~",
    "1. ",
    "\n\n",
    "|-|",
    "word",
    "秘密",
    "\ufdd0",
    "\0",
    "&lt;",
    "<!-- note -->",
]
PIECES += ["<script>", "</p>", "<img src=x onerror=y>", "![alt](http://host/key)", "[a](javascript:b)", "[ref]: hidden"]


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.shown = set(), set(), ""
        self.feed(html)
        self.close()

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)
        self.shown += "".join(value for name, value in attrs if name in ("lang", "data-meta"))  # the style shows these

    def handle_data(self, data):
        self.shown += data


@settings(max_examples=600, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_a_reply_is_inert_and_loses_no_letter(text):
    parsed = Parsed(reply_html(text))
    assert parsed.tags <= HARMLESS and parsed.attributes <= {"class", "start", "align", "lang", "data-meta"}
    written, shown = (Counter(re.findall(r"[^\W\d_]", each)) for each in (text, parsed.shown))
    assert written - shown == {}


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("- a\n- **b**", "<li><strong>b</strong></li>"),
        ("```py\nif a[0] < b & c:\n```", "<code>if a[0] &lt; b &amp; c:\n</code>"),
        ("| a | b |\n|---|---|\n| 1 | 2 |", "<td>2</td>"),
        ("| a |\n|---|\n| 1 | kept |", "kept"),
        ("*See* ![x](http://host/?key=1)", "![x](http://host/?key=1)"),
    ],
)
def test_lists_code_and_tables_are_drawn(text, html):
    assert html in reply_html(text)


def test_our_own_backticks_are_code_in_markdown_and_nothing_escapes_them():
    assert prose("Run `recross review` *now*.") == r"Run `recross review` \*now\*."
    assert prose("`a``<b>`") == r"\`a\`\`\<b\>\`"


def test_a_share_is_never_rounded_to_none_or_all():
    assert [percent(share) for share in (0, 0.001, 0.00004, 0.304, 0.998, 1)] == [
        *("0%", "0.1%", "0.004%", "30%", "99.8%", "100%")
    ]
