import pickle
import re

import pytest

from kgcrawl.fetch.addresses import AddressScope
from kgcrawl.fetch.reasons import Reason
from kgcrawl.fetch.response import Response, status_failure


def response(status=200, **headers):
    pairs = tuple((name.replace("_", "-"), value) for name, value in headers.items())
    return Response("http://example.test/a/b", status, pairs, b"", 1_700_000_000.0, AddressScope.PUBLIC)


def test_a_response_survives_pickling():
    sent = response(Content_Type="Text/HTML; charset=gbk")
    assert pickle.loads(pickle.dumps(sent)) == sent
    assert (sent.media_type, response().media_type) == ("text/html", "")


@pytest.mark.parametrize(
    ("status", "location", "target"),
    [
        (301, "c#d", "http://example.test/a/c"),
        (308, "/软".encode("gbk").decode("latin-1"), "http://example.test/%C8%ED"),
        (302, "http://例子.test/".encode().decode("latin-1"), "http://xn--fsqu00a.test/"),
        (302, "file:///etc/hosts", None),
        (302, "", None),
        (201, "/c", None),
    ],
)
def test_redirect(status, location, target):
    assert response(status, Location=location).redirect == target


@pytest.mark.parametrize(
    ("value", "seconds"),
    [("120", 120), ("Tue, 14 Nov 2023 22:14:20 GMT", 60), ("Mon, 01 Jan 2001 00:00:00 GMT", 0)]
    + [(bad, None) for bad in ("soon", "-1", "nan", "²", "")],
)
def test_retry_after(value, seconds):
    assert response(503, Retry_After=value).retry_after == seconds


def test_a_date_to_retry_is_read_by_the_clock_of_the_server():
    assert (
        response(503, Retry_After="Mon, 01 Jan 2001 00:00:30 GMT", Date="Mon, 01 Jan 2001 00:00:00 GMT").retry_after
        == 30
    )


def test_statuses_have_reasons():
    failures = {status: status_failure(response(status)) for status in (200, 304, 302, 403, 410, 429, 502)}
    assert {status: failure and (failure.reason, failure.retry) for status, failure in failures.items()} == {
        200: None,
        304: None,
        302: (Reason.BAD_REDIRECT, False),
        403: (Reason.HTTP_ERROR, False),
        410: (Reason.GONE, False),
        429: (Reason.BUSY, True),
        502: (Reason.HTTP_ERROR, True),
    }


def test_every_reason_has_a_name_and_a_description():
    for reason in Reason:
        assert re.fullmatch("[a-z]+(-[a-z0-9]+)*", reason)
        assert Reason(reason.value).description
