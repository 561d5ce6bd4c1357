import os
import shutil
import signal
import subprocess
import sys

import pytest

from kgcrawl import Crawl, Scoring
from kgcrawl.errors import HowNetError
from tests.authoring.things import HEADER, OFFICE, relevant, scores
from tests.support import command

DEVICE_MOUSE = ':Mouse kg:sense "device" .'
VOLCANOES = ":Stapler kg:exclude true . :Volcano a owl:Class ."
# The process signals itself once the new scores are written, and before they are committed.
SIGNALLED = """
import os, sys
from kgcrawl.cli import main
def watch(frame, event, _):
    if event == "return" and frame.f_code.co_name == "set_judged":
        os.kill(os.getpid(), {})
sys.setprofile(watch)
main()
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory, crawl):
    (path := tmp_path_factory.mktemp("office") / "office.ttl").write_text(HEADER + OFFICE + DEVICE_MOUSE)
    return crawl(path)


@pytest.fixture
def done(original, tmp_path):
    return Crawl(shutil.copytree(original.folder, tmp_path / "crawl"))


def names(pages):
    return {page.url.rpartition("/")[2] for page in pages} - {""}


def in_graph(done):
    return {str(row["page"]) for row in done.query("SELECT ?page { ?page a kg:RelevantPage }")}


def test_an_edit_is_applied_with_no_request_and_reported(office, done, site, lexicon):
    assert site.url("/stapler") in in_graph(done)
    requests = len(site.requests)
    text = command.kgcrawl("rescore", done.folder, office(DEVICE_MOUSE + VOLCANOES), "--hownet", lexicon).stdout
    gained, lost = text.split("Gained")[1].split("Lost")
    assert site.url("/volcano") in gained and site.url("/stapler") in lost and "/pencil" not in text
    assert relevant(done) == {"volcano", "pencil", "trackball"}
    assert in_graph(done) == {page.url for page in done.pages() if page.relevant}
    assert len(site.requests) == requests


@pytest.mark.parametrize(
    ("more", "options"),
    [
        (VOLCANOES, {}),
        ("", {"strategy": "vsm"}),
        ("", {"page_threshold": 1}),
    ],
)
def test_it_gives_what_a_run_with_those_criteria_gives(office, crawl, done, lexicon, more, options):
    before = scores(done)
    result = done.rescore(edited := office(DEVICE_MOUSE + more), Scoring(link_threshold=0, **options), hownet=lexicon)
    assert before != scores(done) == scores(crawl(edited, **options))
    assert len(result.changes) == 1


def test_newly_installed_hownet_is_applied(office, crawl, original, lexicon, tmp_path):
    done = crawl(office(DEVICE_MOUSE), hownet=None)
    assert relevant(done) == {"stapler", "pencil"}
    own = {"KGCRAWL_HOWNET": "", "HOME": str(tmp_path)}
    command.kgcrawl("hownet", "install", lexicon, env=own)
    assert "HowNet from none to installed copy" in command.kgcrawl("rescore", done.folder, env=own).stderr
    assert relevant(done) == {"stapler", "pencil", "trackball"}
    assert scores(done) == scores(original)


def test_hownet_is_not_dropped_unasked(office, crawl, lexicon, tmp_path):
    done = crawl(office(DEVICE_MOUSE), hownet=shutil.copytree(lexicon, tmp_path / "moved"))
    shutil.rmtree(tmp_path / "moved")
    before = scores(done)
    assert (done.rescore().changes, scores(done)) == ([], before)
    with pytest.raises(HowNetError, match="--hownet"):
        done.rescore(office(body=OFFICE + VOLCANOES))
    assert names(done.rescore(hownet="none").lost) == {"trackball"}


def test_options_that_are_not_given_stay(done):
    before = scores(done)
    assert " 0 gained" in command.kgcrawl("rescore", done.folder, "--page-threshold", 1).stdout
    command.kgcrawl("rescore", done.folder, "--link-threshold", 0.3)
    assert (done.scoring.page_threshold, done.scoring.link_threshold) == (1, 0.3) and scores(done) != before
    command.kgcrawl("rescore", done.folder, "--reset", "--link-threshold", 0)
    assert scores(done) == before


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_rescore_that_is_cut_off_leaves_the_old_scores_whole(office, done, lexicon, name):
    before = scores(done), done.topic.digest, in_graph(done)
    arguments = ["rescore", done.folder, office(DEVICE_MOUSE + VOLCANOES), "--hownet", lexicon]
    script = SIGNALLED.format(int(getattr(signal, name)))
    ended = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)
    assert ended.returncode in (130, -getattr(signal, name)) and "Traceback" not in ended.stderr
    assert (scores(done), done.topic.digest, in_graph(done)) == before
    done.rescore(arguments[2], hownet=lexicon)
    assert "volcano" in relevant(done)
