"""What a strategy has learned, as plain arrays. It only saves time: the visits can always teach it again."""

import io

import zstandard
from numpy.lib.format import read_array, write_array

from kgcrawl.arrays import Array
from kgcrawl.paths import code_digest
from kgcrawl.store.record import Record

_WRITTEN_BY = "written by"


def save_checkpoint(record: Record, arrays: dict[str, Array]) -> None:
    drop_checkpoint(record)
    record.db.execute("INSERT INTO learned VALUES (?, ?)", (_WRITTEN_BY, code_digest("relevance")))
    compressor = zstandard.ZstdCompressor(-3)
    for name, array in arrays.items():
        saved = io.BytesIO()
        with compressor.stream_writer(saved, closefd=False) as stream:  # so that no array is in memory twice
            write_array(stream, array, allow_pickle=False)
        record.db.execute("INSERT INTO learned VALUES (?, ?)", (name, saved.getbuffer()))


def load_checkpoint(record: Record) -> dict[str, Array]:
    """Empty if there is none, or if other code wrote it."""
    query = "SELECT name, array FROM learned WHERE name != ? AND (SELECT array FROM learned WHERE name = ?) = ?"
    rows = record.db.execute(query, (_WRITTEN_BY, _WRITTEN_BY, code_digest("relevance")))
    return {
        name: read_array(zstandard.ZstdDecompressor().stream_reader(blob), allow_pickle=False) for name, blob in rows
    }


def drop_checkpoint(record: Record) -> None:
    record.db.execute("DELETE FROM learned")
