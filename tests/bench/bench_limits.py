"""How soon input past each limit is refused, under a cap of 512 MiB on memory."""

import shlex

from harness import ROOT, Targets, command_seconds, shell


def main() -> None:
    maker = shlex.quote(str(ROOT / "tests" / "cli" / "past_limits.bash"))
    targets = Targets()
    for case in shell(f". {maker}; make_inputs_past_limits").splitlines():
        limit, _, command = case.split("|")
        seconds = command_seconds(f"ulimit -v 524288; ! {command} >/dev/null </dev/null", 2)
        targets.at_most(limit, seconds, 1, " s")
    targets.exit()


main()
