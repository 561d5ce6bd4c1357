"""How large and how deeply nested an ontology may be.

Both are checked before parsing. Some parsers recurse, and deep nesting would take the whole process down.
"""

import re
from typing import TYPE_CHECKING

from kgcrawl.errors import OntologyError

if TYPE_CHECKING:
    from lxml import etree

MAX_BYTES = 256 * 2**20  # of one file, unpacked
MAX_CONCEPTS = 100_000
MAX_TRIPLES = 2_000_000  # of one file
MAX_NESTING = 100
_CURE = "Extract the part that is your topic, for example with Protégé or `robot extract`."

_SHORTEST_DECLARATION = 10  # characters
_DECLARATION = re.compile(
    r"""\[Term\]\nid:.* | <(?:owl:Class|skos:Concept)\ rdf:(?:about|ID)="[^"]*
      | Declaration\(Class\([^)]* | <Declaration>\s*<Class\ [^>]* | \nClass:\ .*""",
    re.VERBOSE,
)
_SKIPPED = r""" "(?:[^"\\]++|\\.)*+"? | <[^<>\s]*+> | \#[^\n]*+ | \\. """
_SKIPPED_IN_TURTLE = r""" "{3}(?:[^"\\]++|\\.|"(?!""))*+(?:"{3})? | '{3}(?:[^'\\]++|\\.|'(?!''))*+(?:'{3})?
                        | '(?:[^'\\\n]++|\\.)*+'? | """
_BRACKETS = r"(?P<open>[(\[{]|<<)|(?P<close>[)\]}]|>>)"
# Manchester Syntax nests without brackets too: `eats some eats some Plant`.
_MANCHESTER = (
    r"|(?P<deeper>\b(?:some|only|not|min|max|exactly|inverse)\b(?!\s*\()|Annotations:(?=\s*Annotations:))"
    r"|(?P<next>,|\b(?:and|or)\b|\b(?!Annotations)[A-Z]\w++:\s)"
)


def too_large(what: str, limit: int, unit: str) -> OntologyError:
    return OntologyError(f"{what} has more than {limit:,} {unit}, which is kgcrawl's limit. {_CURE}")


def out_of_memory(source: str) -> OntologyError:
    return OntologyError(f"There is not enough memory for the ontology {source}. {_CURE}")


def check_declarations(text: str) -> None:
    """Refuse what plainly declares too many classes, where the parser would first hold all of it in memory."""
    if len(text) > MAX_CONCEPTS * _SHORTEST_DECLARATION and len(set(_DECLARATION.findall(text))) > MAX_CONCEPTS:
        raise too_large("it", MAX_CONCEPTS, "classes")


def check_brackets(text: str, turtle: bool = False, manchester: bool = False) -> None:
    bare = re.sub(_SKIPPED_IN_TURTLE * turtle + _SKIPPED, " ", text, flags=re.VERBOSE | re.DOTALL)
    depth, outer = 0, [-1]
    for token in re.finditer(_BRACKETS + _MANCHESTER * manchester, bare):
        if token.lastgroup == "open":
            outer.append(depth)
        if token.lastgroup == "close":
            depth = outer.pop() if len(outer) > 1 else 0
        else:
            depth = (outer[-1] if token.lastgroup == "next" else depth) + 1
        if depth > MAX_NESTING:
            raise _too_deep()


def check_elements(root: "etree._Element") -> None:
    if root.xpath("boolean(" + "/*" * (MAX_NESTING + 1) + ")"):
        raise _too_deep()


def _too_deep() -> OntologyError:
    return OntologyError(f"it nests more than {MAX_NESTING} levels deep. Give names to the inner expressions.")
