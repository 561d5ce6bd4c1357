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
