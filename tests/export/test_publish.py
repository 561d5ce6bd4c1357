import socket
import subprocess
import sys
from base64 import b64encode
from pathlib import Path

import pytest
import requests
from pyoxigraph import RdfFormat, parse

from kgcrawl.errors import QueryError
from kgcrawl.export.publish import publish
from kgcrawl.rdf.endpoint import Endpoint, EndpointError
from kgcrawl.rdf.named import named_queries
from kgcrawl.rdf.query import open_graph, query
from kgcrawl.rdf.remote import RemoteGraph
from tests.export.gate import Gate
from tests.parse.processes import eventually
from tests.rdf.crawls import copy_of
from tests.support.command import kgcrawl, refusal
from tests.support.site import Site

PASSWORD = "秘密 p@ss/word"
BASIC = "Basic " + b64encode(f"ann:{PASSWORD}".encode()).decode()


@pytest.fixture(scope="module")
def oxigraph():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def is_listening():
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    command = [Path(sys.executable).with_name("oxigraph"), "serve", "--bind", f"127.0.0.1:{port}"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            eventually(is_listening)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


@pytest.fixture
def server(oxigraph):
    update(oxigraph, "DROP ALL")
    return oxigraph


def update(server, text):
    requests.post(f"{server}/update", {"update": text}).raise_for_status()


def held(server):
    """The triples of each graph, by its name."""
    graphs = {}
    dump = requests.get(f"{server}/store", headers={"Accept": "application/n-quads"}).content
    for quad in parse(dump, RdfFormat.N_QUADS):
        graphs.setdefault(str(quad.graph_name).strip("<>"), set()).add(quad.triple)
    return graphs


def triples(folder):
    return {quad.triple for quad in open_graph(folder).store}


def test_publishing_again_leaves_exactly_the_current_graph_and_touches_no_other(odd_crawl, server, tmp_path):
    folder = copy_of(odd_crawl[0], tmp_path)
    update(server, "INSERT DATA { <urn:a> <urn:b> 1 GRAPH <urn:other> { <urn:a> <urn:b> 2 } }")
    others, before = held(server), triples(folder)
    graph, count = publish(folder, f"{server}/update", batch_size=700)
    assert (held(server), count) == (others | {graph: before}, len(before))

    kgcrawl("rescore", folder, "--page-threshold", "1")
    assert before - triples(folder)
    assert graph in kgcrawl("publish", folder, f"{server}/update").stdout
    assert held(server) == others | {graph: triples(folder)}


def test_a_failure_part_way_is_seen_by_queries_and_mended_by_repeating(odd_crawl, server):
    folder, _ = odd_crawl
    with Gate(server, fail_after=3) as gate, pytest.raises(EndpointError, match=r"503.*publish again"):
        publish(folder, f"{gate.url}/update", batch_size=1000)
    with pytest.raises(QueryError, match="only part of a crawl"):
        RemoteGraph(Endpoint(f"{server}/query"))
    graph, _ = publish(folder, f"{server}/update")
    assert held(server) == {graph: triples(folder)}


def test_every_query_answers_there_as_it_does_here(example_crawl, server):
    publish(example_crawl, f"{server}/update")
    remote = RemoteGraph(Endpoint(f"{server}/query"))
    # Of these, the order within a text, a sum or a tie at the limit is the server's own.
    loose = {"runs", "links", "evidence", "hosts", "languages"}
    for named in named_queries().values():
        there, here = remote.query(named.text).rows(), query(example_crawl, named.name).rows()
        assert len(there) == len(here)
        assert named.name in loose or sorted(map(str, there)) == sorted(map(str, here))
    for text in ("ASK { ?page kg:about :Database }", "DESCRIBE :Database"):
        assert sorted(map(str, remote.query(text).rows())) == sorted(map(str, query(example_crawl, text).rows()))
    arguments = ("by-inherited-concept", "--set", "concept=数据库")
    assert kgcrawl("query", f"{server}/query", *arguments).stdout == kgcrawl("query", example_crawl, *arguments).stdout


def test_one_of_several_crawls_is_chosen_by_its_graph(example_crawl, odd_crawl, server):
    publish(example_crawl, f"{server}/update", "urn:example")
    publish(odd_crawl[0], f"{server}/update", "<urn:odd>")
    endpoint = Endpoint(f"{server}/query")
    assert RemoteGraph(endpoint, "urn:odd").query(named_queries()["pages"].text).rows() == (
        query(odd_crawl[0], "pages").rows()
    )
    for graph, message in ((None, "--graph: urn:example, urn:odd"), ("urn:absent", "no whole crawl"), ("a> b", "IRI")):
        with pytest.raises(QueryError, match=message):
            RemoteGraph(endpoint, graph)
    with pytest.raises(QueryError, match="read-only"):
        RemoteGraph(endpoint, "urn:odd").query("DROP ALL")
    assert held(server).keys() == {"urn:example", "urn:odd"}


def test_a_password_or_a_token_opens_a_guarded_server(odd_crawl, server, monkeypatch):
    folder, _ = odd_crawl
    with Gate(server, BASIC) as gate:
        assert "KGCRAWL_PASSWORD" in refusal("publish", folder, f"{gate.url}/update")
        kgcrawl("publish", folder, f"{gate.url}/update", "--user", "ann", env={"KGCRAWL_PASSWORD": PASSWORD})
        in_url = gate.url.replace("//", f"//ann:{requests.utils.quote(PASSWORD, safe='')}@")
        assert kgcrawl("query", f"{in_url}/query", "pages").stdout == kgcrawl("query", folder, "pages").stdout
    monkeypatch.setenv("KGCRAWL_TOKEN", "t0ken")
    with Gate(server, "Bearer t0ken") as gate:
        assert RemoteGraph(Endpoint(f"{gate.url}/query")).query("ASK { ?page a kg:Page }").rows() == [{"answer": True}]


def failure(url, user=None):
    with pytest.raises(EndpointError) as raised:
        RemoteGraph(Endpoint(url, user))
    return str(raised.value)


def test_a_password_is_in_no_message(server):
    token = b64encode(b"ann:hunter2").decode()
    with Gate(server, BASIC) as guarded, Gate(server, fail_after=0) as quoting:
        base = guarded.url.removeprefix("http://")
        messages = {
            "does not accept these credentials": failure(f"http://ann:hunter2@{base}/query"),
            "Basic ***": failure(quoting.url.replace("//", "//ann:hunter2@") + "/query?key=hunter2"),
            "must be an http or https URL": failure(f"http://ann:hunter2/x@{base}/query"),
            "must be an http": failure(f"ftp://ann:hunter2@{base}/query"),
            "takes a name alone": failure(guarded.url, "ann:hunter2"),
        }
    messages["cannot reach"] = failure(f"http://ann:hunter2@{base}/query")
    for expected, message in messages.items():
        assert expected in message
        assert "hunter2" not in message
        assert token not in message


def test_a_password_follows_no_redirect_and_no_proxy(server, monkeypatch):
    with Site() as elsewhere, Gate(server, redirect=elsewhere.url("/query")) as gate:
        monkeypatch.setenv("http_proxy", elsewhere.origin)
        assert f"redirects to {elsewhere.url('/query')}" in failure(gate.url.replace("//", "//ann:hunter2@"))
        assert elsewhere.connections == 0


def test_a_web_page_is_not_taken_for_an_endpoint(odd_crawl, server):
    with Gate(server, page="<html>Please log in</html>") as gate:
        assert "not a whole SPARQL result" in failure(gate.url)
        with pytest.raises(EndpointError, match="does not take SPARQL updates"):
            publish(odd_crawl[0], gate.url)
