"""Writes expected/lightgbm*: made-up rows, LightGBM's models of them, and its probabilities."""

from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from series import HERE

SETTINGS = {
    "n_estimators": 4,
    "num_leaves": 5,
    "min_child_samples": 3,
    "min_data_in_bin": 1,
    "verbose": -1,
}
KINDS: dict[str, dict[str, Any]] = {
    "multiclass": {},
    "binary": {"sigmoid": 0.7},
    "averaged": {"boosting_type": "rf", "subsample": 0.7, "subsample_freq": 1},
}


def main() -> None:
    rng = np.random.default_rng(1)
    classes = rng.choice(3, 120, p=[0.5, 0.3, 0.2])
    values = (rng.normal(size=(120, 3)) + classes[:, None] * [1, -1, 0.7]).round(2)
    values[rng.random(120) < 0.1 + 0.3 * (classes == 1), 0] = np.nan
    labels = np.array([2, 9, 10])[classes]
    # NaN also where training had none.
    probes = np.where(
        rng.random((120, 3)) < 0.2, rng.choice([np.nan, np.inf, -np.inf, 0], (120, 3)), values
    )
    names = ["free::mem", "page faults", "c"]
    expected = HERE / "expected"
    for name, rows in ("rows", values), ("probes", probes[:50]):
        table = pd.DataFrame(rows, columns=names).assign(label=labels[: len(rows)])
        table.to_csv(expected / f"lightgbm_{name}.csv", index=False)

    for kind, settings in KINDS.items():
        model = lightgbm.LGBMClassifier(**(SETTINGS | settings))
        model.fit(
            values,
            labels if kind == "multiclass" else classes > 0,
            feature_name=["freemem", "page faults", "c"] if kind == "multiclass" else "auto",
        )
        text = model.booster_.model_to_string().partition("\nfeature_importances:")[0]
        (expected / f"lightgbm_{kind}.txt").write_text(text)
        np.savetxt(
            expected / f"lightgbm_{kind}.csv", model.predict_proba(probes[:50]), "%.15g", ","
        )


main()
