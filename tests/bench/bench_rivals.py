"""tsfeat beside tsfresh-rs and functime, on the features that each shares with it. One thread."""

import ast
import importlib
import os
import warnings
from typing import Any

from feature_timing import Workload, features_of
from harness import Targets, best_seconds

os.environ |= {"POLARS_MAX_THREADS": "1", "RAYON_NUM_THREADS": "1"}
PEER_SERIES = 3000

# functime's method for each calculator that it defines as tsfresh does, where the name differs.
RENAMED = {
    "abs_energy": "absolute_energy",
    "longest_strike_above_mean": "longest_streak_above_mean",
    "longest_strike_below_mean": "longest_streak_below_mean",
    "number_crossing_m": "number_crossings",
    "percentage_of_reoccurring_datapoints_to_all_datapoints": "percent_reoccurring_points",
    "percentage_of_reoccurring_values_to_all_values": "percent_reoccurring_values",
    "ratio_value_number_to_time_series_length": "ratio_n_unique_to_length",
    "sum_of_reoccurring_data_points": "sum_reoccurring_points",
    "sum_of_reoccurring_values": "sum_reoccurring_values",
    "variance_larger_than_standard_deviation": "var_gt_std",
}
# It has these names too, but for other things.
UNLIKE = {"change_quantiles", "lempel_ziv_complexity", "linear_trend", "range_count"}


def functime_expressions(polars: Any) -> dict[str, Any]:
    importlib.import_module("functime.feature_extractors")
    expressions = {}
    for feature in features_of("efficient"):
        name, *parameters = feature.split("__")
        method = getattr(polars.col("x").ts, RENAMED.get(name, name), None)
        if method and name not in UNLIKE:
            texts = [parameter.rsplit("_", 1)[1] for parameter in reversed(parameters)]
            arguments = [ast.literal_eval(text) for text in texts]
            expressions[feature] = method(*arguments)
    return expressions


def main() -> None:
    warnings.simplefilter("ignore")
    polars, rust = importlib.import_module("polars"), importlib.import_module("tsfresh_rs")
    work = Workload(100_000)
    table = work.table(PEER_SERIES)
    frame = polars.DataFrame({name: table[name].to_numpy() for name in table})
    expressions = functime_expressions(polars)
    settings = rust.feature_extraction.EfficientFCParameters()
    options = {"column_id": "id", "n_jobs": 1, "disable_progressbar": True}
    rivals = {
        "tsfresh-rs": (
            features_of("efficient"),
            lambda: rust.extract_features(table, settings, **options),
        ),
        "functime": (list(expressions), lambda: frame.group_by("id").agg(**expressions)),
    }
    targets = Targets()
    for name, (features, run) in rivals.items():
        theirs = best_seconds(run, 3) / table["id"].nunique()
        ours = work.selection_seconds(features)
        print(f"{len(features)} features: {name} {theirs * 1e6:.0f} us, tsfeat {ours * 1e6:.1f} us")
        targets.at_least(f"against {name}", theirs / ours, 5)
    targets.exit()


main()
