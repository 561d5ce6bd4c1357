"""Clear a page of its furniture before trafilatura searches it.

trafilatura tests each element against its rules several times over, which is most of what a portal's page costs. A site
uses the same class names on every page, so here those very rules are asked once about each name.
"""

import re
from enum import IntEnum
from functools import lru_cache

from lxml import etree
from lxml.html import HtmlElement
from trafilatura.xml import delete_element
from trafilatura.xpaths import BODY_XPATH, DISCARD_IMAGE_ELEMENTS, OVERALL_DISCARD_XPATH, TEASER_DISCARD_XPATH


class _Role(IntEnum):
    NONE = 0
    DOUBTFUL = 1  # left to trafilatura
    FURNITURE = 2
    CONTENT = 3


_RULES = (
    (_Role.CONTENT, BODY_XPATH),
    (_Role.FURNITURE, OVERALL_DISCARD_XPATH),
    (_Role.DOUBTFUL, TEASER_DISCARD_XPATH + DISCARD_IMAGE_ELEMENTS),
)
_READ_BY_RULES = frozenset(
    name for _, rules in _RULES for rule in rules for name in re.findall(r"@([\w-]+)", rule.path)
)
_CONTAINERS = ("article", "div", "item", "list", "main", "p", "section", "span")
_NUMBER = re.compile(r"\d+")
_LONGEST_VALUE = 500
_LEAST_KEPT = 1 / 7  # of the text; trafilatura too distrusts its rules when they leave less


def clear_furniture(tree: HtmlElement) -> None:
    """The tree is one that trafilatura has cleaned and converted."""
    roles: dict[_Role, list[HtmlElement]] = {role: [] for role in _Role}
    for element in tree.iter(_CONTAINERS):
        if attributes := element.items():
            telling = [(name, value[:_LONGEST_VALUE]) for name, value in attributes if name in _READ_BY_RULES]
            roles[_role(element.tag, *telling)].append(element)
    for element in roles[_Role.NONE]:
        element.attrib.clear()
    if roles[_Role.FURNITURE]:
        _delete(tree, roles[_Role.FURNITURE], sparing=[*roles[_Role.CONTENT], *tree.iter("article", "main")])


def _delete(tree: HtmlElement, furniture: list[HtmlElement], sparing: list[HtmlElement]) -> None:
    spared = {*sparing, *[ancestor for element in sparing for ancestor in element.iterancestors()]}
    doomed = set(furniture) - spared
    outermost = [element for element in furniture if element in doomed and doomed.isdisjoint(element.iterancestors())]
    if sum(len(element.text_content()) for element in outermost) < (1 - _LEAST_KEPT) * len(tree.text_content()):
        for element in outermost:
            delete_element(element)


@lru_cache(maxsize=1 << 13)
def _role(tag: str, *attributes: tuple[str, str]) -> _Role:
    found = (_role_by_rules(tag, name, _NUMBER.sub("0", value)) for name, value in attributes)
    return max(found, default=_Role.NONE)


@lru_cache(maxsize=1 << 14)
def _role_by_rules(tag: str, name: str, value: str) -> _Role:
    body = etree.Element("body")
    etree.SubElement(body, tag, {name: value})
    return next((role for role, rules in _RULES if any(rule(body) for rule in rules)), _Role.NONE)
