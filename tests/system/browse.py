"""browse.py PAGE NODES: checks a page in Chromium, and leaves PAGE.MODE.png and PAGE.pdf.

NODES is how many rows its map should have.
"""

import base64
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

page, nodes = Path(sys.argv[1]).resolve(), int(sys.argv[2])
profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
options = f"--headless --no-sandbox --remote-debugging-pipe --user-data-dir={profile.name}"
browser = subprocess.Popen(
    f"exec chromium {options} 3<&0 4>&1 >{os.devnull} 2>&1",
    shell=True,
    stdin=subprocess.PIPE,
    stdout=subprocess.PIPE,
)
session, events, unread = {}, [], b""


def receive():
    global unread
    while b"\0" not in unread:
        unread += browser.stdout.read1() or sys.exit("Chromium has ended")
    message, unread = unread.split(b"\0", 1)
    return json.loads(message)


def call(method, **parameters):
    message = {"id": 1, "method": method, "params": parameters, **session}
    browser.stdin.write(json.dumps(message).encode() + b"\0")
    browser.stdin.flush()
    while "id" not in (answer := receive()):
        events.append(answer)
    return answer["result"]


def value(expression):
    answer = call("Runtime.evaluate", expression=expression, returnByValue=True)
    assert "exceptionDetails" not in answer, answer
    return answer["result"].get("value")


def show(mode, width=1200, scheme="light", scripts=True):
    call("Emulation.setScriptExecutionDisabled", value=not scripts)
    size = {"width": width, "height": 1900, "deviceScaleFactor": 1, "mobile": False}
    call("Emulation.setDeviceMetricsOverride", **size)
    call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
    events.clear()
    call("Page.navigate", url=page.as_uri())
    while not any(event["method"] == "Page.loadEventFired" for event in events):
        events.append(receive())
    assert sum(event["method"] == "Network.requestWillBeSent" for event in events) == 1
    assert not [event for event in events if event["method"] == "Log.entryAdded"]
    assert value("document.documentElement.scrollWidth") <= width, f"{mode} scrolls sideways"
    assert len(shown()) == nodes
    picture = call("Page.captureScreenshot")["data"]
    page.with_suffix(f".{mode}.png").write_bytes(base64.b64decode(picture))
    return value("getComputedStyle(document.body).backgroundColor")


def shown():
    rows = "[...document.querySelectorAll('#nodes>details')].filter(row => row.offsetHeight)"
    return value(f"{rows}.map(row => row.querySelector('span').textContent)")


def enter(control, text, event):
    value(f"{{const c = document.getElementById('{control}'); c.value = '{text}';"
          f"c.dispatchEvent(new Event('{event}'))}}")  # fmt: skip


try:
    target = call("Target.createTarget", url="about:blank")
    session = call("Target.attachToTarget", targetId=target["targetId"], flatten=True)
    for domain in "Page", "Network", "Log":
        call(f"{domain}.enable")
    show("narrow", width=380)
    show("plain", scripts=False)
    assert not value("document.getElementById('controls')?.offsetHeight")
    assert show("dark", scheme="dark") != show("light")
    assert value(
        "[...document.querySelectorAll('.list')].every(l => l.scrollWidth <= l.clientWidth)"
    )
    page.with_suffix(".pdf").write_bytes(base64.b64decode(call("Page.printToPDF")["data"]))
    if nodes:
        ranked = shown()
        enter("order", "name", "change")
        assert shown() == sorted(ranked)
        enter("order", "gravest", "change")
        assert shown() == ranked
        enter("filter", ranked[-1], "input")
        assert shown() == ranked[-1:]
        enter("filter", "", "input")
        row = "document.querySelector('#nodes>details')"
        value(f"{row}.open = false; {row}.firstChild.click()")
        assert value(f"{row}.querySelector('svg').checkVisibility()")
finally:
    browser.terminate()
    browser.wait()
