"""The replay of past drains, and TrueExplain on the checks' states beside two plain rules."""

from harness import ROOT, SHARED, shell


def replay(title: str, logs: str) -> None:
    print(f"== {title}")
    lines = shell(f"'{ROOT}/pipelines/drains' {logs} 2>/dev/null").splitlines()
    # The lines of single drains have a comma after their node's name.
    print(*(line for line in lines if line and ", 20" not in line), sep="\n")


def main() -> None:
    if (SHARED / "m100").is_dir():
        replay("m100", f"'{SHARED}/m100'")
    if (SHARED / "gwdg").is_dir():
        replay("gwdg", f"'{SHARED}/gwdg'/*.zst '{SHARED}/gwdg/labels.csv'")
    shell(f"python3 {ROOT}/tests/cli/simulate_week.py 1 week")
    replay("simulated", "week/store.csv week/syslog week/events.txt")


if __name__ == "__main__":
    main()
