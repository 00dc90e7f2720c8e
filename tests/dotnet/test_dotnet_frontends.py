"""What editors get: GDB's machine interface, and the debug adapters."""

import re

import pytest

from harness import GDBS, JITSCOPE, LLDBS, NEW_GDB, NEWEST, Frame, program, require, run
from harness.dap import Adapter
from harness.expectations import DEMO, SPIN, assert_stack


def machine_interface(debugger, arguments, *commands):
    """The frames in each answer, by the command's index or by the name of the event."""
    script = "".join(f"{index}{command}\n" for index, command in enumerate(commands))
    text = run(
        [JITSCOPE, "gdb", "-nx", "--interpreter=mi", *arguments], input=script, env=debugger.env
    ).stdout
    answers = {}
    for token, event, results in re.findall(r"^(?:(\d+)\^done|\*(stopped)),(.*)", text, re.MULTILINE):
        records = [dict(re.findall(r'(\w+)="(.*?)"', part)) for part in results.split("frame={")[1:]]
        answers[event or int(token)] = [
            Frame.of(
                {"function": it["func"], "file": it.get("file"), "line": it.get("line"), "pc": it["addr"]}
            )
            for it in records
        ]
    return answers


@pytest.mark.parametrize("debugger", GDBS, ids=str)
def test_mi_launch(runtime, debugger):
    launch = ["--args", *runtime.command(program("Spin"))]
    answers = machine_interface(
        debugger,
        launch,
        f"-exec-arguments {launch[-1]} </dev/null",
        "-exec-run",
        "-stack-list-frames",
        "-stack-info-frame",
    )
    assert answers["stopped"][0].place == SPIN[0]
    assert_stack(answers[2], SPIN)
    assert answers[3][0].place == SPIN[0]


@pytest.mark.parametrize("debugger", GDBS, ids=str)
@pytest.mark.parametrize("how", ["attach", "core"])
def test_mi_attach_and_core(debugger, how):
    with NEWEST.start(program("Demo")) as process:
        target = ["-p", process.pid] if how == "attach" else [NEWEST.dotnet, process.core("kernel")]
        assert_stack(machine_interface(debugger, target, "-stack-list-frames")[0], DEMO)


def stack_from_adapter(adapter, request, tid=None, **arguments):
    adapter.request("initialize", adapterID="jitscope-tests", linesStartAt1=True, pathFormat="path")
    opening = adapter.send(request, **arguments)
    adapter.event("initialized")
    if request == "launch":
        adapter.request("setFunctionBreakpoints", breakpoints=[{"name": "probe_stop"}])
    adapter.request("configurationDone")
    adapter.response(opening)
    stopped = adapter.event("stopped")
    frames = adapter.stack(tid or stopped["threadId"])
    adapter.send("disconnect", terminateDebuggee=request == "launch")
    return frames


@pytest.mark.parametrize("debugger", LLDBS, ids=str)
@pytest.mark.parametrize("how", ["launch", "attach", "core"])
def test_lldb_dap(debugger, how):
    settings = {"program": NEWEST.dotnet, "initCommands": [debugger.load_plugin], "sourceInitFile": False}
    if how != "launch" and debugger.version < 21:
        settings["postRunCommands"] = ["jitscope sync"]
    with (
        NEWEST.start(program("Demo")) as process,
        Adapter([require(debugger.path.with_name("lldb-dap"))]) as adapter,
    ):
        if how == "launch":
            frames = stack_from_adapter(
                adapter, "launch", args=[program("Demo")], disableASLR=False, **settings
            )
        else:
            settings |= {"pid": process.pid} if how == "attach" else {"coreFile": process.core("kernel")}
            frames = stack_from_adapter(adapter, "attach", process.tid, stopOnEntry=True, **settings)
    assert_stack(frames, DEMO)


def test_gdb_dap():
    debugger = NEW_GDB
    with Adapter([JITSCOPE, "gdb", "-nx", "--interpreter=dap"], env=debugger.env) as adapter:
        assert_stack(
            stack_from_adapter(adapter, "launch", program=NEWEST.dotnet, args=[program("Demo")]), DEMO
        )
