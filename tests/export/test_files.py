import csv
import gzip
import io
import json
import os
import resource
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st
from warcio.archiveiterator import ArchiveIterator

from kgcrawl.errors import ExportError
from kgcrawl.export.files import export
from kgcrawl.rdf.query import open_graph, query
from kgcrawl.rdf.spreadsheet import write_csv
from tests.rdf.crawls import FORMULA, SOFTWARE, copy_of, sql
from tests.support.command import command_line, kgcrawl, refusal


def exported(folder, format, **options):
    export(folder, format, stream := io.BytesIO(), **options)
    return stream.getvalue()


def lines(folder, **options):
    return [json.loads(line) for line in exported(folder, "jsonl", **options).decode().splitlines()]


def test_jsonl_has_every_fetched_page(odd_crawl):
    folder, site = odd_crawl
    by_url = {line["url"]: line for line in lines(folder)}
    assert len(by_url) == sql(folder, "SELECT count(*) FROM pages")[0][0] == 7
    chinese, cooking = by_url[site.url("/new")], by_url[site.url("/cooking")]
    assert (chinese["title"], chinese["language"], chinese["relevant"]) == ("操作系统", "zh", True)
    assert "管理计算机硬件" in chinese["text"]
    assert SOFTWARE + "OperatingSystem" in chinese["concepts"]
    assert 0 <= cooking["relevance"] < chinese["relevance"] <= 1
    assert (cooking["relevant"], cooking["concepts"]) == (False, [])
    assert sum(line["duplicate_of"] is not None for line in by_url.values()) == 1


def test_relevant_keeps_what_the_pages_query_lists(odd_crawl):
    folder, _ = odd_crawl
    titles = sorted(line["title"] for line in lines(folder, relevant=True) if "Compiler" not in line["title"])
    assert titles == sorted(row["title"] for row in query(folder, "pages").rows() if "Compiler" not in row["title"])
    assert titles.count(FORMULA) == 1
    assert "Onion soup" not in titles
    with pytest.raises(ExportError, match="--relevant is for"):
        exported(folder, "turtle", relevant=True)


def test_standard_output_is_utf_8_in_any_locale(odd_crawl):
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert kgcrawl("export", odd_crawl[0], env=ascii_locale).stdout == exported(odd_crawl[0], "jsonl").decode()


def test_csv_is_safe_in_a_spreadsheet(odd_crawl):
    data = exported(odd_crawl[0], "csv")
    assert data.startswith(b"\xef\xbb\xbfurl,title,")
    assert b"\x1b" not in data
    assert {"'" + FORMULA, "操作系统"} <= {
        row["title"] for row in csv.DictReader(io.StringIO(data.decode("utf-8-sig")))
    }


@given(st.text('=+-@a;,"\t\r\n ', max_size=8), st.sampled_from(",;"))
def test_no_text_becomes_a_formula_however_cells_are_split(text, separator):
    write_csv(stream := io.BytesIO(), ["a", "b"], [["first", text]])
    for row in csv.reader(io.StringIO(stream.getvalue().decode("utf-8-sig"), newline=""), delimiter=separator):
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in row)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(("ending", "syntax"), [("ttl", "turtle"), ("nq", "nquads"), ("jsonld", "json-ld")])
def test_rdflib_reads_the_whole_graph_back(odd_crawl, tmp_path, ending, syntax):
    export(odd_crawl[0], None, path := tmp_path / f"graph.{ending}")
    assert set(rdflib.Graph().parse(path, format=syntax)) == set(open_graph(odd_crawl[0]).as_rdflib())


def test_no_triple_is_written_twice(example_crawl):
    assert len(exported(example_crawl, "nquads").splitlines()) == len(open_graph(example_crawl).store)


@pytest.mark.parametrize("name", ["pages.warc", "pages.warc.gz"])
def test_warcio_reads_the_archive_back(odd_crawl, tmp_path, name):
    folder, site = odd_crawl
    export(folder, None, tmp_path / name)
    bodies, headers = {}, {}
    with (tmp_path / name).open("rb") as stream:
        for record in ArchiveIterator(stream, check_digests="raise"):
            if record.rec_type == "response":
                assert (record.http_headers.get_statuscode(), record.http_headers["Set-Cookie"]) == ("200", None)
                bodies[record.rec_headers["WARC-Target-URI"]] = record.content_stream().read()
                headers[record.rec_headers["WARC-Target-URI"]] = record.http_headers
    packed = headers[site.url("/packed")]
    assert len(bodies) == 7
    assert bodies[site.url("/new")] == site.pages["/new"].encode()
    assert (packed["X-Archive-Orig-Content-Encoding"], packed["Content-Encoding"]) == ("gzip", None)
    assert int(packed["X-Archive-Orig-Content-Length"]) == len(site.pages["/packed"].body)
    assert int(packed["Content-Length"]) == len(bodies[site.url("/packed")])
    assert bodies[site.url("/packed")] == gzip.decompress(site.pages["/packed"].body)
    assert (tmp_path / name).read_bytes().startswith(b"\x1f\x8b" if name.endswith(".gz") else b"WARC/")


