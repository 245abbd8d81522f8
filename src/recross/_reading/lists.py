"""Lists written as Markdown or plain text: of questions, or of rules."""

import re

TEXT_SUFFIXES = (".txt", ".md")
LIST_MARK = re.compile(r"\s*(?:[-*•]\s+|\d+(?:[.)]\s+|、))")
QUESTION_FIELDS = ("question", "prompt", "text", "问题")
