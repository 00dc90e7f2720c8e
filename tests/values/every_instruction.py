"""For GDB: steps through a call of Optimized.Work and its callees, and prints its variables at each step."""

import json

import gdb

LEADS = {"cell": "cell->content", "pair": "pair.high", "item": "((long) item != 0)"}


def frame_of_work():
    frame = gdb.newest_frame()
    while frame and not (frame.name() or "").startswith("Optimized.Work"):
        frame = frame.older()
    return frame


def variables(frame):
    frame.select()
    found = {}
    block = frame.block()
    while not block.function:
        block = block.superblock
    for symbol in block:
        if not symbol.value(frame).is_optimized_out:
            found[symbol.name] = float(gdb.parse_and_eval(LEADS.get(symbol.name, symbol.name)))
    return found


# The first call tells where the method starts, and the second is stepped through.
start = int(gdb.newest_frame().function().value().address)
gdb.execute("delete")
gdb.execute(f"tbreak *{start}")
gdb.execute("continue")
while frame := frame_of_work():
    step = {
        "offset": frame.pc() - start,
        "line": frame.find_sal().line,
        "is_caller": frame.level() > 0,
        "variables": variables(frame),
    }
    print("step", json.dumps(step))
    gdb.execute("stepi", to_string=True)
