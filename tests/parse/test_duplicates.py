import pytest

from kgcrawl.parse.duplicates import Duplicates, likeness
from tests.parse.pages import ARTICLE, read

TEMPLATE = "".join(f"<p>Clause {n} of the terms. {'Every visitor agrees to this. ' * (n % 5)}</p>" for n in range(300))
CHINESE = """<p>编译器把一种语言写成的程序翻译成另一种语言，并且报告其中的错误。语法分析器由记号建立一棵树。
<p>随后的各个阶段给这棵树标上类型，再一步一步地改写它。寄存器分配决定哪些值留在处理器里，其余的放进内存。
<p>最后，链接器把各个部分连接起来，解析其中的符号，写出一个系统能够运行的文件。调试器则帮助人们找到程序里的毛病。
<p>现代的编译器还会做许多优化，例如删去无用的代码，展开短小的循环，以及把常量提前算好。</p>"""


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
        ("<p>Red shirts", "<p>Blue shirts"),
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
    assert not is_duplicate(
        *(page(f"<main>{content}</main><footer>{TEMPLATE}</footer>") for content in (first, second))
    )


def test_a_twin_may_have_another_title_and_other_surroundings():
    printed = page(f"<h1>Compilers</h1>{ARTICLE}<p>Printed from our site", "Print view")
    assert is_duplicate(page(f"<article><h1>Compilers</h1>{ARTICLE}</article><aside>{TEMPLATE}</aside>"), printed)


def test_short_pages_must_be_the_same_in_title_and_text():
    assert not is_duplicate(*(page("<p>The slides of the course on compilers and linkers", n) for n in (1, 2)))
    assert not is_duplicate(*(page(f"<p>The slides of the course on compilers<p>Slide {n}") for n in (1, 2)))


def test_pages_with_next_to_no_text_are_never_duplicates():
    assert not is_duplicate(page("<img src=a>Next"), page("<img src=b>Next"))


def test_the_first_page_added_is_the_original():
    duplicates = Duplicates()
    pages = [read(page(f"{text}<p>Visitor {n}")) for n, text in enumerate([CHINESE, ARTICLE, ARTICLE, ARTICLE])]
    for number, known in enumerate(pages[:3]):
        duplicates.add(number, known.fingerprint, known.sketch)
    assert duplicates.original(pages[3].fingerprint, pages[3].sketch) == 1


def numbered(words, changed_every=0):
    return " ".join(f"other{n}" if changed_every and n % changed_every == 0 else f"word{n}" for n in range(words))


@pytest.mark.parametrize(("name", "expected"), [("setup.html", True), ("other.html", False), ("", False)])
def test_a_locale_that_is_mostly_untranslated_is_a_duplicate_by_its_name(name, expected):
    first, second = f"http://example.org/en/{name and 'setup.html'}", f"http://example.org/ko/{name}"
    one, other = read(numbered(120), url=first), read(numbered(120, changed_every=19), url=second)
    duplicates = Duplicates()
    duplicates.add(7, one.fingerprint, one.sketch)
    assert (duplicates.original(other.fingerprint, other.sketch) == 7) == expected


@pytest.mark.parametrize(("changed_every", "shared"), [(0, 1.0), (100, 0.94), (30, 0.82), (9, 0.5), (2, 0.0)])
def test_sketches_estimate_how_alike_long_texts_are(changed_every, shared):
    one, other = (read(numbered(3000, every)).sketch for every in (0, changed_every))
    assert likeness(one, other) == pytest.approx(shared, abs=0.1)
