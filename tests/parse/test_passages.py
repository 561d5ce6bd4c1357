from array import array
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from kgcrawl.parse.document import TEXT
from kgcrawl.parse.passages import PASSAGE_BYTES, passages_of_text
from tests.parse.pages import ARTICLE, SENTENCES, read


def texts(page):
    return [page.text[passage.start : passage.end] for passage in page.passages]


def test_passages_begin_at_headings_and_know_those_above():
    page = read(f"<h1>Tools</h1><h2>Compilers</h2>{ARTICLE}<h3>Lexers</h3><p>Short.<h2>Linkers</h2><p>Shorter.")
    assert [passage.headings for passage in page.passages] == [
        ("Tools", "Compilers"),
        ("Tools", "Compilers", "Lexers"),
        ("Tools", "Linkers"),
    ]
    assert texts(page)[1:] == ["Lexers\nShort.", "Linkers\nShorter."]


def test_a_long_paragraph_is_cut_between_sentences():
    for paragraph, stop in ((" ".join(SENTENCES * 12), "."), ("编译器把程序翻译成另一种语言。" * 120, "。")):
        passages = texts(read(f"<p>{paragraph}"))
        assert len(passages) > 3
        assert all(text.endswith(stop) and len(text.encode()) <= PASSAGE_BYTES for text in passages)


def test_code_and_tables_are_never_cut():
    code = "\n".join(f"step({n}). " * 5 + "end" for n in range(99))
    rows = "".join(f"<tr><td>{n}<td>{SENTENCES[0]}" for n in range(40))
    first, second, third = texts(read(f"{ARTICLE}<pre>{code}</pre><table>{rows}</table>"))
    assert (first.split("\n"), second, third.count("\n")) == (SENTENCES, code, 39)


def test_a_markdown_file_is_cut_by_its_own_structure():
    code = "```\n" + "# not a heading\n" * 200 + "```"
    page = read(f"# Tools\n\nSome.\n\n## Code\n\n{code}\n", "text/markdown")
    assert (page.title, page.markdown) == ("Tools", page.text)
    assert texts(page) == ["# Tools\n\nSome.", f"## Code\n\n{code}"]
    assert page.passages[1].headings == ("Tools", "Code")


@given(
    st.lists(st.sampled_from([*SENTENCES, "\n", " ", "word", "软件。", "x" * 700, "软" * 600]), max_size=40).map(
        "".join
    )
)
def test_the_passages_of_any_text_hold_all_of_it_once(text):
    passages = passages_of_text(text)
    assert all(one.end <= other.start for one, other in pairwise(passages))
    assert "".join("".join(text[start:end] for start, end, _ in passages).split()) == "".join(text.split())
    assert all(len(text[start:end].strip().encode()) < 1.2 * PASSAGE_BYTES for start, end, _ in passages)


def test_blocks_describe_each_line():
    page = read("<p>Two words<pre>a = 1\n\nb</pre><p>Two words")
    blocks = array("I", page.blocks)
    assert list(blocks[1::3]) == [3, 3, 1, 2, 2]
    assert sum(blocks[1::3]) == page.sizes[TEXT]
    assert [page.text[:end].rpartition("\n")[2] for end in blocks[2::3]] == page.text.split("\n")
    assert blocks[0] == blocks[-3] != blocks[3]
