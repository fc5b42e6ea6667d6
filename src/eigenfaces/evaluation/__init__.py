"""Protocols and metrics: how well each method does on labelled pictures."""

from eigenfaces.evaluation.identification import evaluate
from eigenfaces.evaluation.pairs import evaluate_pairs
from eigenfaces.evaluation.results import Evaluation, Result

__all__ = ["Evaluation", "Result", "evaluate", "evaluate_pairs"]
