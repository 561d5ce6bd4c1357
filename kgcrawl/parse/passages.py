"""Cut a text into passages: stretches under their headings, of a size for retrieval."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kgcrawl.parse.document import Passage
from kgcrawl.parse.strings import one_line, size_of

# In bytes of UTF-8: about 250 words of English or 500 characters of Chinese, and so at most 512 tokens of most models.
PASSAGE_BYTES = 1500
_LEAD_BYTES = 200  # less, such as a heading or "For example:", stays with what follows even if that is long
_HEADING_LENGTH = 200
_SENTENCE = re.compile(r"\S.*?(?:[.!?][\"'”’)]*(?= )|[。！？][”’）」]*|$)")
_WORDS = re.compile(r"\S.{0,398}\S(?= |$)|\S{1,400}")  # for text without full stops
_MARKDOWN_BLOCK = re.compile(
    r"""^(?: [ ]*+(?P<fence>`{3,}+|~{3,}+) (?s:.*?) (?:\n[ ]*+(?P=fence).*|\Z)
           | (?P<heading>\#{1,6})[ ].*
           | (?P<table>\|.*(?:\n\|.*)*+)
           | .+ )""",
    re.MULTILINE | re.VERBOSE,
)
_ENDS_A_SENTENCE = tuple(".!?:。！？")


class Block(NamedTuple):
    """A heading, a paragraph, a whole table or a whole block of code, by its offsets in the text."""

    start: int
    end: int
    level: int = 0  # of a heading, from 1 to 6
    is_whole: bool = False  # it is never cut


def passages_of_text(text: str) -> tuple[Passage, ...]:
    """For a text of which only the lines are known. Lines that were wrapped are cut only where a sentence ends."""
    blocks, start, end = [], 0, -1
    for line in text.split("\n"):
        end += len(line) + 1
        if line.endswith(_ENDS_A_SENTENCE) or end - start > PASSAGE_BYTES or end == len(text):
            blocks.append(Block(start, end))
            start = end + 1
    return passages_of_blocks(text, [block for block in blocks if text[block.start : block.end].strip()])


def passages_of_markdown(text: str) -> tuple[Passage, ...]:
    """For a text that was served as Markdown."""
    blocks = []
    for found in _MARKDOWN_BLOCK.finditer(text):
        is_whole = bool(found["fence"] or found["table"])
        blocks.append(Block(found.start(), found.end(), len(found["heading"] or ""), is_whole))
    return tuple(
        passage._replace(headings=tuple(heading.lstrip("# ") for heading in passage.headings))
        for passage in passages_of_blocks(text, blocks)
    )


def without_fenced_code(markdown: str) -> str:
    return "\n".join([found[0] for found in _MARKDOWN_BLOCK.finditer(markdown) if not found["fence"]])


def passages_of_blocks(text: str, blocks: Iterable[Block]) -> tuple[Passage, ...]:
    """Every block is in one passage. A heading begins a passage, and is the last of its `headings`."""
    passages: list[Passage] = []
    headings: dict[int, str] = {}
    start = end = size = 0
    has_body = False
    for block, block_size in _fitted(text, blocks):
        is_full = size >= _LEAD_BYTES and size + block_size > PASSAGE_BYTES
        if (has_body and (block.level or is_full)) or (block.level and size > PASSAGE_BYTES):
            passages.append(Passage(start, end, tuple(headings.values())))
            size, has_body = 0, False
        if block.level:
            headings = {level: title for level, title in headings.items() if level < block.level}
            headings[block.level] = one_line(text[block.start : block.end], _HEADING_LENGTH)
        else:
            has_body = True
        start, end, size = start if size else block.start, block.end, size + block_size + 1
    if size:
        passages.append(Passage(start, end, tuple(headings.values())))
    return tuple(passages)


def _fitted(text: str, blocks: Iterable[Block]) -> Iterator[tuple[Block, int]]:
    """Each block and its size, with the paragraphs that are too long for a passage cut into their sentences."""
    for block in blocks:
        size = size_of(text[block.start : block.end])
        if size <= PASSAGE_BYTES or block.is_whole:
            yield block, size
            continue
        for sentence in _SENTENCE.finditer(text[block.start : block.end].replace("\n", " ")):
            start = block.start + sentence.start()
            if size_of(sentence[0]) <= PASSAGE_BYTES:
                yield Block(start, start + len(sentence[0])), size_of(sentence[0])
            else:
                for words in _WORDS.finditer(sentence[0]):
                    yield Block(start + words.start(), start + words.end()), size_of(words[0])
