"""What each column of a sheet holds, by its name and by the columns beside it."""

import re
from enum import Enum, auto
from itertools import pairwise

from kgcrawl.authoring.outline import tidy


class Role(Enum):
    """What a column holds."""

    TERM = auto()
    TRANSLATION = auto()  # the term, if no other column is
    PARENT = auto()
    LEVEL = auto()
    SUBCLASS = auto()  # a level below the term's column; the term, if no other column is
    CHILDREN = auto()  # of the term; the term, if no other column is
    SYNONYMS = auto()
    DESCRIPTION = auto()
    ID = auto()


# A column's name, in lower case, without punctuation, and in the singular.
_HEADINGS = {
    Role.TERM: (
        r"(preferred |pref ?)?(term|concept|class|name|label|word|keyword|topic|subject|item)",
        r"(term|concept|class|topic) (name|label)",
        r"术语|概念|名称|词|词语|关键词|主题|类",
    ),
    Role.SUBCLASS: (r"(sub ?)+(class|classe|topic|concept|term|subject)( (name|label))?", r"子+(类|主题|概念)"),
    Role.CHILDREN: (r"(child|narrower)( (term|concept|class|name|label|topic))?|children", r"下位词|下位概念|下级"),
    Role.TRANSLATION: (
        r"((name|label|term) )?(english|chinese|en|zh|zh cn|translation)( (name|label|term))?",
        r"[中英]文名?称?",
    ),
    Role.PARENT: (
        r"(parent|broader|super ?class|sub ?class of|is a|under)( (term|concept|class|name|label|topic|id))?",
        r"父类|父概念|父级|上位词|上级|上位概念",
    ),
    Role.LEVEL: (
        r"(level|lvl|tier|l|class|topic|category) ?\d\d?|(sub ?)*(category|categorie|group)",
        r"level (one|two|three|four|five)|(first|second|third|fourth|fifth|\d(st|nd|rd|th)) level",
        r"[一二三四五]级(分类|类目|概念)?|类别|分类|大类|小类",
    ),
    Role.SYNONYMS: (
        r"(synonym|aliase?|abbreviation|acronym|variant|(alt|alternative|other) ?(label|name|term))( ?\d)?",
        r"aka|also known as|also called|同义词|别名|近义词|简称",
    ),
    Role.DESCRIPTION: (r"definition|description|comment|note|scope note|定义|描述|说明|备注",),
    Role.ID: (r"id|code|identifier|编号",),
}
_ORDINALS = ("one|first|一", "two|second|二", "three|third|三", "four|fourth|四", "five|fifth|五")


def role_of(heading: str) -> Role | None:
    words = " ".join(re.sub(r"\(s\)|[\W_]", " ", tidy(heading).lower()).split())
    forms = (words, words.removesuffix("s"))
    return next(
        (role for role, names in _HEADINGS.items() if any(re.fullmatch("|".join(names), f) for f in forms)), None
    )


def arranged(headings: list[str], rows: list[list[str]]) -> dict[int, Role]:
    """The known columns with their roles. They keep their order, except that numbered levels go by their numbers."""
    roles = {column: role for column, heading in enumerate(headings) if (role := role_of(heading))}

    def having(role: Role) -> list[int]:
        return [column for column in roles if roles[column] is role]

    terms, subclasses = having(Role.TERM), having(Role.SUBCLASS)
    if subclasses and (terms or len(subclasses) > 1):
        stem = re.sub(r"(?i)sub\W?|子", "", headings[subclasses[0]]).casefold()
        top = sorted(terms, key=lambda column: headings[column].casefold() != stem)[:1]
        levels = [*top, *subclasses]
        roles = dict.fromkeys([*having(Role.LEVEL), *levels], Role.LEVEL) | {
            column: role for column, role in roles.items() if column not in levels
        }
    elif not terms:
        roles |= dict.fromkeys([*subclasses, *having(Role.CHILDREN)][:1], Role.TERM)
    for left, right in pairwise(having(Role.TERM)):
        if _groups(rows, left, right):
            roles[left] = Role.LEVEL
    numbers = {column: _level_number(headings[column]) for column in having(Role.LEVEL)}
    moves = dict(zip(numbers, sorted(numbers, key=numbers.__getitem__), strict=True)) if all(numbers.values()) else {}
    return {moves.get(column, column): role for column, role in roles.items()}


def _groups(rows: list[list[str]], left: int, right: int) -> bool:
    """Whether most terms on the right share the cell on their left, as under `Topic, Keyword`. Synonyms do not."""
    pairs = {(row[left], row[right]) for row in rows if row[left] and row[right]}
    return 3 * len({group for group, _ in pairs}) <= 2 * len(pairs) > 0


def _level_number(heading: str) -> int:
    if digits := re.search(r"\d+", heading):
        return int(digits[0])
    return next((number for number, words in enumerate(_ORDINALS, 1) if re.search(words, heading.lower())), 0)
