"""Enough of a Debug Adapter Protocol client to ask for a stack, as an editor does."""

import json
import subprocess
import threading

from .cli import TIMEOUT, environment
from .frames import Frame


class Adapter:
    """Starts the adapter `command`. Use it in a `with`."""

    def __init__(self, command, env=None):
        self._child = subprocess.Popen(
            [str(word) for word in command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment(env),
        )
        self._watchdog = threading.Timer(TIMEOUT, self._child.kill)
        self._watchdog.start()
        self._sequence = 0
        self._unclaimed = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._watchdog.cancel()
        with self._child:
            self._child.kill()

    def send(self, command, **arguments):
        """Gives the number by which to ask for the response."""
        self._sequence += 1
        request = {"seq": self._sequence, "type": "request", "command": command, "arguments": arguments}
        body = json.dumps(request, default=str).encode()
        self._child.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._child.stdin.flush()
        return self._sequence

    def response(self, sequence):
        message = self._claim("request_seq", sequence)
        assert message["success"], message
        return message.get("body")

    def request(self, command, **arguments):
        return self.response(self.send(command, **arguments))

    def event(self, name):
        return self._claim("event", name).get("body")

    def wait_for_end(self):
        self._child.communicate(timeout=TIMEOUT)

    def stack(self, thread):
        frames = self.request("stackTrace", threadId=thread, startFrame=0, levels=200)["stackFrames"]
        return [
            Frame.of(
                {
                    "function": frame["name"].partition("(")[0].strip(),
                    "file": frame.get("source", {}).get("path"),
                    "line": frame.get("line"),
                    "pc": frame.get("instructionPointerReference"),
                }
            )
            for frame in frames
        ]

    def _claim(self, key, value):
        while not (found := [message for message in self._unclaimed if message.get(key) == value]):
            header = self._child.stdout.readline()
            assert header, f"the adapter ended before {key} {value}, after {self._unclaimed[-5:]}"
            self._child.stdout.readline()
            self._unclaimed.append(json.loads(self._child.stdout.read(int(header.split(b":")[1]))))
        self._unclaimed.remove(found[0])
        return found[0]
