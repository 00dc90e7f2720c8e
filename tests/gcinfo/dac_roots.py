"""Comparing `gcinfo --json` with what tests/tools/dac_roots.c prints."""

import json
from collections import Counter, defaultdict
from pathlib import Path

from harness import PROGRAMS, compile_csharp

REGISTERS = ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", *(f"r{n}" for n in range(8, 16))]


def our_roots(roots):
    return Counter(
        (root["address"] or root["location"], root["value"], root["interior"] | root["pinned"] << 1)
        for root in roots
    )


def their_roots(thread, registers):
    """By the frame's sp, as the runtime gives a frame in a P/Invoke a pc of its own choosing."""
    frames = defaultdict(Counter)
    for root in thread["roots"]:
        place = hex(root["address"]) if root["address"] else registers[root["register"]]
        frames[hex(root["sp"])][place, hex(root["value"] % 2**64), root["flags"]] += 1
    return frames


def frames_that_dac_sees(frames, thread, roots):
    """From native code the DAC skips to the runtime's last transition, and then misjudges handlers."""
    seen = {hex(sp) for _, sp in thread["frames"]} | set(roots)
    indices = [index for index, frame in enumerate(frames) if frame["sp"] in seen]
    if not indices:
        return []
    first, last = indices[0], indices[-1]
    if first and any(frame["dead"] for frame in frames):
        return []
    # Once a collection has seen a handler, .NET 9's DAC drops it, with the running frames around it.
    for frame in frames[first:]:
        if frame["function"].startswith("System.Runtime.EH.") and frame["roots"] and frame["sp"] not in roots:
            return []
    return frames[first : last + 1]


def compare_frame(frame, expected, runtime):
    """Gives what kind of comparison it was."""
    untracked = [root for root in frame["roots"] if root["untracked"]]
    if any("real value elsewhere" in (root["reason"] or "") for root in frame["roots"]):
        return "not judged"
    if not frame["defined"]:
        # The collector never looks here. The DAC does, even where the frame is not built yet.
        assert untracked == frame["roots"]
        if expected and frame["position"] == "between":
            assert our_roots(untracked) <= expected, frame
        return "undefined"
    if runtime.major == 8 and frame["number"] == 0 and frame["position"] == "safepoint":
        # .NET 8 never stops a running frame here, so its DAC may not look for tracked slots.
        assert expected in (our_roots(untracked), our_roots(frame["roots"])), frame
        return "undefined"
    assert our_roots(frame["roots"]) == expected, frame
    return "equal"


def mend_arm64_answer(thread):
    """Old DACs may cut sp to 32 bits, or take a helper's fp for its caller's. False after the second."""
    whole = {sp % 2**32: sp for _, sp in thread["frames"]}
    for root in thread["roots"]:
        root["sp"] = whole.get(root["sp"] % 2**32, root["sp"])
    return not any(0 < root["address"] < root["sp"] for root in thread["roots"])


def compare_report(report, answers, runtime, counts, registers=REGISTERS):
    theirs = {answer["tid"]: answer for answer in map(json.loads, answers.splitlines())}
    for thread in report["threads"]:
        frames = thread["frames"]
        assert not [(frame, root) for frame in frames for root in frame["roots"] if root["bad"]]
        counts["frames"] += len(frames)
        if thread["end"] != "outermost":
            counts.update(["cut short", thread["end"]])
        if thread["tid"] not in theirs or thread["end"] != "outermost":
            continue
        if runtime.major <= 9 and registers is not REGISTERS and not mend_arm64_answer(theirs[thread["tid"]]):
            continue
        if frames[1:] and frames[0]["sp"] == frames[1]["sp"]:
            # On arm64, a method that has made no frame yet has its caller's sp.
            empty, *frames = frames
            answer = theirs[thread["tid"]]
            answer["roots"] = [root for root in answer["roots"] if hex(root["pc"]) != empty["pc"]]
        roots = their_roots(theirs[thread["tid"]], registers)
        comparable = frames_that_dac_sees(frames, theirs[thread["tid"]], roots)
        for frame in comparable:
            counts[compare_frame(frame, roots.pop(frame["sp"], Counter()), runtime)] += 1
            counts["dead" if frame["dead"] else frame["tier"]] += 1
            counts["roots"] += len(frame["roots"])
        assert not comparable or not roots


def churn_program():
    return compile_csharp(Path(__file__).with_name("Churn.cs"), PROGRAMS / "Probe.cs")