def test_an_archive_has_the_bytes_of_a_header_that_is_not_ascii(odd_crawl, tmp_path):
    folder, sent = copy_of(odd_crawl[0], tmp_path), 'inline; filename="公司.html"'.encode()
    with closing(sqlite3.connect(folder / "record.sqlite")) as db, db:
        db.execute("UPDATE responses SET headers = ?", [json.dumps([["Content-Disposition", sent.decode("latin-1")]])])
    export(folder, "warc", stream := io.BytesIO())
    assert stream.getvalue().count(b"\r\nContent-Disposition: " + sent + b"\r\n") == 7
    records = ArchiveIterator(io.BytesIO(stream.getvalue()), check_digests="raise")
    assert all(record.content_stream().read() for record in records)


def test_gz_compresses_and_a_link_is_written_through(odd_crawl, tmp_path):
    (tmp_path / "link.jsonl.gz").symlink_to("real")
    export(odd_crawl[0], None, tmp_path / "link.jsonl.gz")
    assert gzip.decompress((tmp_path / "real").read_bytes()) == exported(odd_crawl[0], "jsonl")


@pytest.mark.skipif(os.name != "posix", reason="needs /dev/stdout")
def test_standard_output_by_name_adds_to_the_file_that_the_shell_appends_to(odd_crawl, tmp_path):
    (corpus := tmp_path / "corpus.jsonl").write_bytes(b"earlier\n")
    with corpus.open("ab") as appending:
        command = command_line("export", odd_crawl[0], "--format", "jsonl", "--output", "/dev/stdout")
        subprocess.run(command, stdout=appending, check=True)
    assert corpus.read_bytes() == b"earlier\n" + exported(odd_crawl[0], "jsonl")


@pytest.mark.parametrize("name", ["record.sqlite", "record.sqlite-wal", "graph/current.json", "../link"])
def test_no_part_of_a_crawl_is_overwritten(odd_crawl, tmp_path, name):
    folder = copy_of(odd_crawl[0], tmp_path)
    (tmp_path / "link").symlink_to(folder / "record.sqlite")
    with pytest.raises(ExportError, match="is part of a crawl"):
        export(folder, "csv", folder / name)
    assert lines(folder) == lines(odd_crawl[0])


def test_suggestions_are_not_overwritten_and_an_export_that_names_them_is(example_crawl, tmp_path):
    folder, suggested, output = copy_of(example_crawl, tmp_path), tmp_path / "more.owl", tmp_path / "pages.owl"
    kgcrawl("suggest", folder, "--out", suggested)
    with pytest.raises(ExportError, match="may hold your work"):
        export(folder, None, suggested)
    export(folder, None, output)
    output.write_bytes(output.read_bytes() + b"<!-- urn:kgcrawl:suggestions:more -->")
    export(folder, None, output)
    assert output.read_bytes().endswith(b"</rdf:RDF>\n")


def test_a_failed_export_leaves_the_old_file(example_crawl, tmp_path):
    (output := tmp_path / "graph.nq").write_text("old")
    done = subprocess.run(
        command_line("export", example_crawl, "--output", output),
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
    )
    assert done.stderr.startswith(f"error: cannot write {output}")
    assert (len(done.stderr.splitlines()), list(tmp_path.iterdir()), output.read_text()) == (1, [output], "old")


def test_sigterm_leaves_no_part_of_a_file(example_crawl, tmp_path):
    with subprocess.Popen(command_line("export", example_crawl, "-o", tmp_path / "graph.jsonld.gz")) as writer:
        while not any(tmp_path.iterdir()):
            assert writer.poll() is None
        writer.terminate()
    assert (writer.returncode, list(tmp_path.iterdir())) == (128 + signal.SIGTERM, [])


def test_a_wrong_output_is_named(odd_crawl, tmp_path):
    assert "does not tell the format" in refusal("export", odd_crawl[0], "--output", tmp_path / "pages.xlsx")
    for output, message in ((tmp_path, "is a folder"), (tmp_path / "absent" / "a.csv", "cannot write")):
        with pytest.raises(ExportError, match=message):
            export(odd_crawl[0], "csv", output)


@pytest.mark.parametrize(
    "arguments", [("export", "--format", "jsonl"), ("export", "--format", "turtle"), ("query", "SELECT * {?s ?p ?o}")]
)
def test_a_closed_pipe_is_quiet(example_crawl, arguments):
    command = command_line(arguments[0], example_crawl, *arguments[1:])
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as writer:
        writer.stdout.close()
        assert writer.stderr.read() == b""
