"""Sourced by GDB: prints every frame of every thread as GDB's own commands show it, as one line of JSON."""

import json
import re

import gdb


def describe(frame):
    frame.select()
    stacked = int(frame.read_register("cfm")) & 0x7F
    names = ["r4", "r5", "r6", "r7", "r12", "ip", "bof", "cfm", "pr", "unat", "lc", "ec", "fpsr"]
    names += [f"b{number}" for number in range(1, 6)]
    names += [f"{kind}{number}" for number in range(32, 32 + stacked) for kind in ("r", "nat")]
    names += [f"nat{number}" for number in range(4, 8)]
    shown = gdb.execute(f"info registers {' '.join(names)}", to_string=True)
    registers = dict(re.findall(r"^(\w+) +(0x\w+)", shown, re.MULTILINE))
    floats = gdb.execute("info registers f2 f5 f16 f31", to_string=True)
    raw = re.findall(r"^(f\d+) .*\(raw (0x\w+)\)", floats, re.MULTILINE)
    registers.update((name, hex(int(value, 16))) for name, value in raw)
    return {"registers": registers, "info": gdb.execute("info frame", to_string=True)}


def describe_thread(thread, stride):
    thread.switch()
    frames, frame = {}, gdb.newest_frame()
    while frame:
        if frame.level() % stride == 0:
            frames[frame.level()] = describe(frame)
        frame = frame.older()
    return frames


def print_frames(stride):
    threads = sorted(gdb.selected_inferior().threads(), key=lambda thread: thread.num)
    print(json.dumps([describe_thread(thread, stride) for thread in threads]))
