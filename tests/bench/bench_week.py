"""The commands that people wait for, on a week of one node, beside reading the same files."""

import resource

from fleet import EPOCH
from harness import LARGEST, ROOT, SCRATCH, Targets, shell
from week import SECONDS, write_week

ANSWERS = 100


def cpu_seconds(command: str, repeats: int = 3) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    times = []
    for _ in range(repeats):
        before = used()
        shell(f"{command} >/dev/null")
        times.append(used() - before)
    return min(times)


def question_seconds() -> tuple[float, float]:
    """The time of each question after the first, and that of reading the windows."""
    shell(f"""tswin -s 60 -o windows joined.csv && alstretch -o stretches windows
        tsfeat -f minimal windows | alquery --stretches stretches -n {ANSWERS} -o queries
        printf 1%.0s $(seq {ANSWERS}) >keys""")
    # The screen goes down a pipe, which times the questions apart from the reading before them.
    times = shell("""allabel --keys keys -w windows asked.csv queries 2>&1 >/dev/null |
        grep --line-buffered '^\\[[0-9]*/' | while read -r _; do echo "$EPOCHREALTIME"; done""")
    shown = [float(time) for time in times.split()]
    return (shown[-1] - shown[0]) / (len(shown) - 1), cpu_seconds("tscat windows")


def main() -> None:
    write_week(LARGEST, SCRATCH)
    shell("tsjoin --to csv -o joined.csv store/*")
    middle = EPOCH + SECONDS // 2
    files, joined = cpu_seconds("tscat store/*"), cpu_seconds("tscat joined.csv")
    forensics = cpu_seconds(f"'{ROOT}/pipelines/forensics' store")
    train = cpu_seconds(f"'{ROOT}/pipelines/train' labels.csv joined.csv")
    hour = cpu_seconds(f"tscat --since {middle} --until {middle + 3600} store/*")
    question, windows = question_seconds()
    print(f"a week of {LARGEST.name}'s runs, all labelled, in CPU time")
    print(f"  three files: tscat {files:.2f} s, an hour {hour:.3f} s, forensics {forensics:.2f} s")
    print(f"  one file: tscat {joined:.2f} s, vitals-train {train:.2f} s")
    print(f"  windows: tscat {windows:.2f} s, allabel's next question {question * 1e3:.1f} ms")

    targets = Targets()
    targets.at_most("vitals-forensics over tscat", forensics / files, 3)
    targets.at_most("vitals-train over tscat", train / joined, 4)
    targets.at_most("an hour over the week", hour / files, 1 / 2)
    targets.at_most("the next question over reading the windows", question / windows, 1 / 20)
    targets.exit()


main()
