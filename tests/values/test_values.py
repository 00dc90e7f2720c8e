"""Variables in GDB and LLDB, against the values that Values.cs gives them."""

import re
from pathlib import Path

import pytest

from harness import (
    GDB,
    LLDB,
    NEW_GDB,
    NEW_LLDB,
    NEWEST,
    RUNTIMES,
    compile_csharp,
    jitscope,
    jitscope_json,
    source_line,
)
from harness.mono import DEBIAN_MONO, MONO_RELEASES, RECORD_VARIABLES, Mono

SOURCE = Path(__file__).with_name("Values.cs")

# For the innermost frame of each method: an expression, and what both debuggers print or else each of them.
EXPECTED = {
    "Handles": {"code": "31", "attempts": "32", "problem->_message": '"bad"'},
    "Awaits>": {"title": '"job"', "before": "31"},
    "Iterates>": {"limit": "2", "made": "8"},
    "Captures>": {"step": "5", "sum": "78", "seed": "55"},
    "Captures": {"seed": "55", "sum": "78"},
    "Scopes": {"outer": "4", "i": "50", "inner": "54"},
    "InStruct": {"this->ticks": "14", "by": "2"},
    "Shared": {"other": "6", "this->count": "3"},
    "Post": {
        "amount": "21",
        "memo": '"rent"',
        "balance": "100",
        "line.to.y": "2",
        "line.label": '"edge"',
        "doubled": "42",
        "this->total": "42",
        "this->id": "77",
        "this->hidden": "2",
        "this->base_hidden": "1",
        "this->Rate": "0.25",
        "this->owner": '"Ada"',
        "this->owner->Length": "3",
        "this->corner.y": "4",
        "this->marks": "{7, 8, 9}",
        "this->marks.array->items[1]": "8",
        "this->first->next->value": "2",
        "this->notes->_items": '{"one", "two", null, null}',
        "this->chain->item.next->value": "6",
        "this->growing->level": "9",
    },
    "Composites": {
        "text": '"héllo"',
        "empty": '""',
        "missing": ("null", "NULL"),
        "odd": (r'"a\000b\n\033[0m"', r'"a\0b\n\x1b[0m"'),
        "lengthy": ("<repeats 200 times>...", '"' + "x" * 1024 + '"...'),
        "numbers": "{10, 20, 30}",
        "numbers[1]": "20",
        "none": "null",
        "many": "0, 0...}",
        "words": '{"to", null, "be"}',
        "words[2]": '"be"',
        "triples": "{{a = 1, b = 0, c = 0}, {a = 4, b = 5, c = 6}}",
        "triples[1].b": "5",
        "jagged": "{2, 3}}",
        "grid": "{1, 2, 3, 4}",
        "point.x": "-1",
        "pair.value": '"five"',
        "maybe.value": "8",
        "price": "-12.50",
        "boxed": "<int>",
        "wordy": '"any"',
        "thing": "<Shop.Node>",
    },
    "Primitives": {
        "yes": "true",
        "letter": "'Z'",
        "tiny": "-8",
        "octet": "200",
        "small": "-300",
        "word": "60000",
        "number": "-70000",
        "natural": "4000000000",
        "big": "-5000000000",
        "huge": "18446744073709551615",
        "single": "1.5",
        "real": "-2.25",
        "colour": "Blue",
        "access": ("(Read | Run)", "Read | Run"),
        "day": "Friday",
    },
}


def start(runtime):
    if isinstance(runtime, Mono):
        return runtime.start(runtime.compile(SOURCE), options=RECORD_VARIABLES)
    return runtime.start(compile_csharp(SOURCE, optimize=False))


def command(runtime, source):
    if isinstance(runtime, Mono):
        return runtime.command(runtime.compile(source), options=RECORD_VARIABLES)
    return runtime.command(compile_csharp(source, optimize=False))


def select_methods(debugger, *methods, **target):
    return debugger.select_functions(*(rf"^Shop\..*[.<]{method}(?!>)" for method in methods), **target)


