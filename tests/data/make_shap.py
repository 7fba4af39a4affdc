"""Writes expected/shap*: made-up features, LightGBM's models of them, and shap's values.

The values are those of each row's likeliest class, summed by metric.
"""

import lightgbm
import numpy as np
import pandas as pd
import shap
from series import HERE

METRICS = ["free", "faults", "user", "idle"]
FEATURES = ["mean", "maximum", "median"]
ROWS = 40


def main() -> None:
    rng = np.random.default_rng(2)
    names = [f"{metric}__{feature}" for metric in METRICS for feature in FEATURES]
    classes = rng.choice(3, 600)
    values = rng.normal(size=(600, len(names))) + classes[:, None] * rng.normal(0, 0.4, len(names))
    values = np.where(rng.random(values.shape) < 0.05, np.nan, values.round(2))
    expected = HERE / "expected"
    pd.DataFrame(values[:ROWS], columns=names).to_csv(expected / "shap_rows.csv", index=False)

    for kind, labels in ("multiclass", classes), ("binary", classes > 0):
        model = lightgbm.LGBMClassifier(
            n_estimators=3, num_leaves=24, min_child_samples=5, learning_rate=0.5, verbose=-1
        )
        model.fit(values, labels, feature_name=names)
        text = model.booster_.model_to_string().partition("\nfeature_importances:")[0]
        (expected / f"shap_{kind}.txt").write_text(text)
        effects = shap.TreeExplainer(model.booster_).shap_values(values[:ROWS])
        if kind == "binary":
            effects = np.stack([-effects, effects], axis=2)
        predicted = model.predict_proba(values[:ROWS]).argmax(axis=1)
        by_metric = effects[np.arange(ROWS), :, predicted].reshape(ROWS, len(METRICS), -1).sum(2)
        table = pd.DataFrame(by_metric, columns=METRICS)
        table.to_csv(expected / f"shap_{kind}.csv", index=False, float_format="%.15g")


main()
