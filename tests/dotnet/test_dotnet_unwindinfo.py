"""`unwindinfo` on managed code, against the instructions that the rules describe."""

import re

from harness import jitscope, jitscope_json, program, stack_threads


def pushes(listing):
    """The registers that a listing pushes before it does anything else."""
    mnemonics = re.findall(r"\b(push|sub|mov|lea|call|ret|jmp) +(\w*)", listing)
    first_other = next(index for index, (name, _) in enumerate(mnemonics) if name != "push")
    return [register for _, register in mnemonics[:first_other]]


def check_prolog(method, listing):
    pushed = pushes(listing)
    assert method["error"] is None
    assert (method["rows"][0]["cfa"], method["rows"][0]["saves"]) == ("rsp+8", {"rip": "[cfa-8]"})
    saves = {register: f"[cfa-{16 + 8 * index}]" for index, register in enumerate(pushed)}
    saves.pop("rax", None)  # that push only aligns the stack
    assert saves
    assert {"rip": "[cfa-8]", **saves} in [row["saves"] for row in method["rows"]]


def test_a_ready_to_run_image(runtime):
    image = runtime.framework / "System.Linq.dll"
    (method,) = jitscope_json("unwindinfo", image, "Enumerable.Range")["methods"]
    check_prolog(method, jitscope("disasm", image, "Enumerable.Range").stdout)
    everything = jitscope_json("unwindinfo", image)["methods"]
    assert len(everything) > 500
    assert method in everything


def test_a_process(runtime):
    with runtime.start(program("Demo")) as process:
        target = ["--pid", process.pid]
        frames = stack_threads(*target)[process.tid]["frames"]
        frame, caller = [each for each in frames if each["kind"] == "managed"][-2:]
        (method,) = jitscope_json("unwindinfo", *target, frame["pc"])["methods"]
        assert method["name"] == frame["function"]
        check_prolog(method, jitscope("disasm", *target, frame["pc"]).stdout)
        assert jitscope("unwindinfo", *target, frame["pc"]).stdout.count("=>") == 1
        assert caller["function"] in [
            each["name"] for each in jitscope_json("unwindinfo", *target)["methods"]
        ]