def check_everything(debugger, **target):
    commands, wanted = [], {}
    for select, values in zip(select_methods(debugger, *EXPECTED, **target), EXPECTED.values()):
        commands.append(select)
        for expression, value in values.items():
            wanted[len(commands)] = debugger.pick(*value) if isinstance(value, tuple) else value
            commands.append(debugger.show(expression))
    said = debugger.run(*commands, **target)
    # GDB writes u"text" and u'Z'.
    printed = {index: re.sub(r"\bu(?=[\"'])", "", said[index].splitlines()[0]) for index in wanted}
    wrong = {
        commands[index]: line
        for index, line in printed.items()
        if not re.search(rf"(?<![\w.-]){re.escape(wanted[index])}$", line.strip())
    }
    assert not wrong
    assert not re.search("error: |Python Exception|\x1b", said.text)


@pytest.mark.parametrize(
    ("runtime", "debugger"),
    [
        *zip(RUNTIMES, (GDB, NEW_GDB, GDB)),
        *zip(RUNTIMES, (NEW_LLDB, LLDB, LLDB)),
        *zip(MONO_RELEASES, (GDB, LLDB, NEW_GDB, NEW_LLDB)),
    ],
    ids=str,
)
def test_live(runtime, debugger):
    with start(runtime) as process:
        check_everything(debugger, pid=process.pid)


@pytest.mark.parametrize("runtime", [NEWEST, DEBIAN_MONO], ids=str)
def test_core(runtime):
    with start(runtime) as process:
        core = process.core("kernel")
        for debugger in (GDB, LLDB):
            check_everything(debugger, core=core, exe=process.command[0])


@pytest.mark.parametrize("debugger", [GDB, LLDB], ids=str)
def test_lists_and_expressions(debugger):
    with start(NEWEST) as process:
        scopes, post = select_methods(debugger, "Scopes", "Post", pid=process.pid)
        said = debugger.run(
            "bt",
            scopes,
            debugger.pick("info locals", "frame variable"),
            post,
            debugger.pick("info args", "frame variable --no-locals"),
            "p this->total + amount * 2",
            "up",
            "p numbers[2] + triples[1].c",
            pid=process.pid,
        )
    assert re.search(r'Ledger\.Post ?\(this=0x\w+, amount=21, memo=u?"rent", balance=100, line=', said[0])
    assert sorted(re.findall(r"(\w+) = (\d+)", said[2])) == [("i", "50"), ("inner", "54"), ("outer", "4")]
    assert re.findall(r"^(?:\(.*?\) )?(\w+) = ", said[4], re.MULTILINE) == [
        "this",
        "amount",
        "memo",
        "balance",
        "line",
    ]
    assert said[5].split()[-1] == "84"
    assert said[7].splitlines()[0].split()[-1] == "36"


@pytest.mark.parametrize("debugger", [GDB, LLDB], ids=str)
@pytest.mark.parametrize("runtime", [RUNTIMES[0], DEBIAN_MONO], ids=str)
def test_breakpoint_condition(runtime, debugger):
    launch = command(runtime, SOURCE)
    line, condition = source_line(SOURCE, "sum"), "gone == 2 && outer == 2"
    said = debugger.run(
        debugger.pick(
            f"break Values.cs:{line} if {condition}", f"breakpoint set -y Values.cs:{line} -c '{condition}'"
        ),
        debugger.start,
        "p i",
        launch=launch,
    )
    assert said[2].splitlines()[0].split()[-1] == "2", said.text


@pytest.mark.parametrize(
    ("runtime", "debugger"), [(NEWEST, GDB), (RUNTIMES[0], LLDB), (DEBIAN_MONO, GDB)], ids=str
)
def test_class_that_is_loaded_later(runtime, debugger):
    up = debugger.pick("frame function Late.Run", "frame select 2")
    said = debugger.run(
        debugger.break_at("probe_stop"),
        debugger.start,
        up,
        debugger.pick("ptype *this->customer", "p this->customer"),
        "continue",
        up,
        "p this->customer->age",
        launch=command(runtime, SOURCE.with_name("Late.cs")),
    )
    assert debugger.pick("incomplete", "Customer") in said[3]
    assert said[6].splitlines()[0].split()[-1] == "36"


def test_status_names_monos_flag():
    with DEBIAN_MONO.start(DEBIAN_MONO.compile(SOURCE), options=["--debug"]) as process:
        assert re.search(
            r"Variables +none: .*--debug=mdb-optimizations", jitscope("status", "--pid", process.pid).stdout
        )
        assert not jitscope_json("status", "--pid", process.pid)["variables"]
    with start(DEBIAN_MONO) as process:
        status = jitscope_json("status", "--pid", process.pid)
    assert (status["variables"], status["variables_problem"]) == (True, None)
