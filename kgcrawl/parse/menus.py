"""Drop a page's menus in one walk. trafilatura would too, but only after weighing each of their parts many times."""

from lxml.html import HtmlElement
from trafilatura.utils import LINK_FARM_RATIO
from trafilatura.xml import delete_element

_BOXES = frozenset(("div", "dl", "ol", "ul"))
_FEWEST_LINKS = 5
_LONG_LINK = 100  # characters; links this long are the entries of a catalogue
_MOST_PLAIN = 60  # characters outside links, so that no short article is lost with the menus around it


def drop_menus(page: HtmlElement) -> None:
    menus: list[HtmlElement] = []
    _weigh(page, menus)
    for menu in menus:
        delete_element(menu)


def _weigh(element: HtmlElement, menus: list[HtmlElement]) -> tuple[int, int, int]:
    """Its characters outside links and inside them, and its links. The outermost menus in it are noted."""
    plain, linked, links, noted = len((element.text or "").strip()), 0, 0, len(menus)
    for child in element:
        tag = child.tag
        if tag == "a":
            linked += len((child.text_content() if len(child) else child.text or "").strip())
            links += 1
        elif tag == "p":  # a link with a paragraph to itself is an entry in a listing
            plain += len(child.text_content().strip())
        elif len(child):
            inner_plain, inner_linked, inner_links = _weigh(child, menus)
            plain, linked, links = plain + inner_plain, linked + inner_linked, links + inner_links
        elif text := child.text:
            plain += len(text.strip())
        if tail := child.tail:
            plain += len(tail.strip())
    if links >= _FEWEST_LINKS and element.tag in _BOXES and _is_menu(plain, linked, links):
        menus[noted:] = [element]
    return plain, linked, links


def _is_menu(plain: int, linked: int, links: int) -> bool:
    return plain <= _MOST_PLAIN and LINK_FARM_RATIO * (plain + linked) < linked < _LONG_LINK * links
