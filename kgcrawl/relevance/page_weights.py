"""The page model's general weights, as `python -m benchmarks.verdicts --fit` prints them."""

from kgcrawl.relevance.wording import BAR, COMPANY, TERMS, TITLE_AND_LEAD

# For each feature: the score component that it belongs to, and its weight by the terms alone and then in each round of
# self-training.
WEIGHTS: dict[str, tuple[str, tuple[float, float, float]]] = {
    "strength": (TERMS, (1.77, 0.7, 0.7)),
    "occurrences": (TERMS, (0.66, 0.0, 0.0)),
    "length": (TERMS, (-1.01, -0.38, -0.28)),
    "clearness": (TERMS, (0.0, 0.0, 0.0)),
    "title": (TITLE_AND_LEAD, (0.6, 0.6, 0.6)),
    "lead": (TITLE_AND_LEAD, (1.15, 0.0, 0.11)),
    "company": (COMPANY, (0.0, 2.51, 2.02)),
    "likeness": (COMPANY, (0.0, 0.84, 0.97)),
    "everyday terms": (BAR, (-5.93, -1.18, 0.21)),
    "best pages": (BAR, (-2.31, 0.97, 0.21)),
    "narrowness": (BAR, (0.0, -3.05, -0.91)),
    "background": (BAR, (0.0, -0.83, -0.68)),
    "constant": (BAR, (0.29, 1.92, 2.25)),
}
