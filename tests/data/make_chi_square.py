"""Writes expected/chi_square*.csv: made-up columns, and scikit-learn's scores for them."""

import numpy as np
import pandas as pd
from series import HERE
from sklearn.feature_selection import chi2
from sklearn.preprocessing import MinMaxScaler


def main() -> None:
    rng = np.random.default_rng(1)
    classes = rng.choice(3, 80, p=[0.6, 0.3, 0.1])
    values = rng.normal(size=(80, 12)) + classes[:, None] * rng.random(12)
    values = (values * 10.0 ** rng.integers(-2, 6, 12) + rng.choice([0, -50, 1e4], 12)).round(4)
    values[rng.random(80) < 0.2, 3] = np.nan
    values[[0, 9], 5] = np.inf, -np.inf
    table = pd.DataFrame(values).add_prefix("c")

    finite = table.where(np.isfinite(table))
    scores, _ = chi2(MinMaxScaler().fit_transform(finite.fillna(finite.mean())), classes)
    expected = HERE / "expected"
    table.assign(label=classes).to_csv(expected / "chi_square_input.csv", index=False)
    ranking = pd.DataFrame({"feature": table.columns, "score": scores})
    ranking.to_csv(expected / "chi_square.csv", index=False)


main()
