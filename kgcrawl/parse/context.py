"""The text around a link."""

_LATIN_REACH = 60
_CHINESE_REACH = 20


def context(text: str, start: int, end: int) -> str:
    """What stands on each side of text[start:end], within its line. The time does not depend on the line's length."""
    before = text[max(0, start - _LATIN_REACH) : start].rpartition("\n")[2]
    after = text[end : end + _LATIN_REACH].partition("\n")[0]
    if not before and not after:
        return ""
    before, after = _within_reach(before[::-1])[::-1].strip(), _within_reach(after).strip()
    return f"{before} | {after}" if before and after else before or after


def _within_reach(side: str) -> str:
    """A Chinese character takes three bytes, and says about as much as three letters. No word is left in half."""
    if not side.isascii():
        side = side.encode("utf-8", "replace")[:_LATIN_REACH].decode("utf-8", "ignore")
        if len(side) <= _CHINESE_REACH + 10:
            return side
    return side.rpartition(" ")[0] if len(side) > _LATIN_REACH - 5 and " " in side else side
