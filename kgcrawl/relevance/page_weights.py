"""The page model's general weights, which `python -m benchmarks.verdicts --fit` fits anew."""

from kgcrawl.relevance.wording import BAR, BREADCRUMBS, COMPANY, TERMS, TITLE_AND_LEAD

# For each feature: the score component that it belongs to, and its weight by the terms alone and then in each round of
# self-training.
WEIGHTS: dict[str, tuple[str, tuple[float, float, float]]] = {
    "strength": (TERMS, (2.42, 0.7, 0.7)),
    "length": (TERMS, (-0.43, -0.29, -0.22)),
    "strength if long": (TERMS, (0.0, 0.22, 0.2)),
    "title": (TITLE_AND_LEAD, (0.6, 0.77, 0.89)),
    "lead": (TITLE_AND_LEAD, (1.37, 0.0, 0.23)),
    "breadcrumbs": (BREADCRUMBS, (1.5, 1.5, 1.5)),
    "company": (COMPANY, (0.0, 1.92, 1.48)),
    "likeness": (COMPANY, (0.0, 1.41, 1.24)),
    "everyday terms": (BAR, (-2.74, -0.68, 0.74)),
    "best pages": (BAR, (-2.62, 0.65, -0.04)),
    "few examples": (BAR, (0.0, -1.61, -1.4)),
    "narrowness": (BAR, (0.0, -3.12, -0.99)),
    "background": (BAR, (0.0, -0.91, -0.62)),
    "constant": (BAR, (1.67, 1.4, 1.54)),
}
