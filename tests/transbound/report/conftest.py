"""Headless Chromium, driven by its DevTools protocol over a pipe."""

import itertools
import json
import os
import select
import shutil
import subprocess

import pytest

FLAGS = (
    "--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage"
)
KEY_CODES = {"Tab": 9, "Enter": 13, "ArrowDown": 40}


class Browser:
    def __init__(self, program, profile):
        flags = [*FLAGS.split(), f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0)]
        # Chromium reads commands from descriptor 3, and answers on 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", program, *flags]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.ids, self.unread, self.events, self.session = itertools.count(1), b"", [], {}
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.send(f"{domain}.enable")

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], 120)[0], "Chromium does not answer"
            chunk = self.process.stdout.read(1 << 20)
            assert chunk, "Chromium has stopped"
            self.unread += chunk
        text, self.unread = self.unread.split(b"\0", 1)
        if "method" in (message := json.loads(text)):
            self.events.append(message)
        return message

    def send(self, method, **params):
        id = next(self.ids)
        self.process.stdin.write(json.dumps({"id": id, "method": method, "params": params} | self.session).encode())
        self.process.stdin.write(b"\0")
        while (answer := self.receive()).get("id") != id:
            pass
        assert "result" in answer, answer
        return answer["result"]

    def seen(self, *methods):
        return [event["params"] for event in self.events if event["method"] in methods]

    def open(self, path, *, width=1200, scripts=True, scheme="light"):
        self.send("Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False)
        self.send("Emulation.setScriptExecutionDisabled", value=not scripts)
        self.send("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.events.clear()
        self.send("Page.navigate", url=path.as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()

    def value(self, expression):
        answer = self.send("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def each(self, selector, expression):
        """`expression` of each element `e` that the selector finds."""
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => {expression})")

    def press(self, *keys):
        for key in keys:
            text = "\r" if key == "Enter" else "" if key in KEY_CODES else key
            for type in ("keyDown", "keyUp"):
                code = KEY_CODES.get(key, 0)
                self.send("Input.dispatchKeyEvent", type=type, key=key, text=text, windowsVirtualKeyCode=code)

    @property
    def complaints(self):
        return self.seen(
            "Log.entryAdded", "Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Page.javascriptDialogOpening"
        )

    @property
    def requests(self):
        urls = (each["request"]["url"] for each in self.seen("Network.requestWillBeSent"))
        return [url for url in urls if not url.startswith("data:")]

    def close(self):
        with self.process:
            self.process.terminate()


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    if not (program := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("chromium is not on PATH")
    started = Browser(program, tmp_path_factory.mktemp("profile"))
    yield started
    started.close()
