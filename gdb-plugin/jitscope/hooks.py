"""GDB's command hooks, which alone run before a stop is printed or a step begins."""

from __future__ import annotations

import re

import gdb


def install(calls: dict[str, str]) -> None:
    """Makes each command first run a call such as "managed.sync()". A user's own hook stays, after it."""
    shown = gdb.execute("show user", to_string=True)
    bodies = dict(re.findall(r'(?ms)^User command "hook-(\S+)":\n(.*?)(?=^User command "|\Z)', shown))
    for command, call in calls.items():
        line = f"python __import__('jitscope.{call.partition('.')[0]}').{call}"
        body = bodies.get(command, "").rstrip()
        if line not in body:
            gdb.execute(
                "\n".join(filter(None, [f"define hook-{command}", line, body, "end"])), to_string=True
            )
