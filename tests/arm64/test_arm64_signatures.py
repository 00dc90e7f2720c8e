"""One pointer-authentication code in 128 is zero, and the return address then looks unsigned."""

import mmap
import re

from emulated import usually_on
from harness import MULTIARCH_GDB, parse_backtrace, program, stack_threads
from harness.expectations import DEMO, assert_stack


@usually_on(10)
def test_gdb_passes_a_frame_whose_code_is_zero(runtime):
    with runtime.start(program("Demo")) as process:
        core = process.core()
        threads = stack_threads(*process.target(core))
        frames = threads[process.pid]["frames"]
        # This signs its return address, and GDB gets its registers from us.
        caller = next(frames[i + 1] for i, frame in enumerate(frames) if frame["function"] == "probe_call")
        address = int(caller["pc"], 16).to_bytes(8, "little")
        with open(core, "r+b") as file, mmap.mmap(file.fileno(), 0) as contents:
            for found in list(re.finditer(re.escape(address[:6]), contents)):
                contents[found.start() : found.start() + 8] = address
        number = list(threads).index(process.pid) + 1
        backtrace = process.examine(MULTIARCH_GDB, core, f"thread {number}", "bt")[1]
    assert "not saved" not in backtrace
    assert_stack(parse_backtrace(backtrace), DEMO)
