from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.response import Response
from kgcrawl.store.inbox import INBOX_FOLDER, Inbox, keep

URL = "http://example.org/"


def response(body, url=URL):
    return Response(url, 200, (("Content-Type", "text/html; name=\xff\n"),), body, 1.5, AddressScope.PRIVATE)


def test_the_last_response_in_a_file_comes_back_whole_or_not_at_all(tmp_path):
    file = Inbox(tmp_path).take_file()

    @given(st.binary(max_size=300), st.binary(max_size=300), st.data())
    def check(old, new, data):
        Path(file).unlink(missing_ok=True)
        assert keep(response(old), file)
        before = Path(file).read_bytes()
        assert keep(response(new), file)
        assert Inbox(tmp_path).take_left_over(URL) == (file, response(new))
        written = data.draw(st.integers(0, len(before)))
        Path(file).write_bytes(Path(file).read_bytes()[:written] + data.draw(st.sampled_from([b"", before[written:]])))
        assert Inbox(tmp_path).take_left_over(URL) in (None, (file, response(old)), (file, response(new)))

    check()


def test_only_what_is_unrecorded_stays_and_is_not_written_over(tmp_path):
    inbox = Inbox(tmp_path)
    recorded, unrecorded = inbox.take_file(), inbox.take_file()
    keep(response(b"one", URL + "recorded"), recorded)
    keep(response(b"two"), unrecorded)
    inbox.give_back(recorded)
    inbox.tidy()
    inbox = Inbox(tmp_path)
    assert inbox.left_over() == [URL]
    assert unrecorded not in [inbox.take_file() for _ in range(3)]
    inbox.discard(URL)
    inbox.tidy()
    assert not (tmp_path / INBOX_FOLDER).exists()


def test_a_response_that_cannot_be_written_is_not_called_kept(tmp_path):
    (tmp_path / INBOX_FOLDER).write_text("in the way")
    assert not keep(response(b""), Inbox(tmp_path).take_file())
