import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kgcrawl.relevance.link_evidence import LINKS, Sum
from kgcrawl.relevance.link_weights import WEIGHTS
from kgcrawl.relevance.url_groups import GROUPS, UrlGroups
from tests.relevance.bench import Bench
from tests.relevance.prose import BIRD_WORDS, filler
from tests.support.site import page


def on_topic(seed, links=None):
    return page("Notes", BIRD_WORDS * 2 + filler(seed), links)


def off_topic(seed, links=None):
    return page("Notes", filler(seed), links)


def test_an_anchor_or_an_address_on_topic_comes_first(birds):
    bench = Bench(birds)
    bench.observe("/", off_topic(0, {"/a": "Falcons", "/heron": "Kettles", "/c": "Teapots"}))
    by_anchor, by_address, neither = bench.priorities("/a", "/heron", "/c")
    assert min(by_anchor, by_address) > neither


def test_each_relevant_parent_raises_a_waiting_url(birds):
    bench = Bench(birds, learning=False)
    bench.observe("/off", off_topic(0, {"/x": "More", "/y": "More"}))
    priorities = bench.priorities("/x")
    for n in range(2):
        bench.observe(f"/on{n}", on_topic(n, {"/x": "More"}))
        priorities += bench.priorities("/x")
    assert bench.priorities("/y")[0] == priorities[0] < priorities[1] < priorities[2]


def test_it_learns_which_folder_holds_the_topic(birds):
    bench = Bench(birds)
    bench.observe("/", off_topic(0, {f"/{folder}/{n}": "More" for n in range(9) for folder in "pq"}))
    for n in range(5):
        bench.observe(f"/p/{n}", off_topic(n))
        bench.observe(f"/q/{n}", on_topic(n))
    barren, fruitful = bench.priorities("/p/8", "/q/8")
    assert fruitful > 3 * barren


def test_hubs_get_credit_for_what_they_lead_to(birds):
    bench = Bench(birds)
    bench.observe("/", off_topic(0, {f"/{folder}/{n}": "More" for n in range(9) for folder in "pq"}))
    for n in range(4):
        for folder, children in (("p", off_topic), ("q", on_topic)):
            bench.observe(f"/{folder}/{n}", off_topic(n, {f"/item/{folder}{n}{k}": "More" for k in range(3)}))
            for k in range(3):
                bench.observe(f"/item/{folder}{n}{k}", children(n + k))
    dead_end, hub = bench.priorities("/p/8", "/q/8")
    assert hub > 1.5 * dead_end


def test_the_components_of_a_choice_add_up_to_its_chance(birds):
    bench = Bench(birds)
    bench.observe("/", on_topic(0, {"/a": "Falcons"}))
    priority, components = bench.strategy.links.choose(bench.number("/a"))
    log_odds = [value for name, value in components.items() if name.startswith("log-odds")]
    assert len(log_odds) == len({weight.evidence for weight in WEIGHTS.values()})
    assert math.isclose(
        1 / (1 + math.exp(-sum(log_odds))), components["chance that it is relevant, from those"], rel_tol=1e-3
    )
    assert math.isclose(priority, bench.priorities("/a")[0], rel_tol=1e-3)


def listing(seed, links, words=""):
    items = "".join(f'<li><a href="{to}">{anchor}</a></li>' for to, anchor in links.items())
    return f"<title>Notes</title><p>{words}{filler(seed)}</p><ul>{items}</ul>"


def test_a_word_that_begins_like_a_name_counts_in_an_address(birds):
    bench = Bench(birds)
    bench.observe("/", off_topic(0, {"/falconry": "More", "/carpentry": "More"}))
    alike, unlike = bench.priorities("/falconry", "/carpentry")
    assert alike > 1.3 * unlike


def test_a_chapter_in_a_table_of_contents_is_finished_first(birds):
    bench = Bench(birds)
    bench.observe("/", listing(0, {f"/{n}": "Section" for n in range(40)}))
    for n in (10, 11, 12):
        bench.observe(f"/{n}", on_topic(n))
    for n in (30, 31, 32):
        bench.observe(f"/{n}", off_topic(n))
    in_the_chapter, elsewhere, in_another = bench.priorities("/13", "/21", "/33")
    assert in_the_chapter > elsewhere > in_another


def contents(chapters):
    """Each chapter is a link, with a list of its sections under it."""
    items = (
        f'<li><a href="/{name}">{title}</a><ul>'
        + "".join(f'<li><a href="/{name}{n}">Part {n}</a></li>' for n in range(30))
        + "</ul></li>"
        for name, title in chapters.items()
    )
    return f"<title>Notes</title><p>{filler(0)}</p><ul>{''.join(items)}</ul>"


def test_the_title_of_a_chapter_counts_for_the_last_of_its_sections(birds):
    bench = Bench(birds)
    bench.observe("/", contents({"a": "Kettles", "b": "Falcons", "c": "Teapots"}))
    under_it, elsewhere = bench.priorities("/b28", "/a28")
    assert under_it > 1.2 * elsewhere


