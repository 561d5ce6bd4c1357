import pytest

from kgcrawl.parse.duplicates import Duplicates
from tests.parse.pages import ARTICLE, read

TEMPLATE = "".join(f"<p>Clause {n} of the terms. {'Every visitor agrees to this. ' * (n % 5)}</p>" for n in range(300))
CHINESE = "<p>编译器把一种语言写成的程序翻译成另一种语言，并且报告其中的错误。语法分析器由记号建立一棵树。</p>" * 4


def page(body, title="Site"):
    return f"<title>{title}</title>{body}"


def is_duplicate(first, second):
    duplicates, (one, other) = Duplicates(), (read(first), read(second))
    duplicates.add(0, one.fingerprint, one.sketch)
    return duplicates.original(other.fingerprint, other.sketch) == 0


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (ARTICLE, f"<div class=mirror>{ARTICLE.replace(' ', '  ')}</div><script>other()</script>"),
        (f"{ARTICLE}<p>Visitor 99", f"{ARTICLE}<p>Visitor 100,234"),
        (f"{ARTICLE}<p>Updated Monday, 3 June 2024 10:15:02", f"{ARTICLE}<p>Updated Friday, 19 July 2024 08:01:59"),
        (f"2019年10月4日 星期五{CHINESE}阅读(12)", f"2019年10月5日 星期六{CHINESE}阅读(3051)"),
    ],
    ids=["markup", "counter", "date", "chinese"],
)
def test_mirrored_text_is_a_duplicate(first, second):
    assert is_duplicate(page(first), page(second))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("<aside>Red shirts</aside>", "<aside>Blue shirts</aside>"),
        ("<p>Item 1: a lamp", "<p>Item 2: a desk"),
        (
            "<p>In 2019 the council opened a new library beside the river, after years of argument about the cost.",
            "<p>In 2021 a storm closed the harbour for a week, and the fishing fleet had to shelter further north.",
        ),
        tuple("".join(f"<p>Price {n * step}" for n in range(1, 20)) for step in (3, 101)),
    ],
    ids=["two words", "numbered line", "one sentence", "figures"],
)
def test_distinct_content_in_one_heavy_template_is_not(first, second):
    assert not is_duplicate(page(TEMPLATE + first), page(TEMPLATE + second))


def test_titles_and_short_pages_must_be_the_same():
    assert not is_duplicate(page(ARTICLE, "Lecture 1"), page(ARTICLE, "Lecture 2"))
    assert not is_duplicate(*(page(f"<p>The slides of the course on compilers<p>Slide {n}") for n in (1, 2)))


def test_pages_with_next_to_no_text_are_never_duplicates():
    assert not is_duplicate(page("<img src=a>Next"), page("<img src=b>Next"))


def test_the_first_page_added_is_the_original():
    duplicates = Duplicates()
    pages = [read(page(f"{ARTICLE}<p>Visitor {n}", title)) for n, title in enumerate(["Other", "Site", "Site", "Site"])]
    for number, known in enumerate(pages[:3]):
        duplicates.add(number, known.fingerprint, known.sketch)
    assert duplicates.original(pages[3].fingerprint, pages[3].sketch) == 1
