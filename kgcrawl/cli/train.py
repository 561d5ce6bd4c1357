"""`kgcrawl train`."""

import json
import os
import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kgcrawl.classifier.recipe import DEFAULT_LAYERS, ModelKind, Recipe, Splits
from kgcrawl.cli.options import AsJson
from kgcrawl.cli.output import plain, show, show_table, tell
from kgcrawl.errors import ClassifierError

if TYPE_CHECKING:
    from kgcrawl.classifier.evaluation import Evaluation
    from kgcrawl.classifier.folder import Skipped
    from kgcrawl.classifier.labelled import Labelled, Progress

_SKIPS_SHOWN = 10
_LAYERS_HELP = f"Units of each hidden layer of dbn. Default: {','.join(map(str, DEFAULT_LAYERS))}."


def train(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="One subfolder of HTML or text files for each class.")
    ],
    model: Annotated[
        ModelKind, typer.Option(help="linear is more accurate; dbn is the published deep belief network with an SVM.")
    ] = ModelKind.LINEAR,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: FOLDER's name with .model; none with --evaluate.")
    ] = None,
    evaluate: Annotated[
        int | None, typer.Option(metavar="SPLITS", help="Measure the model on this many random splits.")
    ] = None,
    train_share: Annotated[
        float | None, typer.Option(metavar="X", help="The share of the pages that a split trains on. Default: 0.3.")
    ] = None,
    layers: Annotated[str | None, typer.Option(metavar="N,N,...", help=_LAYERS_HELP)] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The same pages and seed give the same result.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Learn a topic from labelled pages, for `kgcrawl run --classifier`.

    \b
    Examples:
      kgcrawl train pages --out pages.model
      kgcrawl train pages --model dbn --evaluate 10 --train-share 0.3
    """
    recipe, splits = Recipe(model, _layers(layers, model), seed), _splits(evaluate, train_share)
    if out is None and splits is None:
        out = Path(f"{folder.resolve().name}.model")
    if out is not None:
        _require_writable(out)
    with _progress() as progress:
        pages = _read(folder, progress)
        from kgcrawl.classifier import evaluation, training

        result = evaluation.evaluate(pages, recipe, splits, progress) if splits else None
        if out is not None:
            training.train(pages, recipe, progress).save(out)
    counts = dict(zip(pages.classes, pages.counts.tolist(), strict=True))
    if as_json:
        classes = {name: {"pages": count} for name, count in counts.items()}
        summary = asdict(result) if result else {"model": model, "classes": classes}
        print(json.dumps(summary | {"file": out and str(out)}, indent=2))
    elif result:
        _show_evaluation(result)
    else:
        show_table(("class", "pages"), counts.items())
    if out is not None:
        command = f"kgcrawl run ONTOLOGY URL --classifier {shlex.quote(str(out))} --on-topic CLASS"
        tell(f"Wrote {out}. Crawl with it: {command}")


def _layers(text: str | None, model: ModelKind) -> tuple[int, ...]:
    if text is None:
        return DEFAULT_LAYERS
    if model is not ModelKind.DBN:
        raise ClassifierError("only the deep belief network has layers; add --model dbn, or leave out --layers")
    sizes = re.split(r"[,，\s]+", text.strip(", "))
    if not all(re.fullmatch(r"\d{1,9}", size) for size in sizes):
        raise ClassifierError(f"--layers '{text}' is no list of sizes; write one such as 500,250,102")
    return tuple(map(int, sizes))


def _splits(count: int | None, share: float | None) -> Splits | None:
    if count is None and share is not None:
        raise ClassifierError("--train-share is for measuring a model; add --evaluate 10, or leave it out")
    if count is None:
        return None
    return Splits(count) if share is None else Splits(count, share)


def _require_writable(out: Path) -> None:
    """Before the work is done, and not after."""
    if out.exists() and not out.is_file():
        raise ClassifierError(f"{out} is not a file; give --out a file's name, such as pages.model")
    if not out.parent.is_dir() or not os.access(out.parent, os.W_OK):
        raise ClassifierError(f"cannot write {out}: its folder is missing or read-only; give --out another place")


def _read(folder: Path, progress: "Progress") -> "Labelled":
    from kgcrawl.classifier.folder import read_folder

    skips: list[Skipped] = []
    pages = read_folder(folder, progress, skips.append)
    for skip in skips[:_SKIPS_SHOWN]:
        tell(f"warning: left out {skip.path}: {skip.cause}")
    if len(skips) > _SKIPS_SHOWN:
        tell(f"warning: left out {len(skips) - _SKIPS_SHOWN} more files that are no readable pages")
    return pages


@contextmanager
def _progress() -> Iterator["Progress"]:
    """A bar on a terminal; in a log, a line as each stage ends."""
    if not sys.stderr.isatty():
        yield lambda stage, done, total: tell(f"{stage}: done") if done == total else None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=None)
        # Only a total that is never reached keeps the clock running from stage to stage.
        yield lambda stage, done, total: bar.update(
            task, description=plain(stage), completed=min(done, total - 1), total=total
        )


def _show_evaluation(result: "Evaluation") -> None:
    show_table(
        ("class", "pages", "accuracy", "precision", "F1", "ms a page"),
        [
            (
                name,
                row.pages,
                f"{row.accuracy:.1%}",
                f"{row.precision:.1%}",
                f"{row.f1:.3f}",
                f"{1000 * row.seconds_per_page:.2f}",
            )
            for name, row in result.classes.items()
        ],
    )
    show()
    show(f"Accuracy {result.accuracy:.1%} (standard deviation {result.accuracy_deviation:.1%})")
    show(f"Macro-F1 {result.macro_f1:.3f}")
    show(f"Calibration error {result.calibration_error:.3f}")
    show(
        f"{result.model}, mean of {result.splits} split{'s' * (result.splits > 1)}: {result.training_pages} pages to "
        f"train on, in {result.training_seconds:.1f} s of CPU time, and {result.test_pages} to test on"
    )
