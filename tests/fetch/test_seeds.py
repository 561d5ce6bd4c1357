import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgcrawl.errors import SettingsError
from kgcrawl.fetch.seeds import Seed, parse_seed, read_seeds

FILE = '# 种子\nhttps://a.test/软件#part\n\n  b.test  # news\n"http://c.test/a,b"\nb.test\n'
URLS = ["https://a.test/%E8%BD%AF%E4%BB%B6", "https://b.test/", "http://c.test/a,b"]


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("Example.test", "https://example.test/"),
        ("example.test:443/a", "https://example.test/a"),
        ("example.test:80", "http://example.test/"),
        ("example.test:8080/a b", "http://example.test:8080/a%20b"),
        ("example.test/?to=http://b.test/", "https://example.test/?to=http://b.test/"),
        ("//example.test/a", "https://example.test/a"),
        ("localhost", "http://localhost/"),
        ("127.0.0.1/a", "http://127.0.0.1/a"),
        ("[::1]:8", "http://[::1]:8/"),
        (" <HTTP://example.test>\u200b", "http://example.test/"),
        ("https：//example。test/a：b", "https://example.test/a%EF%BC%9Ab"),
    ],
)
def test_addresses_as_people_type_them(typed, url):
    assert parse_seed(typed) == Seed(url)


def test_credentials_are_kept_apart():
    seed = parse_seed("me:s%40cret@example.test/a")
    assert seed == Seed("https://example.test/a", ("me", "s@cret"))
    assert "cret" not in repr(seed)


@pytest.mark.parametrize(
    "typed",
    [
        *["", "url", "12", "two words", "./seeds.txt", "C:\\seeds.txt", "mailto:me@a.test", "me@a.test", "http://[x"],
        *["a.test,news", "http://a.test/ http://b.test/", "http://a.test/\tNews", "http://a.test/,http://b.test/"],
        "https://https://a.test/",
        *["ftp://me:secret@a.test/", "http://me:secret@a.test:port/", "http://me:se/cret@a.test/", "me:secret@"],
    ],
)
def test_what_is_no_address_is_refused_without_its_password(typed):
    with pytest.raises(SettingsError) as refusal:
        parse_seed(typed)
    assert "cret" not in str(refusal.value)


@given(st.text() | st.text("htps:/@[].#?% a1"))
def test_any_text_is_a_seed_or_a_clear_error(typed):
    try:
        url = parse_seed(typed).url
    except SettingsError as error:
        assert str(error).isprintable()
    else:
        assert url.startswith(("http://", "https://"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_as_editors_save_them(tmp_path, encoding, newline):
    (tmp_path / "seeds.txt").write_text(FILE, encoding, newline=newline)
    assert [seed.url for seed in read_seeds(tmp_path / "seeds.txt")] == URLS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a.test\n\nftp://b.test\n", r"seeds\.txt, line 3: .*ftp"),
        (FILE.encode("gbk"), "line 2: .*UTF-8"),
        (None, "cannot read"),
        (b"PK\x03\x04...", "save the sheet of seeds as CSV"),
        (b"URL\nhttp://a.test\nn/a\nb.test\nto be found\n", "line 3: .*'n/a'.*; line 5: .*'to be found'"),
        (b"htp//a.test\nb.test\n", "line 1: "),
        (b"name,url\nA,http://a.test\nB,unknown\n", "line 3: .*'unknown'"),
        (b"a.test\nlinks\nb.test\n", "line 2: "),
        (b"just words\n", "line 1: "),
    ],
)
def test_errors_name_the_file_and_line(tmp_path, content, message):
    if content:
        (tmp_path / "seeds.txt").write_bytes(content)
    with pytest.raises(SettingsError, match=message):
        read_seeds(tmp_path / "seeds.txt")


def test_the_name_of_a_seeds_file_is_not_taken_for_a_host():
    with pytest.raises(SettingsError, match="--seeds"):
        parse_seed("seeds.txt")
    assert parse_seed("example.org/notes.txt").url == "https://example.org/notes.txt"


A, B = "http://a.test/a.html", "https://b.test/"


@pytest.mark.parametrize("name", ["seeds.csv", "seeds.txt"])
@pytest.mark.parametrize(
    "content",
    [
        f"{A},Databases\n{B},Licences\n",
        f"url,title\n{A},2024\n{B},\n,,\n",
        f'Title;Link\n"One; two\nlines";{A}\nNode.js;b.test\n',
        f"sep=;\nMy seeds 01/02/2024;;\n\n#;Site;URL\n1;A, the first;{A}\n2;B;{B}\n",
        f"名称,网址,来源\n数据库,{A},http://other.test/\n",
        f"Databases\t{A}\nLicences\t{B}\n",
        f'Page,Notes\n{A},a 5" disk\n{B},more\n',
        f"{A}, {B}\n",
        f"| Name | URL |\n| A | {A} |\n| B | {B} |\n",
        f"Reading list\n{A} Databases, and more\n- [Licences]({B})\n",
        f"1. Databases: {A}\n2. b.test\n",
        f"URL\n{A}\n{B}  # one, two\n",
        f"{A},Databases\n",
        f"{A}\t\n\tb.test\n",
        f"Links:\n{A} {B}\n",
        f"1.{A}\n2、{B}\n",
        f"See {A}, and {B}。\n",
        f'- [One]({A})/[Two]({B} "A title")\n',
    ],
    ids=range(18),
)
def test_sheets_and_lists_as_people_keep_them(tmp_path, name, content):
    (tmp_path / name).write_text(content, "utf-8")
    assert [seed.url for seed in read_seeds(tmp_path / name)] == ([A, B] if "b.test" in content else [A])


@pytest.mark.parametrize("name", ["seeds.csv", "seeds.txt"])
@pytest.mark.parametrize("address", ["http://a.test/@48.2,16.4", "http://a.test/a;v=1", "http://a.test/my file.pdf"])
def test_a_separator_inside_an_address_stays(tmp_path, name, address):
    (tmp_path / name).write_text(f"{address}\n{B}\n")
    assert read_seeds(tmp_path / name) == [parse_seed(address), Seed(B)]


def test_a_markdown_link_keeps_its_own_brackets(tmp_path):
    (tmp_path / "seeds.md").write_text("- [Index](http://a.test/Index_(database)) (a stub)")
    assert read_seeds(tmp_path / "seeds.md") == [Seed("http://a.test/Index_(database)")]


def test_titles_may_be_in_any_charset(tmp_path):
    (tmp_path / "seeds.csv").write_text(f"名称,网址\n数据库,{A}\n", "gb18030")
    assert read_seeds(tmp_path / "seeds.csv") == [Seed(A)]


@given(st.lists(st.sampled_from([A, "url", "b.test", *',;\t"\n# \0'])).map("".join))
def test_any_file_gives_seeds_or_a_clear_error(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(content)
    try:
        assert all(seed.url.startswith("http") for seed in read_seeds(path))
    except SettingsError as error:
        assert str(error).isprintable()
