"""Writes expected/tsfresh*.json.gz: tsfresh's comprehensive set, and some other parameters."""

import sys
import warnings
from typing import Any

import numpy as np
from series import HERE, Series, made_up, recorded, save

sys.path.append(str(HERE.parent / "bench"))
from tsfresh_peer import SETTINGS, jostled, lost_in_rounding, tsfresh_values

AGGREGATES = ["std", "median", "max", "min", "sum"]
OTHER_PARAMETERS: dict[str, Any] = {
    "agg_autocorrelation": [{"f_agg": f, "maxlag": lag} for f in AGGREGATES for lag in (3, 99)],
    "agg_linear_trend": [
        {"attr": attr, "chunk_len": 7, "f_agg": f}
        for attr in ("pvalue", "intercept_stderr")
        for f in ("std", "sum")
    ],
    "approximate_entropy": [{"m": m, "r": 0.25} for m in (1, 4)],
    "ar_coefficient": [{"coeff": coeff, "k": 3} for coeff in range(5)],
    "augmented_dickey_fuller": [
        {"attr": attr, "autolag": rule}
        for attr in ("teststat", "usedlag")
        for rule in ("BIC", "t-stat", None)
    ],
    "autocorrelation": [{"lag": lag} for lag in (30, 60, 70)],
    "binned_entropy": [{"max_bins": bins} for bins in (1, 7, 500)],
    "c3": [{"lag": 12}],
    "change_quantiles": [
        {"ql": low, "qh": 0.75, "isabs": isabs, "f_agg": f}
        for low in (0.1, 0.9)
        for isabs in (False, True)
        for f in AGGREGATES
    ],
    "cwt_coefficients": [
        {"widths": (1.5, 3), "coeff": c, "w": w} for c in (9, 59) for w in (1.5, 3)
    ],
    "energy_ratio_by_chunks": [{"num_segments": 7, "segment_focus": i} for i in (0, 6)],
    "fft_coefficient": [{"attr": "abs", "coeff": 140}],
    "friedrich_coefficients": [{"coeff": c, "m": 2, "r": 8} for c in range(4)],
    "index_mass_quantile": [{"q": q} for q in (0, 0.55, 2)],
    "lempel_ziv_complexity": [{"bins": bins} for bins in (1, 7, 1000)],
    "max_langevin_fixed_point": [{"m": m, "r": 10} for m in (1, 2, 5)],
    "mean_n_absolute_max": [{"number_of_maxima": n} for n in (1, 40)],
    "number_cwt_peaks": [{"n": n} for n in (3, 9)],
    "number_peaks": [{"n": n} for n in (2, 7)],
    "partial_autocorrelation": [{"lag": lag} for lag in (15, 40)],
    "permutation_entropy": [{"tau": 3, "dimension": d} for d in (2, 10)],
    "quantile": [{"q": q} for q in (0, 0.55, 1)],
    "range_count": [{"min": -0.5, "max": np.inf}],
    "spkt_welch_density": [{"coeff": coeff} for coeff in (0, 1, 30)],
}


def steady_values(samples: Any, settings: dict[str, Any]) -> dict[str, float]:
    """Those that are not rounding noise. Scaling moves counts at a level, but they are exact."""
    found = tsfresh_values(samples, settings)
    values = {f: v for f, v in found.items() if not lost_in_rounding(samples, f, found)}
    for calculator in set(settings) - {"value_count", "range_count", "number_crossing_m"}:
        for moved in jostled(samples, {calculator: settings[calculator]}, 8):
            for feature in moved.keys() & values.keys():
                if not np.isclose(moved[feature], values[feature], 1e-7, 0, equal_nan=True):
                    del values[feature]
    return values


def write(name: str, settings: dict[str, Any], series: list[Series]) -> None:
    found = [steady_values(samples, settings) for _, samples in series]
    features = sorted({feature for values in found for feature in values})
    cases = []
    for (title, samples), values in zip(series, found, strict=True):
        short = [float(f"{values[f]:.9g}") if f in values else None for f in features]
        cases.append({"name": title, "samples": samples.tolist(), "values": short})
    save(name, features, cases)


def main() -> None:
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(1)
    series: list[Series] = []
    for length, count in {1: 0, 2: 0, 3: 0, 7: 2, 22: 2, 60: 24, 61: 2, 256: 2}.items():
        series += [*recorded(length, count, rng), *made_up(length, rng)]
    long = [("noise", rng.normal(size=1000).round(3))]
    long += [("walk", rng.integers(-99, 100, 5000).cumsum() + 1e4)]
    write("tsfresh.json.gz", SETTINGS, [*series, long[0]])
    quick = {
        name: p for name, p in SETTINGS.items() if name[-10:] not in ("le_entropy", "te_entropy")
    }
    write("tsfresh_long.json.gz", quick, long[1:])
    varied = [(f"noise {n}", rng.normal(size=n).round(3)) for n in (9, 60, 60, 301)]
    write("tsfresh_parameters.json.gz", OTHER_PARAMETERS, varied)


main()
