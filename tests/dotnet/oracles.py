"""Comparing a thread of `jitscope stack` with the DAC's walk and with the program's own StackTrace."""

import json

from harness import at, frames_of, run, tool, without_type_arguments
from harness.expectations import is_marshalling

# In a handler both oracles show the method's own frame in place of the handler's, and nothing in between.
HANDLERS = {"Catch", "Filter", "Finally", "NullReference"}


def managed_frames(thread):
    frames = thread["frames"]
    return [frame for frame in frames if frame["kind"] == "managed" and not is_marshalling(frame["function"])]


def assert_agrees_with_dac(process, thread, scene):
    listed = json.loads(run([tool("dac_stack"), process.pid]).stdout)[str(process.tid)]
    theirs = [{name: int(value, 16) for name, value in frame.items()} for frame in listed]
    frames = thread["frames"]
    ours = {int(frame["sp"], 16): (callee, frame) for callee, frame in zip(frames, frames[1:])}
    assert len(theirs) >= 2
    for registers in theirs:
        callee, frame = ours[registers["rsp"]]
        found = {name: int(value, 16) for name, value in frame["registers"].items() if name in registers}
        # Where precompiled code calls C, the DAC has only what a helper noted just before the call.
        if callee["kind"] == "native" and frame["tier"] == "ReadyToRun":
            assert 0 <= found["rip"] - registers["rip"] < 100
            assert found["rbp"] == registers["rbp"]
        else:
            assert found == registers, (scene, frame["function"])
    if scene not in HANDLERS:
        confirmed = {registers["rsp"] for registers in theirs}
        assert [frame for frame in managed_frames(thread) if int(frame["sp"], 16) not in confirmed] == [], (
            scene
        )
    return len(theirs)


def assert_agrees_with_stack_trace(lines, thread, scene):
    """`lines` is what Witness.Stop printed."""
    told = [line.split("\t")[1:] for line in lines if line.startswith("frame\t")]
    theirs = [(without_type_arguments(name), file or None, int(line) or None) for name, file, line in told]
    frames = frames_of({"frames": managed_frames(thread)})
    ours = [(without_type_arguments(frame.function), frame.file, frame.line) for frame in frames]
    if scene == "FromBytes":
        # The runtime looks for no PDB for an assembly without a path; jitscope follows the path inside it.
        theirs[theirs.index(("Frames.Scenes.Forward", None, None))] = at(
            "Frames.Scenes.Forward", "Frames.cs", "forward"
        )
    assert ours[0][0] == "Witness.Stop"
    assert ours[1:] == [place for place in theirs if not is_marshalling(place[0])], scene
