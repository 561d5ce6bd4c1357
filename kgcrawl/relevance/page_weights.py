"""The page model's general weights, as `python -m benchmarks.verdicts --fit` prints them."""

from kgcrawl.relevance.wording import BAR, COMPANY, TERMS, TITLE_AND_LEAD

# For each feature: the score component that it belongs to, and its weight by the terms alone and then in each round of
# self-training.
WEIGHTS: dict[str, tuple[str, tuple[float, float, float]]] = {
    "strength": (TERMS, (2.35, 0.7, 0.7)),
    "length": (TERMS, (-0.58, -0.38, -0.35)),
    "strength if long": (TERMS, (0.0, 0.22, 0.16)),
    "title": (TITLE_AND_LEAD, (0.6, 0.75, 0.73)),
    "lead": (TITLE_AND_LEAD, (1.33, 0.0, 0.14)),
    "company": (COMPANY, (0.0, 2.03, 1.6)),
    "likeness": (COMPANY, (0.0, 1.21, 1.07)),
    "everyday terms": (BAR, (-2.95, -0.4, 0.48)),
    "best pages": (BAR, (-2.67, 0.9, 0.0)),
    "few examples": (BAR, (0.0, -2.28, -1.47)),
    "narrowness": (BAR, (0.0, -3.0, -0.83)),
    "background": (BAR, (0.0, -0.94, -0.59)),
    "constant": (BAR, (1.93, 1.46, 2.03)),
}
