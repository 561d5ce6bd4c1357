"""What to train, and how to evaluate it. Importing this loads no numerical library."""

from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

from kgcrawl.errors import ClassifierError

DEFAULT_LAYERS = (256, 160, 102)
MOST_LAYERS = 32
MOST_UNITS = 1500
MOST_UPPER_WEIGHTS = 15_000_000  # with the widest first layer, the model still fits its file


class ModelKind(StrEnum):
    LINEAR = "linear"
    DBN = "dbn"


@dataclass(frozen=True, slots=True)
class Recipe:
    """Which model to train, and with what settings."""

    model: str = ModelKind.LINEAR
    layers: tuple[int, ...] = DEFAULT_LAYERS  # the units of each hidden layer of `dbn`
    seed: int = 0  # the same pages and seed give the same model

    def __post_init__(self) -> None:
        if self.model not in list(ModelKind):
            raise ClassifierError(f"there is no model '{self.model}'; choose {' or '.join(ModelKind)}")
        if self.seed < 0:
            raise ClassifierError(f"the seed is {self.seed}; give a whole number from 0 up")
        if not 1 <= len(self.layers) <= MOST_LAYERS or not all(1 <= units <= MOST_UNITS for units in self.layers):
            raise ClassifierError(
                f"a network has 1 to {MOST_LAYERS} layers of 1 to {MOST_UNITS} units; change --layers"
            )
        if sum(lower * upper for lower, upper in pairwise(self.layers)) > MOST_UPPER_WEIGHTS:
            fault = f"the layers have more than {MOST_UPPER_WEIGHTS:,} weights between them"
            raise ClassifierError(f"{fault}; give fewer or smaller ones")


@dataclass(frozen=True, slots=True)
class Splits:
    """How to evaluate. The defaults are the publication's."""

    count: int = 10
    train_share: float = 0.3

    def __post_init__(self) -> None:
        if self.count < 1:
            raise ClassifierError(f"cannot evaluate on {self.count} splits; give 1 or more")
        if not 0 < self.train_share < 1:
            raise ClassifierError(f"the training share is {self.train_share:g}; give one between 0 and 1, such as 0.3")
