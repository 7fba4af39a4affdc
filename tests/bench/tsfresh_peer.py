"""tsfresh's values for one series."""

from typing import Any

import numpy as np
import pandas as pd
from tsfresh.feature_extraction import ComprehensiveFCParameters
from tsfresh.feature_extraction.extraction import _do_extraction_on_chunk

SETTINGS = dict(ComprehensiveFCParameters())
del SETTINGS["linear_trend_timewise"]  # tsfresh skips it unless the index holds dates


def tsfresh_values(samples: Any, settings: dict[str, Any] = SETTINGS) -> dict[str, float]:
    """By feature name. Where tsfresh raises an error, as on some short series, there is none."""
    values: dict[str, float] = {}
    for name, parameters in settings.items():
        try:
            chunk = (0, "", pd.Series(samples))
            results = _do_extraction_on_chunk(chunk, {name: parameters}, None, False)
        except (ValueError, IndexError):
            continue
        values |= {feature[2:]: float(value) for _, feature, value in results}
    return values


def agree(ours: Any, theirs: Any) -> Any:
    """Relative 1e-6, NaN for NaN."""
    return np.isclose(ours, theirs, rtol=1e-6, atol=0, equal_nan=True)


def jostled(samples: Any, settings: dict[str, Any], trials: int) -> list[dict[str, float]]:
    """The values when all samples are scaled by a few units in the last place.

    That keeps every tie and moves no true value, so whatever moves is rounding noise.
    """
    scales = 1 + np.arange(1, trials + 1) * 3 * np.finfo(float).eps
    return [tsfresh_values(samples * scale, settings) for scale in scales]


def lost_in_rounding(samples: Any, feature: str, values: dict[str, float]) -> bool:
    """Whether it is a weighted sum that has cancelled down to its last digits, or its angle."""
    floor = np.abs(samples).sum() * 1e-10
    if "angle" in feature:
        parts = [values[feature.replace("angle", part)] for part in ("real", "imag")]
        return bool(np.hypot(*parts) < floor or 0 < abs(parts[1]) < floor)
    return (
        feature.startswith(("fft_coefficient", "cwt_coefficients"))
        and 0 < abs(values[feature]) < floor
    )
