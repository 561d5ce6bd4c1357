"""The tables of a record. Blobs of numbers are little-endian; texts and bodies are compressed with Zstandard."""

FORMAT_VERSION = 3
APPLICATION_ID = 0x6B676372  # "kgcr"

_TABLES = """
CREATE TABLE crawl (id TEXT NOT NULL);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    command TEXT NOT NULL,          -- run, refresh or rescore
    version TEXT NOT NULL,
    settings TEXT NOT NULL,
    scoring TEXT NOT NULL,
    started REAL NOT NULL,
    ended REAL,
    outcome TEXT                    -- why it stopped
);

CREATE TABLE rests (host TEXT PRIMARY KEY, until REAL NOT NULL) WITHOUT ROWID;  -- when it may be asked again

-- Facts.

CREATE TABLE words (id INTEGER PRIMARY KEY, word TEXT NOT NULL);  -- ids count from 0

CREATE TABLE urls (
    id INTEGER PRIMARY KEY,         -- counts from 0
    url TEXT NOT NULL,
    key TEXT,                       -- NULL when it is the URL itself
    depth INTEGER NOT NULL,         -- 0 for a seed
    parent INTEGER,                 -- the URL that leads here on the shortest known way from a seed
    max_scope INTEGER NOT NULL,     -- the most private kind of address at which it may be fetched
    reason TEXT,                    -- why it is not fetched or not kept; NULL for an ordinary page
    redirect INTEGER                -- the URL that it redirects to
);

CREATE TABLE visits (               -- each URL that was answered or given up, in order
    id INTEGER PRIMARY KEY,         -- counts from 1
    url INTEGER NOT NULL,
    run INTEGER NOT NULL,
    at REAL NOT NULL,
    status INTEGER,
    reason TEXT,
    detail TEXT NOT NULL,
    priority REAL NOT NULL,         -- the URL's score when it was chosen
    components TEXT NOT NULL,       -- JSON: what each kind of evidence added to that score
    chosen INTEGER                  -- the URL that was chosen, if it redirected to this one
);
CREATE INDEX visits_by_url ON visits (url);

CREATE TABLE analyses (
    visit INTEGER PRIMARY KEY,
    targets BLOB NOT NULL,          -- uint32, the URL of each link
    anchors TEXT NOT NULL,          -- JSON, the anchor of each link
    sizes BLOB NOT NULL,            -- uint32, the number of words in each field
    word_ids BLOB NOT NULL,         -- uint32, every field in turn
    blocks BLOB NOT NULL DEFAULT x''  -- uint32, for each line of the text: its hash, its number of words, its end
);

CREATE TABLE pages (
    id INTEGER PRIMARY KEY,         -- its visit
    url INTEGER NOT NULL,
    title TEXT NOT NULL,
    language TEXT NOT NULL,
    description TEXT NOT NULL,
    published TEXT NOT NULL,
    media_type TEXT NOT NULL,
    size INTEGER NOT NULL,
    fingerprint BLOB NOT NULL,
    sketch BLOB NOT NULL,
    duplicate_of INTEGER,           -- the URL of the first page with this content
    current INTEGER NOT NULL,       -- 0 once a refresh has found a newer version
    modified TEXT NOT NULL DEFAULT '',
    canonical TEXT,                 -- the URL that it names as its preferred copy
    rendered INTEGER NOT NULL DEFAULT 0  -- 1 if its response is what a browser made of it
);
CREATE INDEX pages_by_url ON pages (url);

CREATE INDEX pages_by_original ON pages (duplicate_of) WHERE duplicate_of NOT NULL;
CREATE TABLE texts (
    page INTEGER PRIMARY KEY,
    text BLOB NOT NULL,
    markdown BLOB,                  -- NULL when it is the text itself
    passages TEXT NOT NULL DEFAULT '[]'  -- JSON: [start, end, [heading, ...]], by offsets in the text
);
CREATE TABLE responses (page INTEGER PRIMARY KEY, headers TEXT NOT NULL, body BLOB NOT NULL);

CREATE TABLE revisits (
    id INTEGER PRIMARY KEY,
    url INTEGER NOT NULL,
    run INTEGER NOT NULL,
    at REAL NOT NULL,
    outcome TEXT NOT NULL           -- unchanged, changed, gone, moved, recovered or failed
);

CREATE TABLE marks (                -- the user's own verdicts; the last for a URL holds
    id INTEGER PRIMARY KEY,
    url INTEGER NOT NULL,
    relevant INTEGER,               -- NULL clears the mark
    at REAL NOT NULL
);
CREATE INDEX marks_by_url ON marks (url);
CREATE TABLE once_kept (url INTEGER PRIMARY KEY);  -- its page was kept at some time

-- Judgements. A running crawl adds provisional ones; all are replaced when the scoring's number changes.

CREATE TABLE scoring (
    number INTEGER NOT NULL,
    settings TEXT NOT NULL,
    topic TEXT NOT NULL,            -- JSON: the ontology as it was read, and its alignment
    classifier BLOB,                -- the model file, if one judges the pages
    judged INTEGER NOT NULL         -- the last visit that was judged with hindsight
);

CREATE TABLE judgements (
    page INTEGER PRIMARY KEY,
    relevance REAL NOT NULL,
    relevant INTEGER NOT NULL,
    pagerank REAL,
    link_scores BLOB NOT NULL,      -- float32, for each link
    label TEXT,                     -- a classifier's class
    probability REAL,
    boilerplate BLOB NOT NULL DEFAULT x''  -- uint32, the start and end of each part of the text that the site repeats
);
CREATE TABLE mentions (
    page INTEGER PRIMARY KEY,
    about TEXT NOT NULL,            -- JSON: the IRIs of the concepts that it dwells on, best first
    concepts TEXT NOT NULL,         -- JSON: [IRI, score, [[term, count], ...]] for each concept named, best first
    places TEXT NOT NULL            -- JSON: [index in concepts, start, end], and then any individual's IRI
);
CREATE TABLE pending_mentions (page INTEGER PRIMARY KEY);  -- its text or the topic is newer than its mentions

CREATE TABLE learned (name TEXT PRIMARY KEY, array BLOB NOT NULL);  -- a checkpoint, as .npy; it can be made again

-- What has been rewritten for each URL, in order, so that what derives from the record need not be made anew.
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    url INTEGER NOT NULL,
    what TEXT NOT NULL,             -- url, page, score, verdict, pagerank, links or mentions
    at REAL NOT NULL DEFAULT ((julianday('now') - julianday('1970-01-01')) * 86400),
    UNIQUE (url, what)
);
"""

