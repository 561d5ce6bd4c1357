"""The options of a crawl, and how those of a new run combine with those that the crawl remembers."""

import json
import math
import re
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any, ClassVar, Self

from kgcrawl.errors import SettingsError

STRATEGIES = ("adaptive", "sememe", "vsm", "bfs")
_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{1,8})*")


class _Options:
    """A frozen dataclass of options that knows which of them its constructor was given."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    _given: frozenset[str]

    def __new__(cls, *values: Any, **named: Any) -> Self:
        options = super().__new__(cls)
        positional = [field.name for field in fields(cls)][: len(values)]
        object.__setattr__(options, "_given", frozenset([*positional, *named]))
        return options

    def over(self, stored: Self) -> Self:
        """The stored options, with those that were given here in their place."""
        return replace(stored, **{name: getattr(self, name) for name in self._given})

    def to_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> Self:
        values = json.loads(text)
        return cls(**{field.name: values.get(field.name, field.default) for field in fields(cls)})

    def changes_from(self, old: Self) -> list[str]:
        pairs = ((field.name, getattr(old, field.name), getattr(self, field.name)) for field in fields(self))
        return [f"{_option(name)} from {_shown(was)} to {_shown(now)}" for name, was, now in pairs if was != now]

    def arguments(self) -> list[str]:
        """The command line that gives these options, without those at their defaults."""
        words = []
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, bool) and value != field.default:
                words.append(_option(field.name if value else f"no_{field.name}"))
            elif value != field.default:
                for each in value if isinstance(value, tuple) else (value,):
                    words += [_option(field.name), str(each)]
        return words

    def _require(self, name: str, least: float, most: float = math.inf) -> None:
        value = getattr(self, name)
        if value is not None and not (least <= value <= most and math.isfinite(value)):
            allowed = f"at least {least}" if most == math.inf else f"from {least} to {most}"
            raise SettingsError(f"{_option(name)} must be {allowed}, not {value}")

    def _freeze(self, *names: str) -> None:
        for name in names:
            value = getattr(self, name)
            object.__setattr__(self, name, (value,) if isinstance(value, str) else tuple(value))


@dataclass(frozen=True)
class Scoring(_Options):
    """How pages and links are judged. A threshold of None is the strategy's own."""

    strategy: str = "adaptive"
    focus: tuple[str, ...] = ()  # concepts that narrow the topic
    page_threshold: float | None = None  # the least relevance of a relevant page
    link_threshold: float | None = None  # the least relevance of a link that is followed; 0 prunes nothing
    classifier: str | None = None  # a model file that judges pages instead of the strategy
    on_topic: tuple[str, ...] = ()  # classes of that model that count, besides those named like a concept
    reasoning: bool = True
    learning: bool = True

    def __post_init__(self) -> None:
        self._freeze("focus", "on_topic")
        if self.strategy not in STRATEGIES:
            raise SettingsError(f"there is no strategy {self.strategy!r}; choose from {', '.join(STRATEGIES)}")
        if self.on_topic and not self.classifier and "classifier" in self._given:  # or else a crawl may have one
            raise SettingsError("--on-topic names a class of a model; give the model with --classifier")
        self._require("page_threshold", 0, 1)
        self._require("link_threshold", 0, 1)

    def over(self, stored: Self) -> Self:
        """Thresholds do not outlast their strategy, since each has its own scale; nor classes their model."""
        if "strategy" in self._given and self.strategy != stored.strategy:
            stored = replace(stored, page_threshold=None, link_threshold=None)
        if "classifier" in self._given and self.classifier is None:
            stored = replace(stored, on_topic=())
        return super().over(stored)


@dataclass(frozen=True)
class Settings(_Options):
    """Where a crawl may go, how far, and how fast."""

    max_pages: int | None = None  # of the whole crawl, failed ones included
    max_depth: int | None = None  # links from a seed
    max_time: float | None = None  # seconds, for this run alone
    same_site: bool = False
    allow: tuple[str, ...] = ()  # regular expressions
    deny: tuple[str, ...] = ()
    delay: float = 1.0  # seconds between requests to one host
    per_host: int = 1  # requests at a time to one host
    concurrency: int = 16  # requests at a time in all
    user_agent: str | None = None
    workers: int | None = None  # parser processes; None is one for each core
    scheduler: str | None = None  # the address of a Dask scheduler, for this run alone
    contact: str | None = None  # the operator's e-mail address or URL, for the user agent
    language: tuple[str, ...] = ()  # primary tags, such as "de"; pages in other languages are not kept
    render: bool = False  # whether pages that need their scripts are loaded in a browser

    def __post_init__(self) -> None:
        self._freeze("allow", "deny", "language")
        object.__setattr__(self, "language", primary_tags(self.language))
        for name in ("max_pages", "per_host", "workers"):
            self._require(name, 1)
        for name in ("max_depth", "max_time", "delay"):
            self._require(name, 0)
        self._require("concurrency", 1, 1024)

    @property
    def lasting(self) -> Self:
        """These settings without those that hold for one run alone."""
        return replace(self, max_time=None, scheduler=None)

    def keeps_language(self, language: str) -> bool:
        """A page with too little text to tell its language is given the benefit of the doubt."""
        return not self.language or not language or language in self.language


def primary_tags(tags: tuple[str, ...]) -> tuple[str, ...]:
    """What `--language` was given, as pages are labelled: `zh-CN` is `zh`, and `de,fr` is two."""
    primary = []
    for tag in (tag.strip() for given in tags for tag in given.split(",")):
        if not (match := _LANGUAGE_TAG.fullmatch(tag.lower())):
            raise SettingsError(f"--language takes a tag such as en, de or zh, not {tag!r}")
        primary.append(match[1])
    return tuple(dict.fromkeys(primary))


def run_json(settings: Settings | None, hownet: str | None) -> str:
    """What the record keeps of a run's options, besides its Scoring. A rescore has no settings."""
    if settings is None:
        return json.dumps({"hownet": _remembered_source(hownet)} if hownet else {}, ensure_ascii=False)
    return json.dumps(asdict(settings) | {"hownet": hownet and _remembered_source(hownet)}, ensure_ascii=False)


def _remembered_source(hownet: str) -> str | None:
    """A path that holds in any folder, or a URL that cannot hold a secret."""
    if "://" in hownet:
        return None if "@" in hownet or "?" in hownet else hownet
    return "none" if hownet.strip().lower() == "none" else str(Path(hownet.strip()).expanduser().absolute())


def _option(name: str) -> str:
    return "--" + name.replace("_", "-")


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return (" ".join(value) if isinstance(value, tuple) else "" if value is None else str(value)) or "unset"
