"""`jitscope disasm` at a debugger's prompt."""

import re

from harness import RUNTIMES, jitscope, parse_backtrace
from listings import OPTIMIZED, named_program


def test_the_selected_frame_and_a_named_method(debugger):
    with RUNTIMES[-1].start(named_program(), env=OPTIMIZED) as process:
        in_shell = jitscope("disasm", "--pid", process.pid, "Uses.Statics").stdout
        frames = [frame.function for frame in parse_backtrace(debugger.run("bt", pid=process.pid)[0])]
        select = debugger.pick("frame {}", "frame select {}")
        out = debugger.run(
            select.format(frames.index("probe_stop")),
            "jitscope disasm",
            select.format(frames.index("Named.Main")),
            "jitscope disasm",
            "jitscope disasm Uses.Statics",
            pid=process.pid,
        )
    for text, name in [(out[1], "probe_stop in "), (out[3], "Named.Main() [")]:
        assert text.startswith(name)
        assert len(re.findall(r"^=> ", text, re.MULTILINE)) == 1
        assert re.search(r" call .*\n(?: {20}.*\n)*=> ", text)
    assert out[4].startswith(in_shell)
