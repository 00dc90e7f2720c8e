"""`jitscope disasm` at a debugger's prompt."""

import re

from harness import NEWEST, OPTIMIZED, jitscope
from listings import named_program


def test_the_selected_frame_and_a_named_method(debugger):
    with NEWEST.start(named_program(), env=OPTIMIZED) as process:
        in_shell = jitscope("disasm", "--pid", process.pid, "Uses.Statics").stdout
        native, managed = debugger.select_functions("^probe_stop$", "^Named.Main$", pid=process.pid)
        commands = [native, "jitscope disasm", managed, "jitscope disasm", "jitscope disasm Uses.Statics"]
        out = debugger.run(*commands, pid=process.pid)
    for text, name in [(out[1], "probe_stop in "), (out[3], "Named.Main() [")]:
        assert text.startswith(name)
        assert len(re.findall(r"^=> ", text, re.MULTILINE)) == 1
        assert re.search(r" call .*\n(?: {20}.*\n)*=> ", text)
    assert out[4].startswith(in_shell)
