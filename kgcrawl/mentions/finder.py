"""Find the mentions in a page's text, and sum them up by concept."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from kgcrawl.hownet.dictionary import HowNet
from kgcrawl.mentions.candidates import Candidate, Page, candidates
from kgcrawl.mentions.forms import stem
from kgcrawl.mentions.lexicon import Lexicon
from kgcrawl.mentions.model import Mention, NamedConcept, PageMentions
from kgcrawl.mentions.senses import SenseFilter
from kgcrawl.text.words import normalised
from kgcrawl.topic.model import Topic

_SENTENCE_END = re.compile(r"[\n。.](?:(?<!\.)|(?<=[a-z)]{4}\.) )")  # but not the stop in St. John's wort
_TITLE_WEIGHT = 4  # as many mentions in the text
_USUAL_LENGTH = 2000  # characters, in which two mentions give a score of a half
_MOST_ABOUT = 10
_LEAST_BESIDE_BEST = 0.5  # of the best score, for a page to be about a concept as well


class MentionFinder:
    """Finds the concepts and individuals of a topic's ontology. Without HowNet, it knows no translations."""

    def __init__(self, topic: Topic, hownet: HowNet | None = None) -> None:
        self._topic = topic
        self._lexicon = Lexicon(topic, hownet)
        self._senses = SenseFilter(topic, hownet)

    def find(self, text: str) -> list[Mention]:
        """In order. One inside another, as "stem cell" is in "embryonic stem cell", comes after it."""
        found = sorted(self._candidates(text), key=lambda candidate: (candidate.start, -candidate.end))
        mentions = (
            Mention(entry.concept, candidate.start, candidate.end, entry.individual)
            for candidate in self._senses.mentions(text, found)
            for entry in candidate.entries
        )
        return _without_repeats(mentions)

    def read_page(self, title: str, text: str, boilerplate: Sequence[tuple[int, int]] = ()) -> PageMentions:
        """Nothing is taken from the parts of the text that `boilerplate` gives the start and end of."""
        whole, offset = f"{title}\n{_blanked(text, boilerplate)}", len(title) + 1
        found = self.find(whole)
        concepts = _named_concepts(whole, found, offset)
        in_text = [
            Mention(iri, start - offset, end - offset, member) for iri, start, end, member in found if start >= offset
        ]
        on_topic = [named for named in concepts if self._topic.weights.get(named.concept)][:_MOST_ABOUT]
        about = tuple(named.concept for named in on_topic if named.score >= _LEAST_BESIDE_BEST * on_topic[0].score)
        return PageMentions(in_text, concepts, about)

    def _candidates(self, text: str) -> Iterator[Candidate]:
        if not (cues := self._lexicon.cues(text)):
            return
        page = Page(text)
        cues.update(short for short, long in page.long_forms.items() if self._lexicon.stems.keys() & map(stem, long))
        for start, end in pairwise([0, *map(re.Match.end, _SENTENCE_END.finditer(text)), len(text)]):
            sentence = text[start:end]
            searched = normalised(sentence)
            for cue in cues:  # twice as fast as any()
                if cue in searched:
                    yield from candidates(sentence, start, page, self._lexicon)
                    break


def _without_repeats(mentions: Iterator[Mention]) -> list[Mention]:
    """A concept is mentioned once where two of its names overlap."""
    kept, reached = [], dict[tuple[str, str | None], int]()
    for mention in mentions:
        if mention.start >= reached.get((mention.concept, mention.individual), 0):
            kept.append(mention)
            reached[mention.concept, mention.individual] = mention.end
            reached[mention.concept, None] = max(mention.end, reached.get((mention.concept, None), 0))
    return kept


def _blanked(text: str, spans: Sequence[tuple[int, int]]) -> str:
    pieces, done = [], 0
    for start, end in spans:
        pieces += [text[done:start], " " * (end - start)]
        done = end
    return "".join([*pieces, text[done:]])


def _named_concepts(text: str, mentions: list[Mention], title_end: int) -> tuple[NamedConcept, ...]:
    terms: dict[str, Counter[str]] = defaultdict(Counter)
    weights: Counter[str] = Counter()
    for mention in mentions:
        terms[mention.concept][_term(text[mention.start : mention.end])] += 1
        weights[mention.concept] += _TITLE_WEIGHT if mention.start < title_end else 1
    half = 2 * math.sqrt(max(1.0, len(text) / _USUAL_LENGTH))
    return tuple(
        NamedConcept(concept, round(weight / (weight + half), 4), tuple(terms[concept].most_common()))
        for concept, weight in weights.most_common()
    )


@lru_cache(maxsize=1 << 14)
def _term(written: str) -> str:
    """Without the capital that a sentence or a title gives it."""
    return " ".join(word.lower() if word.istitle() and len(word) > 1 else word for word in written.split())
