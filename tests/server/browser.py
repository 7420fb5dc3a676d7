"""Headless Chromium, driven over its DevTools pipe, so that it needs no driver and no port."""

import base64
import json
import os
import select
import signal
import socket
import subprocess

from harness import PATIENCE

OPTIONS = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update --disable-extensions
    --no-proxy-server --hide-scrollbars --remote-debugging-pipe""".split()
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


class Browser:
    def __init__(self, folder):
        self.pipe, theirs = socket.socketpair()
        with theirs, open(folder / "log", "w") as log:
            self.process = subprocess.Popen(
                ["sh", "-c", 'exec chromium "$@" 3<&0 4<&0 </dev/null', "sh", *OPTIONS,
                 ONLY_LOOPBACK, f"--user-data-dir={folder}/profile",
                 *(["--no-sandbox"] if os.geteuid() == 0 else [])],
                stdin=theirs, stdout=log, stderr=log, start_new_session=True)
        self.unread, self.events, self.count, self.session = b"", [], 0, {}

    def start(self):
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Network", "Log":
            self.call(f"{domain}.enable")
        self.call("Browser.setDownloadBehavior", behavior="deny")

    def stop(self):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.pipe.close()

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.pipe], [], [], PATIENCE)[0], "Chromium does not answer"
            assert (more := self.pipe.recv(1 << 20)), "Chromium has ended"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **params):
        self.count += 1
        order = {"id": self.count, "method": method, "params": params, **self.session}
        self.pipe.sendall(json.dumps(order).encode() + b"\0")
        while (message := self.receive()).get("id") != self.count:
            pass
        assert "result" in message, message
        return message["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def load(self, action, event="Page.loadEventFired"):
        before = len(self.seen(event))
        action()
        while len(self.seen(event)) == before:
            self.receive()

    def reset(self, width=1280, height=900, scheme="light"):
        self.events.clear()
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=width < 600)
        self.call("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": scheme}])

    def open(self, url):
        self.load(lambda: self.call("Page.navigate", url=url))

    def value(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def each(self, selector, expression):
        """The expression's value for each element `e`."""
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})]"
                          f".map(e => {expression})")

    def texts(self, selector):
        return self.each(selector, "e.innerText")

    def type(self, selector, text):
        assert self.each(selector, "e.select()")
        self.call("Input.insertText", text=text)

    def follow(self, selector, event="Page.loadEventFired"):
        """Clicks on the first such element, and waits for where that leads."""
        first = f"document.querySelector({json.dumps(selector)})"
        self.load(lambda: self.value(first + ".click()"), event)

    def back(self):
        """The page may come from a cache, and is then not loaded again."""
        history = self.call("Page.getNavigationHistory")
        entry = history["entries"][history["currentIndex"] - 1]
        self.load(lambda: self.call("Page.navigateToHistoryEntry", entryId=entry["id"]),
                  "Page.frameStoppedLoading")

    def press_tab(self):
        for kind in "keyDown", "keyUp":
            self.call("Input.dispatchKeyEvent", type=kind, key="Tab", windowsVirtualKeyCode=9)

    def screenshot(self):
        """Of the whole page."""
        area = self.call("Page.getLayoutMetrics")["cssContentSize"]
        shot = self.call("Page.captureScreenshot", captureBeyondViewport=True,
                         clip={**area, "scale": 1})
        return base64.b64decode(shot["data"])
