import shutil

import pytest

from kgcrawl.errors import HowNetError
from kgcrawl.hownet.downloading import download_file
from kgcrawl.hownet.errors import HowNetDownloadError
from kgcrawl.hownet.locating import find_hownet, install_hownet, installed_path
from tests.hownet.lexicon import write_pickles, write_text
from tests.support.site import Reply, Site, redirect

pytestmark = pytest.mark.usefixtures("new_user")


def only(folder, word):
    return str(write_text(folder / word, [("", "", word, "noun", "{thing|万物}")]))


def test_each_place_comes_before_the_next(new_user, tmp_path, monkeypatch, mirror):
    assert find_hownet(None) is None
    write_pickles(new_user / ".openhownet" / "resources")
    assert find_hownet(None, download=True).senses("virus")
    install_hownet(only(tmp_path, "installed"))
    assert find_hownet(None).senses("installed")
    monkeypatch.setenv("KGCRAWL_HOWNET", only(tmp_path, "variable"))
    assert find_hownet(None).senses("variable")
    assert find_hownet(only(tmp_path, "option")).senses("option")
    assert find_hownet("none", download=True) is None
    monkeypatch.setenv("KGCRAWL_HOWNET", "None")
    assert find_hownet(None, download=True) is None
    assert mirror.requests == []


def test_a_missing_path_is_an_error_and_no_reason_to_download(mirror):
    with pytest.raises(HowNetError, match="no HowNet data") as caught:
        find_hownet("~/missing.zip", download=True)
    assert not isinstance(caught.value, HowNetDownloadError)
    assert mirror.requests == []


def test_the_default_is_downloaded_once_and_stays_installed(new_user, mirror, tiny):
    (new_user / ".openhownet" / "resources").mkdir(parents=True)  # as OpenHowNet's failed download leaves it
    assert find_hownet(None, download=True).digest == tiny.digest
    shutil.rmtree(new_user / "cache")
    assert find_hownet(None).digest == find_hownet(None, download=True).digest == tiny.digest
    assert mirror.requests == ["/resources.zip"]


def test_a_url_is_downloaded_once_unless_the_copy_is_damaged(new_user, mirror):
    mirror.pages["/latest?key=secret"] = redirect("/resources.zip")
    url = mirror.url("/latest?key=secret").replace("//", "//me:secret@")
    assert find_hownet(url).origin == find_hownet(url).origin == mirror.url("/latest")
    assert mirror.requests.count("/resources.zip") == 1
    next((new_user / "cache" / "hownet").glob("*.zip")).write_bytes(b"")
    assert find_hownet(url).senses("virus")


def test_an_installed_copy_outlives_its_source_and_a_bad_install(tmp_path, tiny):
    install_hownet(str(write_text(tmp_path / "mine")))
    (tmp_path / "mine" / "HowNet.txt").write_text("nonsense")
    with pytest.raises(HowNetError):
        install_hownet(str(tmp_path / "mine"))
    assert find_hownet(None).digest == tiny.digest


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply("gone", 404), "answered 404"),
        (Reply("<html>Sign in to use this network</html>"), "not sound HowNet data"),
        (Reply(b"PK", headers={"Content-Length": 999, "Connection": "close"}), "cut short"),
        (Reply(b"PK", headers={"Content-Length": 2**40, "Connection": "close"}), "over 512 MiB"),
        (redirect("/resources.zip"), "redirects"),
        (lambda request: None, "closed"),
    ],
)
def test_a_failed_download_names_cause_and_cure_and_leaves_nothing(mirror, reply, cause):
    mirror.pages["/resources.zip"] = reply
    with pytest.raises(HowNetDownloadError, match=f"{cause}.*kgcrawl hownet install"):
        find_hownet(None, download=True)
    assert list(installed_path().parent.iterdir()) == []


def test_a_silent_or_dripping_server_is_given_up(tmp_path):
    def silent(request):
        site.stopped.wait()

    def drip(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        while not site.stopped.wait(0.01):
            request.wfile.write(b"x")

    with Site({"/silent": silent, "/drip": drip}) as site:
        with pytest.raises(HowNetError, match="no answer"):
            download_file(site.url("/silent"), tmp_path / "file", timeout=0.1)
        with pytest.raises(HowNetError, match="kB/s"):
            download_file(site.url("/drip"), tmp_path / "file", timeout=1)


@pytest.mark.parametrize("find", [find_hownet, install_hownet])
def test_a_mistyped_address_is_named_without_its_secrets(find):
    with pytest.raises(HowNetDownloadError, match="not a valid address") as caught:
        find("http://me:secret@127.0.0.1:99999/resources.zip?key=secret")
    assert "secret" not in str(caught.value)


def test_a_named_address_that_fails_gives_the_real_cause():
    with Site({"/h.zip": lambda request: None}) as site, pytest.raises(HowNetDownloadError, match="closed"):
        find_hownet(site.url("/h.zip"))


def ranged(content, etag, most):
    """A server's handler that knows Range and If-Range, and hangs up after `most[0]` bytes."""

    def answer(request):
        resumed = request.headers["If-Range"] == etag
        start = int(request.headers["Range"].removeprefix("bytes=").rstrip("-")) if resumed else 0
        headers = {"ETag": etag, "Content-Length": len(content) - start, "Connection": "close"}
        headers["Content-Range"] = f"bytes {start}-{len(content) - 1}/{len(content)}" if resumed else None
        return Reply(content[start : start + most.pop(0)], 206 if resumed else 200, headers)

    return answer


def test_a_download_that_breaks_off_goes_on_at_once(tmp_path):
    content = bytes(range(250))
    with Site({"/": redirect("/file"), "/file": ranged(content, '"1"', [100] * 3)}) as site:
        download_file(site.url(), tmp_path / "file")
    assert [visit.headers["Range"] for visit in site.visits[1::2]] == [None, "bytes=100-", "bytes=200-"]
    assert {path.name: path.read_bytes() for path in tmp_path.glob("file*")} == {"file": content}


@pytest.mark.parametrize("changed", [False, True])
def test_the_next_run_resumes_a_download_unless_the_file_has_changed(mirror, tiny, changed):
    whole = mirror.pages["/resources.zip"]
    whole = getattr(whole, "body", whole)
    mirror.pages["/resources.zip"] = ranged(whole[::-1] if changed else whole, '"1"', [100, 0])
    with pytest.raises(HowNetDownloadError, match=r"cut short; the next try goes on"):
        install_hownet(None)
    mirror.pages["/resources.zip"] = ranged(whole, '"2"' if changed else '"1"', [len(whole) - (0 if changed else 100)])
    assert install_hownet(None).digest == tiny.digest
