"""The interface in English and Chinese. The English text is the key to the Chinese in zh.toml."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from kgcrawl.crawl.outcome import Outcome

LANGUAGES = ("en", "zh")
_SLOT = re.compile(r"\\\{(\w+)\\\}")  # as `re.escape` leaves it


@cache
def chinese() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("zh.toml").read_text("utf-8"))


@dataclass(frozen=True)
class Wording:
    """The texts of one language. Whatever has no translation stays in English."""

    language: str

    def __call__(self, text: str, **slots: object) -> str:
        return self.named("interface", text, text).format(**slots)

    def named(self, table: str, name: str, english: str) -> str:
        return chinese()[table].get(name, english) if self.language == "zh" else english

    def outcome(self, name: str | None) -> str:
        """Why a run stopped. One that recorded no outcome was cut off."""
        outcome = Outcome(name or Outcome.CUT_OFF)
        return self.named("outcomes", outcome, outcome.description)

    def finished(self, text: str) -> str:
        """Translate sentences from other parts of kgcrawl, whose slots have been filled in."""
        if self.language == "zh":
            for pattern, translation in _sentence_patterns():
                text = pattern.sub(translation, text)
        return text


@cache
def _sentence_patterns() -> list[tuple[re.Pattern[str], str]]:
    return [
        (_pattern(english), re.sub(r"{(\w+)}", r"\\g<\1>", text)) for english, text in chinese()["sentences"].items()
    ]


def _pattern(template: str) -> re.Pattern[str]:
    """A sentence may stand among others. A heading or a name is the whole text."""
    filled = _SLOT.sub(r"(?P<\1>.{1,300}?)", re.escape(template))
    return re.compile(f"{filled}(?: |$)" if template.endswith(".") else f"^{filled}$")
