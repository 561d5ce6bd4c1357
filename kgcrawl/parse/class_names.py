"""What an element's classes say of its text: that nobody reads it, that it numbers lines of code, or that it is TeX."""

import re
from enum import Enum, auto


class Meaning(Enum):
    UNSEEN = auto()
    GUTTER = auto()  # at times the code beside the numbers has the same name, so what the element holds decides
    TEX = auto()


# Text for screen readers alone, a formula's second copy, and a wiki's "[edit]".
_UNSEEN = "sr-only visually-hidden visuallyhidden screen-reader-text katex-html mathjax_preview mw-editsection"
_GUTTERS = "gutter rouge-gutter pre-numbering crayon-nums blob-num hljs-ln-numbers ln lnt"
_MEANINGS = {
    **dict.fromkeys(_UNSEEN.split(), Meaning.UNSEEN),
    **dict.fromkeys(_GUTTERS.split(), Meaning.GUTTER),
    **dict.fromkeys(("math", "arithmatex", "math-tex", "math-container"), Meaning.TEX),
}
_ICON_FONTS = ("material-icons", "material-symbols", "google-symbols")  # they draw a word as a picture
_LINE_NUMBER = re.compile(r"(?<![a-z])line[-_]?(?:no|num|number)s?(?![a-z])")


def meaning_of(classes: str) -> Meaning | None:
    classes = classes.lower()
    for name in classes.split():
        if name in _MEANINGS:
            return _MEANINGS[name]
        if name.startswith(_ICON_FONTS):
            return Meaning.UNSEEN
    return Meaning.GUTTER if "line" in classes and _LINE_NUMBER.search(classes) else None
