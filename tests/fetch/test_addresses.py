import pytest

from kgcrawl.fetch.addresses import AddressScope, scope_by_name, scope_of
from kgcrawl.fetch.reasons import Reason
from tests.support.site import Site

# These are only classified, never connected to.
ADDRESSES = {
    AddressScope.PUBLIC: "8.8.8.8 172.32.0.1 100.128.0.1 2606:4700::1 ::ffff:8.8.8.8 64:ff9b::808:808 2002:808:808::1",
    AddressScope.PRIVATE: "10.0.0.1 172.31.255.255 192.168.1.1 100.64.0.1 198.18.0.1 240.0.0.1 fd12::1 fec0::1 2001::1 "
    "::ffff:10.0.0.1 64:ff9b::a00:1 64:ff9b:1::808:808 2002:c0a8:101::1",
    AddressScope.LOOPBACK: "127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 :: ::1 ::ffff:127.0.0.1 ::127.0.0.1 2002:7f00:1::",
    AddressScope.LINK_LOCAL: "169.254.169.254 fe80::1%eth0 ::ffff:169.254.0.1 64:ff9b::a9fe:1 224.0.0.1 ff02::1 "
    "255.255.255.255 100.100.100.200 fd00:ec2::254",
}


@pytest.mark.parametrize("address_scope", AddressScope)
def test_scope_of_addresses(address_scope):
    assert {ip: scope_of(ip) for ip in ADDRESSES[address_scope].split()} == dict.fromkeys(
        ADDRESSES[address_scope].split(), address_scope
    )


def test_no_page_leads_to_a_link_local_address():
    assert [address_scope.reach for address_scope in AddressScope] == [
        AddressScope.PUBLIC,
        AddressScope.PRIVATE,
        AddressScope.LOOPBACK,
        AddressScope.LOOPBACK,
    ]


def test_names_that_cannot_be_looked_up_are_judged_by_their_form():
    found = [
        scope_by_name(name) for name in ("a.test", "wiki", "nas.local.", "x.localhost", "metadata.google.internal")
    ]
    assert found == [
        AddressScope.PUBLIC,
        AddressScope.PRIVATE,
        AddressScope.PRIVATE,
        AddressScope.LOOPBACK,
        AddressScope.LINK_LOCAL,
    ]


@pytest.mark.parametrize("max_scope", [AddressScope.PUBLIC, AddressScope.PRIVATE])
@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "innocent.test", "[::ffff:7f00:1]"])
def test_an_address_above_the_max_scope_sees_no_connection(fetcher, names, host, max_scope):
    names["innocent.test"] = ["127.0.0.1"]
    with Site({"/": "secret"}) as site:
        failure = fetcher.fetch(f"http://{host}:{site.port}/", max_scope)
        assert (failure.reason, failure.retry) == (Reason.PRIVATE_ADDRESS, False)
        assert fetcher.fetch(site.url(), AddressScope.LOOPBACK).address_scope is AddressScope.LOOPBACK
        assert site.connections == 1


def test_a_kept_connection_is_not_lent_to_a_request_that_may_not_go_there(fetcher):
    with Site({"/": "secret"}) as site:
        assert fetcher.fetch(site.url(), AddressScope.LINK_LOCAL).status == 200
        assert fetcher.fetch(site.url(), AddressScope.PUBLIC).reason is Reason.PRIVATE_ADDRESS
        assert fetcher.fetch(site.url(), AddressScope.LOOPBACK).address_scope is AddressScope.LOOPBACK
        assert (len(site.requests), site.connections) == (2, 1)


def test_the_address_that_was_checked_is_the_one_dialled(fetcher, names):
    with Site({"/": "checked"}) as first, Site({"/": "swapped"}, host="127.0.0.2", port=first.port) as second:
        names["shifty.test"] = iter([["127.0.0.1"], ["127.0.0.2"]]).__next__
        assert fetcher.fetch(f"http://shifty.test:{first.port}/", AddressScope.LOOPBACK).body == b"checked"
        assert second.connections == 0
