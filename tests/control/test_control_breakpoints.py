"""Breakpoints in C#, set with the debuggers' own commands."""

import re

import pytest

from harness import JIT_AT_ONCE, NEWEST, parse_backtrace
from shop import WRITABLE_CODE, Shop, writable_code

NEVER = 1_000_000


def hits(shop, listing):
    """Of each breakpoint that has been hit, in order."""
    pattern = shop.debugger.pick(r"already hit (\d+) time", r"(?m)^\d+: .*hit count = (\d+)")
    return [int(count) for count in re.findall(pattern, listing) if int(count)]


def count_without_stopping(shop, number):
    return shop.debugger.pick(f"ignore {number} {NEVER}", f"breakpoint modify -i {NEVER} {number}")


def listing(shop):
    return shop.debugger.pick("info breakpoints", "breakpoint list")


def test_every_call_hits_across_tiers_instantiations_and_threads(shop):
    out = shop.launch(
        "count",
        shop.break_at("@post"),
        shop.break_at("Shop.Ledger.Post"),
        "jitscope break Post(string, int)",
        shop.break_at("@memo"),
        *(count_without_stopping(shop, number) for number in (1, 2, 3, 4)),
        shop.debugger.start,
        listing(shop),
        optimize=True,
    )
    calls = int(re.search(r"calls (\d+)", out.text)[1])
    assert calls == 122
    assert hits(shop, out[-1]) == [calls, calls + 1, 1, 1]
    assert out.text.count("so that they take breakpoints") == (0 if shop.is_mono else 1)


def test_short_names_and_globs(shop):
    places = ["jitscope break Price", "jitscope break Program.Call*Back"]
    out = shop.launch("steps", *places, shop.debugger.start, "bt 1", "continue", "bt 1")
    stops = [parse_backtrace(out[index])[0].function for index in (3, 5)]
    assert stops == ["Shop.Item.Price", "Shop.Program.CalledBack"]


def test_a_loop_keeps_its_breakpoint_when_it_is_replaced_on_the_stack(shop):
    commands = [shop.break_at("@lap"), count_without_stopping(shop, 1), shop.debugger.start, listing(shop)]
    out = shop.launch("loop", *commands, optimize=True)
    assert hits(shop, out[-1]) == [out.text.count("lap ")] == [4]


def test_a_line_that_was_compiled_twice_is_hit_in_both_copies(shop):
    places = [shop.break_at("@copied-test"), shop.break_at("@copied-finally")]
    counting = [count_without_stopping(shop, number) for number in (1, 2)]
    commands = [*places, *counting, shop.debugger.start, listing(shop)]
    out = shop.launch("copies", *commands, optimize=True, env=JIT_AT_ONCE)
    # Like a C compiler, mcs starts the line of a `while` with a jump to its test.
    tests = 2 if shop.is_mono else int(re.search(r"calls (\d+)", out.text)[1])
    assert hits(shop, out[-1]) == [tests, 2]


def test_a_collection_does_not_make_a_breakpoint_stop_twice(shop):
    show = shop.debugger.show("count")
    with shop.runtime.start(shop.assembly(), "spin", **shop.recording_variables) as process:
        out = shop.debugger.run(shop.break_at("@tick"), *["continue", show] * 40, "detach", pid=process.pid)
        counts = [int(said.split()[-1]) for said in out[2:-1:2]]
        assert counts == list(range(counts[0], counts[0] + 40))
        assert process.finish() == 0


def test_second_run_disable_and_delete(shop):
    start = shop.debugger.start
    disable, delete = shop.debugger.pick(("disable 2", "delete 1"), ("br disable 2", "br delete 1"))
    out = shop.launch(
        "steps",
        shop.break_at("Program.Main"),
        shop.break_at("@price"),
        f"tbreak Shop.cs:{shop.line('last')}",
        *(start, "bt 1", "continue", "bt 1", "continue", "bt 1", "continue"),
        *(disable, start, "bt 1", "continue"),
        *(delete, start),
    )
    stops = [parse_backtrace(out[index])[0] for index in (4, 6, 8, 12)]
    names = ["Shop.Program.Main", "Shop.Item.Price", "Shop.Program.Steps", "Shop.Program.Main"]
    assert [frame.function for frame in stops] == names
    assert [frame.line for frame in stops[1:3]] == [shop.line("price"), shop.line("last")]
    assert out.text.count("total 28") == 3
    assert all("exited" in out[index] for index in (9, 13, 15))


def test_precompiled_library_method(shop):
    out = shop.launch("steps", shop.break_at("System.Console.WriteLine"), shop.debugger.start, "bt 2")
    callee, caller = parse_backtrace(out[2])[:2]
    assert callee.function == "System.Console.WriteLine"
    assert (caller.function, caller.line) == ("Shop.Program.Steps", shop.line("last"))


def test_unresolvable_breakpoints_say_why(shop):
    places = ["Shop.cs:9000", "Elsewhere.cs:3", "Shop.Ledger.Audit", "@first"]
    out = shop.launch("steps", *map(shop.break_at, places), shop.debugger.start)
    assert "Shop.cs has no code at or after line 9000" in out.text
    assert "no assembly loaded so far has Elsewhere.cs" in out.text
    assert "no assembly loaded so far has a method Shop.Ledger.Audit" in out.text


@pytest.mark.parametrize("runtime", [NEWEST], ids=str)
def test_condition(runtime, debugger):
    shop = Shop(runtime, debugger)
    place = shop.break_at("@posted")
    commands = debugger.pick([f"{place} if amount == 57"], [place, "breakpoint modify -c 'amount == 57' 1"])
    show = debugger.show("amount")
    out = shop.launch("attach", *commands, debugger.start, show, "continue")
    assert out[-2].split()[-1] == "57"
    assert "calls 101" in out.text and "exited" in out[-1]


@pytest.mark.parametrize("runtime", [NEWEST], ids=str)
def test_a_missing_pdb_is_named(runtime, debugger):
    shop = Shop(runtime, debugger)
    out = shop.launch(
        "steps", shop.break_at("@first"), shop.break_at("Item.Price"), debugger.start, debug=None
    )
    assert "there is no usable PDB for Shop.dll" in out.text
    assert "Shop.Item.Price" in out[2]


def test_attach_then_detach_leaves_the_process_as_it_was(shop):
    with shop.runtime.start(shop.assembly(), "attach") as process:
        out = shop.debugger.run(
            shop.break_at("@posted"),
            shop.debugger.shell(process.shell_line_to_resume()),
            "continue",
            "continue",
            "bt 2",
            shop.debugger.shell(f"cat /proc/{process.pid}/maps"),
            "detach",
            pid=process.pid,
        )
        assert re.search(r"Breakpoint 1\b", out[0])
        assert [frame.function for frame in parse_backtrace(out[4])[:2]] == [
            "Shop.Ledger<int>.Post",
            "Shop.Program.Attach",
        ]
        assert (WRITABLE_CODE in out[5]) != shop.is_mono
        process.wait_ready()
        assert process.lines == ["calls 101"]
        assert writable_code(process.pid) == []
        assert process.finish() == 0


def test_leaving_the_debugger_undoes_the_changes_too(shop):
    with shop.runtime.start(shop.assembly(), "attach") as process:
        shop.debugger.run(shop.break_at("@posted"), pid=process.pid)
        assert writable_code(process.pid) == []
        process.resume()
        assert process.lines == ["calls 101"]
