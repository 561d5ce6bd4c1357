"""Word similarity and disambiguation against people's judgements, and the dictionary's speed.

python -m benchmarks.hownet [--hownet PATH] [--json]
"""

import argparse
import gzip
import json
import time
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory

from scipy.stats import spearmanr

from kgcrawl.hownet.compiling import compile_source
from kgcrawl.hownet.dictionary import HowNet, open_hownet
from kgcrawl.hownet.disambiguation import Disambiguator
from kgcrawl.hownet.similarity import Similarity
from kgcrawl.hownet.sources import opened_source
from kgcrawl.hownet.tags import with_pos

DATA = Path(__file__).resolve().parents[2] / "shared" / "hownet"
RATINGS = ("wordsim-240.txt", "wordsim-297.txt", "wordsim-353.txt", "liu-li-2002.tsv")


def measure(hownet: HowNet) -> dict:
    """`similarity`: set -> pairs, covered, spearman. `disambiguation`: part -> sentences, and accuracy by method."""
    with gzip.open(DATA / "eval" / "sememe-wsd.jsonl.gz", "rt", encoding="utf-8") as lines:
        cases = [json.loads(line) for line in lines]
    halves = {
        "development": accuracies(hownet, [case for case in cases if is_development(case)]),
        "held out": accuracies(hownet, [case for case in cases if not is_development(case)]),
    }
    whole = {
        method: sum(half[method] * half["sentences"] for half in halves.values()) / len(cases)
        for method in halves["held out"]
    }
    return {
        "similarity": {Path(name).stem: agreement(hownet, DATA / "eval" / name) for name in RATINGS},
        "disambiguation": {"all": whole | {"sentences": len(cases)}} | halves,
    }


def agreement(hownet: HowNet, ratings: Path) -> dict:
    """Spearman's correlation over the pairs whose words HowNet has."""
    rows = [line.split("\t") for line in ratings.read_text(encoding="utf-8").splitlines()]
    pairs = [(row[0], row[1], float(row[2])) for row in rows if len(row) > 2 and row[0] != "word1"]
    covered = [(a, b, rating) for a, b, rating in pairs if hownet.senses(a) and hownet.senses(b)]
    similarity = Similarity(hownet)
    ours, theirs = zip(*((similarity.words(a, b), rating) for a, b, rating in covered), strict=True)
    return {"pairs": len(pairs), "covered": len(covered), "spearman": float(spearmanr(ours, theirs).statistic)}


def is_development(case: dict) -> bool:
    """Halved by word, so that nothing seen of a word in one half can help in the other."""
    return zlib.crc32(case["target_word"].encode()) % 2 == 0


def accuracies(hownet: HowNet, cases: list[dict]) -> dict:
    """A sentence whose right sense is missing from the dictionary counts as wrong."""
    chooser = Disambiguator(hownet)
    methods = {
        "random with the tag": lambda word, pos, _: with_pos(hownet.senses(word), pos),
        "published": lambda *question: [chooser.published(*question)],
        "prior alone": lambda word, pos, _: [chooser.choose(word, pos, [])],
        "choose without the tag": lambda word, _, context: [chooser.choose(word, None, context)],
        "choose": lambda *question: [chooser.choose(*question)],
    }
    return {"sentences": len(cases)} | {
        name: sum(share_right(method(*question(case)), case) for case in cases) / len(cases)
        for name, method in methods.items()
    }


def question(case: dict) -> tuple[str, str, list[str]]:
    word = case["target_word"]
    return word, case["target_word_pos"], [word if other == "<target>" else other for other in case["context"]]


def share_right(senses: list, case: dict) -> float:
    """The test set names a sense by the Chinese halves of its sememes."""
    answers = [{sememe.partition("|")[2] for sememe in sense.sememes} for sense in senses if sense]
    return answers.count(set(case["sense"])) / max(1, len(answers))


def speed(path: Path) -> dict:
    """Microseconds of CPU for one call, starting with nothing remembered."""
    hownet = open_hownet(path)
    words = hownet.words[::20]
    ambiguous = [word for word in words if len(hownet.senses(word)) > 1]
    sentences = [[word, *words[start : start + 30]] for start, word in enumerate(ambiguous)]
    topic = [sense for word in words[::20] for sense in hownet.senses(word)][:500]
    chooser, nearest = Disambiguator(hownet), Similarity(hownet).to_nearest(topic)
    return {
        "compile": compile_microseconds(path),
        "open": microseconds(open_hownet, [path] * 10),
        "a word that is missing": microseconds(hownet.senses, [f"{word}qx" for word in words]),
        "a word that is there": microseconds(open_hownet(path).senses, words),
        "choose, among 30 words": microseconds(lambda words: chooser.choose(words[0], None, words), sentences),
        "nearest of 500 senses": microseconds(nearest, [hownet.senses(word)[0] for word in words]),
    }


def compile_microseconds(path: Path) -> float:
    with TemporaryDirectory() as folder, opened_source(path) as source:
        return microseconds(lambda target: compile_source(source, target), [Path(folder) / "tables"])


def microseconds(call, arguments: list) -> float:
    started = time.process_time()
    for argument in arguments:
        call(argument)
    return (time.process_time() - started) / len(arguments) * 1e6


def report(results: dict) -> None:
    for name, row in results["similarity"].items():
        print(f"{name:14} Spearman {row['spearman']:.3f} on {row['covered']} of {row['pairs']} pairs")
    for part, row in results["disambiguation"].items():
        figures = ", ".join(f"{method} {value:.1%}" for method, value in row.items() if method != "sentences")
        print(f"{part:14} {row['sentences']} sentences: {figures}")
    for name, value in results["speed"].items():
        print(f"{name:24} {value:12,.1f} µs")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hownet", type=Path, default=DATA / "resources.zip")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if not (DATA / "eval").is_dir():
        parser.error("needs the test sets in ../shared/hownet/eval")
    results = measure(open_hownet(options.hownet)) | {"speed": speed(options.hownet)}
    if options.json:
        print(json.dumps(results, indent=2))
    else:
        report(results)


if __name__ == "__main__":
    main()
