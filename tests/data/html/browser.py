"""Opens pages in headless Chromium, over its DevTools pipe.

browser.py STEP...   does the steps in order, and prints a JSON list of what `facts` and `eval` gave

    open=FILE   width=PIXELS   scheme=light|dark   media=screen|print   hover=SELECTOR
    click=SELECTOR   facts   eval=SCRIPT   png=FILE[,HEIGHT]   pdf=FILE
"""

import base64
import fcntl
import json
import os
import pathlib
import subprocess
import sys
import tempfile

FLAGS = [
    "--headless",
    "--no-sandbox",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--hide-scrollbars",
    "--remote-debugging-pipe",
]


class Browser:
    def __init__(self, profile):
        its_input, our_output = os.pipe()
        our_input, its_output = os.pipe()
        # Chromium expects the pipe at 3 and 4, so its ends must not sit there beforehand.
        ends = [fcntl.fcntl(end, fcntl.F_DUPFD, 10) for end in (its_input, its_output)]
        self.process = subprocess.Popen(
            ["bash", "-c", f'exec chromium "$@" 3<&{ends[0]} 4>&{ends[1]}', "-", *FLAGS]
            + [f"--user-data-dir={profile}"],
            pass_fds=ends,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        for end in (its_input, its_output, *ends):
            os.close(end)
        self.input, self.output = our_input, our_output
        self.unread, self.events, self.calls, self.session = b"", [], 0, {}
        self.emulated = {"scheme": "light", "media": "screen"}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.width(1100)

    def receive(self):
        while b"\0" not in self.unread:
            self.unread += os.read(self.input, 1 << 20) or sys.exit("chromium has ended")
        message, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **params):
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": params, **self.session}
        os.write(self.output, json.dumps(message).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.calls:
            pass
        return reply["result"] if "result" in reply else sys.exit(f"{method}: {reply}")

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def quit(self):
        os.close(self.output)  # Chromium ends when its pipe does
        self.process.wait()

    def open(self, path):
        self.events.clear()
        self.call("Page.navigate", url=pathlib.Path(path).resolve(strict=True).as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()

    def width(self, pixels):
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=int(pixels),
            height=900,
            deviceScaleFactor=1,
            mobile=False,
        )

    def emulate(self, **changes):
        self.emulated.update(changes)
        scheme = {"name": "prefers-color-scheme", "value": self.emulated["scheme"]}
        self.call("Emulation.setEmulatedMedia", media=self.emulated["media"], features=[scheme])

    def scheme(self, name):
        self.emulate(scheme=name)

    def media(self, name):
        self.emulate(media=name)

    def eval(self, script):
        reply = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        if "exceptionDetails" in reply:
            sys.exit(f"{script}: {reply['result'].get('description')}")
        return reply["result"].get("value")

    def hover(self, selector):
        x, y = self.eval(
            f"""{{ const node = document.querySelector({json.dumps(selector)});
                   node.scrollIntoView({{block: "center"}});
                   const box = node.getBoundingClientRect();
                   [box.x + box.width / 2, box.y + box.height / 2] }}"""
        )
        self.call("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)
        self.at = {"x": x, "y": y}

    def click(self, selector):
        self.hover(selector)
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **self.at)
        self.eval("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def facts(self, _):
        found = self.eval(pathlib.Path(__file__).with_name("facts.js").read_text())
        requests = self.seen("Network.requestWillBeSent")
        found["requests"] = [request["request"]["url"] for request in requests[1:]]
        found["errors"] = self.seen("Log.entryAdded") + self.seen("Runtime.exceptionThrown")
        return found

    def png(self, argument):
        path, _, limit = argument.partition(",")
        size = self.call("Page.getLayoutMetrics")["cssContentSize"]
        clip = {**size, "height": min(size["height"], int(limit or 8000)), "scale": 1}
        shot = self.call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)
        pathlib.Path(path).write_bytes(base64.b64decode(shot["data"]))

    def pdf(self, path):
        pathlib.Path(path).write_bytes(base64.b64decode(self.call("Page.printToPDF")["data"]))


def main():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = Browser(profile)
        try:
            steps = (step.partition("=") for step in sys.argv[1:])
            answers = [getattr(browser, name)(argument) for name, _, argument in steps]
        finally:
            browser.quit()
    print(json.dumps([answer for answer in answers if answer is not None]))


main()
