"""The MVTS toolkit's 47 scalar features."""

import importlib.util
import sysconfig
from pathlib import Path
from typing import Any

import scipy.stats  # noqa: F401 (the toolkit uses it without importing it)


def load_collection() -> Any:
    """Only this file: the rest of the package needs libraries that no longer install."""
    path = Path(sysconfig.get_path("purelib"), "mvtsdatatoolkit/features/feature_collection.py")
    spec = importlib.util.spec_from_file_location("feature_collection", path)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


COLLECTION = load_collection()
FEATURES = [name[4:] for name in vars(COLLECTION) if name[:4] == "get_" and name != "get_last_K"]


def toolkit_feature(name: str, series: Any) -> float:
    # Today's pandas aligns these by index, which makes every difference 0.
    needs_array = name.startswith("dderivative_") or name == "average_absolute_change"
    return float(getattr(COLLECTION, f"get_{name}")(series.to_numpy() if needs_array else series))
