"""sweep.py FAULT COMMAND...: runs it with the fault of faults.c at its first call, then its second,
and so on until a run meets none. The command writes only in out/ and history/, and
each run starts from old/.

A run that succeeds must leave what an undisturbed one does. Any other must say why, and leave each
file as it was or as it would be, or some whole lines on the way for a file of labels.
"""

import itertools
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

OUT, MARK = Path("out"), Path("mark")
FAILURES = {"kill": -signal.SIGKILL, "interrupt": -signal.SIGINT}
fault, *command = sys.argv[1:]
error_status = 3 if command[0] == "tsstatus" else 1  # a plugin's UNKNOWN


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def run(afresh=True, **settings):
    if afresh:
        for folder in (OUT, "history"):
            shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree("old", OUT)
    MARK.unlink(missing_ok=True)
    return subprocess.run(
        command,
        env=os.environ | {"LD_PRELOAD": os.environ["FAULTS"], "FAULT_MARK": str(MARK)} | settings,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=60,
    )


def is_whole(name, content):
    if name != "labels.csv" or content is None:
        return content in (old.get(name), new[name])
    kept = content.startswith(old[name]) and content.endswith(b"\n")
    return kept and set(content.splitlines()) <= set(new[name].splitlines())


def complaint(done):
    left = files(OUT)
    if done.returncode == 0 and fault != "interrupt":
        return None if (left, done.stdout) == (new, clean.stdout) else "success, but another result"
    if done.returncode not in (0, FAILURES.get(fault, error_status)):
        return f"status {done.returncode}"
    cause = b"memory" if fault == "memory" else b"No space left"
    if fault not in FAILURES and cause not in done.stderr:
        return "the cause is not given"
    if not all(is_whole(name, left.get(name)) for name in new):
        return "a file is damaged"
    if fault == "kill" and run(afresh=False).returncode != 0:
        return "the next run fails"
    return None if files(OUT).keys() <= new.keys() else f"it leaves {sorted(files(OUT))}"


old = files(Path("old"))
clean = run()
new = files(OUT)
if clean.returncode != 0 or new == old:
    sys.exit(f"{command} writes nothing even with no fault: {clean.stderr}")

runs, complaints = 0, []
for variant in [[]] if fault == "memory" else [[], ["FAULT_NFS"]]:
    for at in itertools.count(1):
        settings = {"FAULT": fault, "FAULT_AT": str(at)} | dict.fromkeys(variant, "1")
        done = run(**settings)
        if not MARK.exists():
            break
        runs += 1
        wrong = complaint(done)
        if not wrong and fault not in FAILURES and (fault == "disk" or done.returncode == 0):
            wrong = complaint(done := run(**settings, FAULT_LASTS="1"))
        if wrong:
            complaints.append(f"  at {at} {variant}: {wrong}: {done.stderr[-200:]}")
print(
    f"{fault}: {runs} faults, {len(complaints)} wrong: {' '.join(command)}",
    *complaints[:5],
    sep="\n",
)
sys.exit(bool(complaints) or runs == 0)
