"""compare_features.py EXPECTED SETS TOLERANCE: checks tsfeat against a file of a peer's values."""

import gzip
import json
import math
import subprocess
import sys
from itertools import groupby


def compute(cases, features, sets):
    length = len(cases[0]["samples"])
    text = ",".join(f"s{i}" for i in range(len(cases))) + "\n"
    for row in zip(*(case["samples"] for case in cases), strict=True):
        text += ",".join(f"{value:.17e}" for value in row) + "\n"
    with open("wanted", "w") as file:
        file.writelines(f"s{i}__{name}\n" for i in range(len(cases)) for name in features)
    choice = "--select wanted" if sets == "selected" else f"-f {sets}"
    line = f"tswin -w {length} --max-gap 0 | tsfeat {choice} --to jsonl"
    return json.loads(subprocess.check_output(line, shell=True, input=text.encode()))


def agrees(ours, theirs, tolerance):
    if ours is None or math.isnan(theirs):
        return ours is None and math.isnan(theirs)
    return math.isclose(ours, theirs, rel_tol=tolerance, abs_tol=1e-13)


def main():
    with gzip.open(sys.argv[1]) as file:
        expected = json.load(file)
    wrong = checked = 0
    for _, group in groupby(expected["cases"], lambda case: len(case["samples"])):
        cases = list(group)
        row = compute(cases, expected["features"], sys.argv[2])
        for i, case in enumerate(cases):
            for feature, theirs in zip(expected["features"], case["values"], strict=True):
                ours = row[f"s{i}__{feature}"]
                checked += theirs is not None
                if theirs is not None and not agrees(ours, theirs, float(sys.argv[3])):
                    print(f"{case['name']}: {feature} is {ours}, not {theirs}")
                    wrong += 1
    print(f"{checked - wrong} of {checked} values agree")
    sys.exit(wrong > 0 or checked == 0)


main()
