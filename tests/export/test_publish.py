import json
import math
import shutil
import socket
import ssl
import subprocess
import sys
from base64 import b64encode
from pathlib import Path

import pytest
import requests
import trustme
import zstandard
from pyoxigraph import Literal, RdfFormat, parse

from kgcrawl.errors import QueryError
from kgcrawl.export.publish import publish
from kgcrawl.rdf.endpoint import Endpoint, EndpointError
from kgcrawl.rdf.named import named_queries, query_text
from kgcrawl.rdf.query import open_graph, query
from kgcrawl.rdf.remote import RemoteGraph
from kgcrawl.store.record import Record
from tests.export.gate import Gate
from tests.parse.processes import eventually
from tests.rdf.crawls import copy_of
from tests.support.command import kgcrawl, refusal
from tests.support.site import Site
from tests.support.virtuoso import PASSWORD as VIRTUOSO_PASSWORD
from tests.support.virtuoso import USER, limit_transactions, needs_virtuoso, virtuoso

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


def test_a_failure_leaves_the_old_graph_whole_and_is_mended_by_repeating(odd_crawl, told_crawl, server):
    old, new = told_crawl[0], odd_crawl[0]
    with Gate(server, fail_after=3) as gate, pytest.raises(EndpointError, match=r"503.*publish again"):
        publish(old, f"{gate.url}/update", "urn:g", batch_size=100)
    with pytest.raises(QueryError, match="only part of a crawl"):
        RemoteGraph(Endpoint(f"{server}/query"))
    publish(old, f"{server}/update", "urn:g")
    assert held(server) == {"urn:g": triples(old)}

    last_request = 2 + math.ceil((len(triples(new)) - 1) / 1000)
    for requests_passed in (3, last_request):
        with Gate(server, fail_after=requests_passed) as gate, pytest.raises(EndpointError, match="publish again"):
            publish(new, f"{gate.url}/update", "urn:g")
        assert held(server)["urn:g"] == triples(old)
        assert answers(RemoteGraph(Endpoint(f"{server}/query")), "pages") == answers(open_graph(old), "pages")
    publish(new, f"{server}/update", "urn:g")
    assert held(server) == {"urn:g": triples(new)}


def test_an_interrupted_upload_is_cleared_away(told_crawl, server):
    def interrupt(sent):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        publish(told_crawl[0], f"{server}/update", progress=interrupt)
    assert held(server) == {}


def test_no_form_is_over_a_mebibyte_however_long_the_texts(told_crawl, server, tmp_path):
    folder = copy_of(told_crawl[0], tmp_path)
    with Record(folder) as record:  # one passage that no form could hold, and many that none could hold together
        passages = [[0, 150_000, []], *([start, start + 1000, []] for start in range(150_000, 300_000, 1000))]
        row = (zstandard.compress(("库" * 300_000).encode()), json.dumps(passages))
        record.db.execute("UPDATE texts SET text = ?, passages = ? WHERE page = 1", row)
    shutil.rmtree(folder / "graph")
    with Gate(server, longest_form=1 << 20) as gate:
        graph, _ = publish(folder, f"{gate.url}/update", batch_size=100_000)
    assert held(server) == {graph: triples(folder)}
    assert Literal("库" * 150_000) in {triple.object for triple in held(server)[graph]}


def answers(graph, name, **values):
    rows = graph.query(query_text(name), values).rows()
    return sorted(rows, key=str) if name == "by-reason" else rows  # it alone has no ORDER BY


def assert_same_answers(folder, remote):
    local = open_graph(folder)
    for name in named_queries():
        assert answers(remote, name) == answers(local, name), name
    for name in ("by-concept", "by-inherited-concept", "coverage", "evidence", "individuals", "passages", "together"):
        assert answers(remote, name, concept="database") == answers(local, name, concept="database") != [], name
    for name in ("coverage", "passages"):  # Virtuoso needs care with a path from a concept that has no parent or child
        assert answers(remote, name, concept="dirty read") == answers(local, name, concept="dirty read") != [], name
    assert answers(remote, "relations", property="stores") == answers(local, "relations", property="stores") != []


def test_every_query_answers_there_as_it_does_here(told_crawl, server):
    folder, _ = told_crawl
    publish(folder, f"{server}/update")
    remote = RemoteGraph(Endpoint(f"{server}/query"))
    assert_same_answers(folder, remote)
    for text in ("ASK { ?page kg:about :T_0002 }", "DESCRIBE :T_0002"):
        assert sorted(map(str, remote.query(text).rows())) == sorted(map(str, query(folder, text).rows()))
    arguments = ("by-inherited-concept", "--set", "concept=数据库")
    assert kgcrawl("query", f"{server}/query", *arguments).stdout == kgcrawl("query", folder, *arguments).stdout
    with pytest.raises(QueryError, match="needs the crawl's own index"):
        remote.query("ASK { ?page a kg:Page FILTER kg:search(?page, 'row') }")


@needs_virtuoso
def test_virtuoso_takes_a_graph_and_answers_every_named_query_as_here(told_crawl, odd_crawl, tmp_path):
    folder, _ = told_crawl
    with virtuoso(tmp_path) as url:
        with pytest.raises(EndpointError, match="does not accept these credentials"):
            publish(folder, Endpoint(f"{url}/sparql-auth", USER, "wrong"))
        updates = Endpoint(f"{url}/sparql-auth", USER, VIRTUOSO_PASSWORD)
        updates.update("INSERT DATA { GRAPH <urn:g> { <urn:old> <urn:b> 1 } }")
        _, count = publish(folder, updates, "urn:g")
        with pytest.raises(EndpointError, match=r"as it was.*smaller --batch-size"):
            publish(odd_crawl[0], updates, "urn:g", batch_size=5000)

        remote = RemoteGraph(Endpoint(f"{url}/sparql"))
        assert answers(remote, "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }") == [{"n": count}]
        assert_same_answers(folder, remote)
        assert kgcrawl("query", f"{url}/sparql", "marks").stdout == kgcrawl("query", folder, "marks").stdout
        (warning,) = remote.query("SELECT ?a ?b { ?a ?p ?o . ?b a [] }").warnings
        assert "gives at most 10000 rows" in warning

        # A graph of millions of triples is too large to move in one transaction. This makes ours so.
        limit_transactions(tmp_path, 30_000)
        sent, send = [], updates.update
        updates.update = lambda text: sent.append(text) or send(text)
        publish(folder, updates, "urn:g", batch_size=50)
        assert sum("MOVE GRAPH" in text for text in sent) == 2
        assert answers(remote, "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }") == [{"n": count}]


def test_a_private_certificate_is_trusted_as_it_is_in_a_crawl(told_crawl, server, tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with Gate(server, tls=context) as gate:
        assert "REQUESTS_CA_BUNDLE" in failure(f"{gate.url}/query")
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
        graph, _ = publish(told_crawl[0], f"{gate.url}/update")
    assert held(server).keys() == {graph}


def test_one_of_several_crawls_is_chosen_by_its_graph(told_crawl, odd_crawl, server):
    publish(told_crawl[0], f"{server}/update", "urn:example")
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
