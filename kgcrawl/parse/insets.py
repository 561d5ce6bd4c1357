"""Parts of the content that are marked as its surroundings are: closed panels, and notes in an `<aside>`."""

import re
from itertools import islice

from kgcrawl.parse.outline import Box, Line
from kgcrawl.parse.regions import ancestors, names_of

_PANEL_NAME = re.compile(r"accordion|\btabs?[-_]*(?:pane|content|item|body)|tabitem|faq|\bcollaps|spoiler")
_PANELS_NAME = re.compile(r"accordion|\btabs\b|\btabs?[-_]*(?:pane|content)|faq")
_NOTE_NAME = re.compile(
    r"note|admonition|callout|(?<![a-z])(?:alert|attention|caution|danger|hint|important|notice|tip|warning)(?![a-z])"
    r"|(?:^|\s|--)info(?:\s|$)"
)
_NOTE_LEVELS = 4  # the <aside>, and the boxes around it
_NOTE_ROLES = ("note", "doc-notice", "doc-tip", "doc-example")
_NOTE_OPENING = re.compile(
    r"\W*(?:(?:note|tip|hint|caution|warning|danger|important|ingredients)(?:[:.!]|$)|(?:注意|提示|警告|备注)(?:[:：]|$))",
    re.IGNORECASE,
)


def is_panel(box: Box) -> bool:
    """Whether a hidden box is one that a reader opens: a tab, or a part of an accordion."""
    attributes = box.attributes
    role = attributes.get("role")
    if box.is_folded or role == "tabpanel" or attributes.get("hidden") == "until-found":
        return True
    if role not in (None, "region"):
        return False
    if "aria-labelledby" in attributes and role:
        return True
    return bool(_PANEL_NAME.search(names_of(box)) or (box.parent and _PANELS_NAME.search(names_of(box.parent))))


def is_note(aside: Box, lines: list[Line]) -> bool:
    """Whether it is a caution, a tip or the like, that stands among paragraphs."""
    beside = lines[max(0, aside.first - 1) : aside.first] + lines[aside.end : aside.end + 1]
    if not any(aside.parent in (line.box, line.box.parent) for line in beside):
        around = islice(ancestors(aside), _NOTE_LEVELS)
        if not any(box.tag in ("article", "main", "section") for box in around):
            return False
    label = aside.attributes.get("aria-label") or ""
    is_named = aside.attributes.get("role") in _NOTE_ROLES or _NOTE_NAME.search(names_of(aside))
    return bool(is_named or _NOTE_OPENING.match(label) or _NOTE_OPENING.match(lines[aside.first].text))
