import socket
import ssl

import pytest
import trustme

from kgcrawl.fetch.http import HttpFetcher


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """A name service of the test's own, from names to loopback addresses, so that no look-up leaves the machine."""
    known = {"localhost": ["127.0.0.1"]}
    real = socket.getaddrinfo

    def getaddrinfo(host, port, *_, **__):
        found = [host] if host.startswith("127.") or host == "::1" else known.get(host)
        if found is None:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        addresses = found() if callable(found) else found
        return [real(ip, port, type=socket.SOCK_STREAM, flags=socket.AI_NUMERICHOST)[0] for ip in addresses]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    for variable in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        monkeypatch.delenv(variable, raising=False)
    return known


@pytest.fixture
def fetcher(names):
    with HttpFetcher() as fetcher:
        yield fetcher


@pytest.fixture(scope="session")
def authority():
    return trustme.CA()


@pytest.fixture
def tls(authority):
    """A server's context, for 127.0.0.1 and secure.test."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1", "secure.test").configure_cert(context)
    return context


@pytest.fixture
def trusted(authority, names, tmp_path, monkeypatch):
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
