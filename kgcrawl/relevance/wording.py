"""The sentences in which page scorers account for a relevance. The site translates each of `TEMPLATES`."""

TERMS = "the topic's terms"
TITLE_AND_LEAD = "terms in the title and the first lines"
BREADCRUMBS = "a name in the breadcrumbs or the address"
COMPANY = "words shared with pages on topic"
BAR = "the bar for this topic and crawl"
MARKS = "your marks on other pages"

BY_TERMS = "The relevance is the chance that the page is about the topic, by its terms alone."
BY_TERMS_AND_PAGES = (
    "The relevance is the chance that the page is about the topic, by its terms and by the words that it shares with"
    " the crawl's other pages."
)
LEARNED_WORDS = "Words learned from the crawl, with the share of their pages that are on topic"
CLASSIFIED = (
    "The classifier says {label}, with probability {probability}. The relevance is the probability of the classes on"
    " topic: {classes}."
)
SPEAKS_FOR = "What speaks for {label}"
MARKED_RELEVANT = "You marked it relevant. Without the mark its relevance would be {relevance}."
MARKED_IRRELEVANT = "You marked it irrelevant. Without the mark its relevance would be {relevance}."
JUNK = "Such a page is never relevant, whatever its words."
PROVISIONAL = "The stored relevance is provisional, and may differ from this until a run comes to its end."
OUTDATED = "An earlier version of kgcrawl gave the stored relevance; `kgcrawl rescore` would make it {relevance}."

TEMPLATES = tuple(text for name, text in dict(globals()).items() if name.isupper())
