"""A debugger's server on loopback, behind a relay that counts the debugger's requests."""

import collections
import contextlib
import re
import select
import socket
import subprocess
import threading

from harness import require
from harness.cli import TIMEOUT, environment

LOOPBACK = "127.0.0.1"
_REQUEST = re.compile(rb"\$(vFile:\w+|qXfer:[\w-]+|[qQvj][A-Za-z]+|.)")


class Remote:
    """Attaches gdbserver or lldb-server to a process. `connect` is the commands that reach it."""

    def __init__(self, debugger, pid):
        self.requests = collections.Counter()
        self._listener = socket.create_server((LOOPBACK, 0))
        self._listener.settimeout(TIMEOUT)
        address = f"{LOOPBACK}:{self._listener.getsockname()[1]}"
        self.connect = debugger.pick(f"target remote {address}", f"gdb-remote {address}")
        # The server's end is a pair of sockets, so that no port has to be guessed.
        self._server_end, theirs = socket.socketpair()
        with theirs:
            if debugger.kind == "gdb":
                words = [require("/usr/bin/gdbserver"), "--once", "--attach", "stdio", pid]
            else:
                server = require(debugger.path.resolve().with_name("lldb-server"))
                words = [server, "gdbserver", "--fd", theirs.fileno(), "--attach", pid]
            self._server = subprocess.Popen(
                [str(word) for word in words],
                stdin=theirs,
                stdout=theirs if debugger.kind == "gdb" else subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=environment(),
            )
        self._relay = threading.Thread(target=self._serve, daemon=True)
        self._relay.start()

    def _serve(self):
        with contextlib.suppress(OSError), self._listener.accept()[0] as client:
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            other = {client: self._server_end, self._server_end: client}
            while ready := select.select(list(other), [], [], TIMEOUT)[0]:
                data = ready[0].recv(1 << 20)
                if not data:
                    return
                if ready[0] is client:
                    self.requests.update(kind.decode("latin-1") for kind in _REQUEST.findall(data))
                other[ready[0]].sendall(data)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.kill()
        self._server.wait()
        self._server_end.close()
        self._listener.close()