_URL_OF_PAGE = "(SELECT url FROM pages WHERE id = new.page)"


def _change_log(
    what: str, table: str, *columns: str, urls: tuple[str, ...] = (_URL_OF_PAGE,), event: str = "UPDATE"
) -> str:
    """A trigger that logs the URLs when a row changes: in one of the columns, if any are named."""
    condition = " OR ".join(f"new.{column} IS NOT old.{column}" for column in columns) or "true"
    statements = "".join(
        f"DELETE FROM changes WHERE url = {url} AND what = '{what}';"
        f"INSERT INTO changes (url, what) SELECT {url}, '{what}' WHERE {url} NOT NULL;"
        for url in urls
    )
    name = f"{table}_{event.lower()}_{what}"
    return f"CREATE TRIGGER {name} AFTER {event} ON {table} WHEN {condition} BEGIN {statements} END;\n"


TRIGGERS = (
    _change_log("url", "urls", urls=("new.id",)),
    _change_log("links", "urls", "parent", "redirect", urls=("old.parent", "new.parent")),
    _change_log("page", "pages", urls=("new.url",)),
    _change_log("verdict", "pages", "duplicate_of", urls=("new.url",)),
    _change_log("verdict", "judgements", "relevant"),
    _change_log("score", "judgements", "relevance", "label", "probability"),
    _change_log("pagerank", "judgements", "pagerank"),
    _change_log("links", "judgements", "link_scores"),
    _change_log("mentions", "mentions"),
    _change_log("mentions", "mentions", event="INSERT"),
    """
CREATE TRIGGER boilerplate_changed AFTER UPDATE OF boilerplate ON judgements WHEN new.boilerplate != old.boilerplate
BEGIN
    INSERT INTO pending_mentions VALUES (new.page) ON CONFLICT DO NOTHING;
END;""",
)
SCHEMA = _TABLES + "".join(TRIGGERS)
