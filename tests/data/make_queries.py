"""Writes expected/queries*.csv: made-up probabilities of three models, and modAL's scores."""

from typing import Any

import numpy as np
import pandas as pd
from modAL import disagreement, uncertainty
from modAL.models import ActiveLearner, Committee
from series import HERE
from sklearn.base import BaseEstimator

CLASSES = np.arange(4)
ROWS = 60


class Recital(BaseEstimator):  # type: ignore[misc]
    """A classifier that gives the probabilities it was made with."""

    def __init__(self, table: Any) -> None:
        self.table = table
        self.classes_ = CLASSES

    def predict_proba(self, _: Any) -> Any:
        return self.table

    def predict(self, _: Any) -> Any:
        return CLASSES[self.table.argmax(axis=1)]


def main() -> None:
    rng = np.random.default_rng(1)
    members = [rng.multinomial(100, rng.dirichlet([0.5] * 4, ROWS)) / 100 for _ in range(3)]
    members[0][0] = members[1][0] = members[2][0] = 1, 0, 0, 0
    members[0][1] = 0.25
    consensus = np.mean(members, axis=0)
    committee = Committee([ActiveLearner(Recital(table)) for table in members])
    pool = np.zeros((ROWS, 1))
    scores = {
        "uncertainty": uncertainty.classifier_uncertainty(committee, pool),
        "margin": uncertainty.classifier_margin(committee, pool),
        "entropy": uncertainty.classifier_entropy(committee, pool),
        "vote-entropy": disagreement.vote_entropy(committee, pool),
        "consensus-entropy": disagreement.consensus_entropy(committee, pool),
        "max-disagreement": disagreement.KL_max_disagreement(committee, pool),
    }
    tables = [
        pd.DataFrame(table, columns=CLASSES).add_prefix(f"p{number or ''}_")
        for number, table in enumerate([consensus, *members])
    ]
    expected = HERE / "expected"
    pd.concat(tables, axis=1).to_csv(expected / "queries_input.csv", index_label="time")
    pd.DataFrame(scores).to_csv(expected / "queries.csv", index_label="time")


main()