def test_relevant_sections_raise_the_rest_of_their_chapter_and_its_head(birds):
    bench = Bench(birds)
    bench.observe("/", contents({"a": "Kettles", "b": "Saucers", "c": "Teapots"}))
    for n in (10, 11, 12):
        bench.observe(f"/b{n}", on_topic(n))
    section, other_section, head, other_head = bench.priorities("/b25", "/c25", "/b", "/c")
    assert section > other_section and head > other_head


def test_a_table_of_contents_comes_before_other_links_of_a_front_page(birds):
    bench = Bench(birds)
    bench.observe("/", listing(0, {"/a": "Copyright", "/b": "Table of contents", "/c": "Downloads"}))
    first, contents, last = bench.priorities("/a", "/b", "/c")
    assert contents > 1.5 * max(first, last)


def part_against_new_folder(birds, folders, pages_each, sidebar):
    """After some relevant pages: the priority of one more page in their last folder, against that of a new folder."""
    bench = Bench(birds)
    bench.observe("/", listing(0, {f"/f{folder}/0": "More" for folder in range(12)}))
    for folder in range(folders):
        for n in range(pages_each):
            bench.observe(f"/f{folder}/{n}", listing(n, sidebar | {f"/f{folder}/{n + 1}": "More"}, BIRD_WORDS * 2))
    part, new = bench.priorities(f"/f{folders - 1}/{pages_each}", "/f11/0")
    return part / new


def test_a_site_shows_whether_a_folder_is_a_section_or_one_item(birds):
    sidebar = {f"/menu{n}": "Menu" for n in range(20)}
    among_items = part_against_new_folder(birds, folders=8, pages_each=1, sidebar={})
    assert among_items < 0.5
    assert part_against_new_folder(birds, folders=1, pages_each=8, sidebar={}) > 1
    assert part_against_new_folder(birds, folders=8, pages_each=1, sidebar=sidebar) > 1.5 * among_items


def test_a_revised_verdict_reaches_the_links_and_the_folder_of_its_page(birds):
    bench = Bench(birds)
    bench.observe("/", off_topic(0, {f"/{folder}/{n}": "More" for folder in "pq" for n in range(3)}))
    for folder in "pq":
        bench.observe(f"/{folder}/0", off_topic(1, {f"/from-{folder}/x": "More"}))
    waiting = "/from-p/x", "/from-q/x", "/p/2", "/q/2"
    before = bench.priorities(*waiting)
    bench.strategy.links.revise(bench.numbers("/q/0"), np.array([1.0]))
    after = bench.priorities(*waiting)
    assert after[1] / after[0] > 1.3 * before[1] / before[0]
    assert after[3] / after[2] > 1.3 * before[3] / before[2]


def test_another_edition_of_a_fetched_page_waits_for_new_pages(birds):
    bench = Bench(birds)
    paths = "/de/falcon.html", "/3.9/falcon.html", "/de/heron.html"
    bench.observe("/en/falcon.html", on_topic(0, dict.fromkeys(paths, "More")))
    translation, version, new = bench.priorities(*paths)
    assert max(translation, version) < new / 2


def test_the_links_of_a_sidebar_are_counted_on_each_page_but_read_only_on_the_first_few(birds):
    bench = Bench(birds)
    for n in range(20):
        bench.observe(f"/{n}", listing(n, {"/menu": "Menu"}))
    evidence, menu = bench.strategy.links.evidence, bench.number("/menu")
    assert (evidence.counts[menu, LINKS], evidence.sums[menu, Sum.READ]) == (20, 8)


@given(st.lists(st.text("ab1/.:?&=-_%", max_size=20), max_size=5))
def test_any_url_has_groups_and_they_depend_on_it_alone(endings):
    urls = [f"http://example.org:81/{ending}" for ending in endings]
    forwards, backwards = UrlGroups(), UrlGroups()
    forwards.extend(urls)
    backwards.extend(urls[::-1])
    assert forwards.groups[: len(urls)].tolist() == backwards.groups[: len(urls)][::-1].tolist()
    assert (forwards.groups < GROUPS).all()


def test_well_known_tools_start_behind_pages_until_their_pattern_gives_one(birds):
    bench = Bench(birds, strategy="bfs")
    tools = "/w?title=A&action=edit", "/w?title=A&oldid=5", "/wiki/Special:Random"
    bench.observe("/", off_topic(0, dict.fromkeys(["/w?title=A", "/w?title=B&oldid=6", *tools], "More")))
    article, *before = bench.priorities("/w?title=A", *tools)
    assert max(before) < article / 10
    bench.observe("/w?title=B&oldid=6", off_topic(1))
    assert bench.priorities(*tools[:2]) == [before[0], article]
