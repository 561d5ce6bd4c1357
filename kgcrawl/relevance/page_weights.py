"""The page model's general weights, which `python -m benchmarks.verdicts --fit` fits anew."""

from kgcrawl.relevance.wording import BAR, BREADCRUMBS, COMPANY, TERMS, TITLE_AND_LEAD

# For each feature: the score component that it belongs to, and its weight by the terms alone and then in each round of
# self-training.
WEIGHTS: dict[str, tuple[str, tuple[float, float, float]]] = {
    "strength": (TERMS, (2.46, 0.7, 0.7)),
    "length": (TERMS, (-0.55, -0.36, -0.32)),
    "strength if long": (TERMS, (0.0, 0.18, 0.13)),
    "title": (TITLE_AND_LEAD, (0.6, 0.77, 0.73)),
    "lead": (TITLE_AND_LEAD, (1.4, 0.0, 0.17)),
    "breadcrumbs": (BREADCRUMBS, (0.3, 1.1, 1.0)),
    "company": (COMPANY, (0.0, 2.08, 1.65)),
    "likeness": (COMPANY, (0.0, 1.35, 1.11)),
    "everyday terms": (BAR, (-2.85, -0.54, 0.57)),
    "best pages": (BAR, (-2.59, 0.94, 0.07)),
    "few examples": (BAR, (0.0, -2.25, -1.47)),
    "narrowness": (BAR, (0.0, -3.14, -0.8)),
    "background": (BAR, (0.0, -0.98, -0.61)),
    "constant": (BAR, (1.75, 1.48, 1.97)),
}
