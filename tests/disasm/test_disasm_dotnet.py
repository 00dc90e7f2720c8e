"""Listings of .NET methods."""

import re
from pathlib import Path

import pytest

from harness import (
    NEWEST,
    OPTIMIZED,
    PROGRAMS,
    RUNTIMES,
    SCALE,
    compile_csharp,
    csharp_compiler,
    jitscope,
    source_line,
)
from listings import (
    EXPECTED,
    HERE,
    assert_lengths_agree_with_objdump,
    encodings,
    flaws,
    method,
    methods,
    named_program,
    referents,
    texts,
    whole_listing,
)


@pytest.fixture(scope="module")
def optimized(runtime):
    with runtime.start(named_program(), env=OPTIMIZED) as process:
        yield "--pid", process.pid


@pytest.fixture(scope="module")
def tiered(runtime):
    with runtime.start(named_program()) as process:
        yield "--pid", process.pid


def test_everything_is_named(optimized):
    found = {listing["name"]: referents(listing) for listing in methods(*optimized, "Uses.*")}
    assert {name: wanted - found[name] for name, wanted in EXPECTED.items() if wanted - found[name]} == {}
    assert [name for name, named in found.items() if "unknown" in dict(named)] == []
    assert any("<PrivateImplementationDetails>" in name for _, name in found["Uses.ReadsData"])


def test_unoptimized_and_dynamic_code_is_named(tiered):
    listings = methods(*tiered, "Uses.*")
    assert len(listings) > len(EXPECTED)
    assert [listing["name"] for listing in listings if "unknown" in dict(referents(listing))] == []
    assert ("string", '"made at run time"') in referents(method(*tiered, "Emitted"))


def test_precompiled_code_is_named_as_in_its_file(runtime, tiered):
    name = "System.Number.UInt32ToDecStr"
    in_file = methods(runtime.framework / "System.Private.CoreLib.dll", name)
    loaded = [listing for listing in methods(*tiered, name) if listing["tier"] == "ReadyToRun"]
    assert "method" in dict(set().union(*map(referents, in_file)))
    assert list(map(texts, loaded)) == list(map(texts, in_file))


def test_a_name_finds_what_a_glob_does(tiered):
    for name in (
        "Generic.List.Add",
        "Dictionary<System.__Canon, Pair>..ctor",
        "Enumerator.MoveNext",
        "IList.Clear",
    ):
        plain, by_glob = (methods(*tiered, start + name) for start in ("", "*."))
        assert [listing["address"] for listing in plain] == [listing["address"] for listing in by_glob]


def test_a_stub_without_il_is_listed_without_lines(runtime, tiered):
    stub = "*IL_STUB_PInvoke*" if runtime.major < 11 else "Uses.atoi"
    rows = [row for listing in methods(*tiered, stub) for row in listing["instructions"]]
    assert any(row["kind"] == "call" for row in rows)
    assert {row["line"] for row in rows} == {None}


def test_a_stub_without_a_record_is_listed_to_its_jump(optimized):
    rows = method(*optimized, "Uses.Delegates")["instructions"]
    thunk = next(row["comment"].split()[1] for row in rows if "shuffle thunk" in row["text"])
    kinds = [row["kind"] for row in method(*optimized, thunk)["instructions"]]
    assert len(kinds) > 2
    assert kinds.index("jump") == len(kinds) - 1


def test_a_switch_leads_to_its_cases(optimized):
    rows = method(*optimized, "Uses.Switches")["instructions"]
    [table] = [item for row in rows for item in row["references"] if item["kind"] == "table"]
    text_at = {row["offset"]: row["text"] for row in rows}
    numbers = [int(text_at[target].rpartition(" ")[2], 16) for target in table["targets"]]
    assert numbers == [101, 202, 303, -1, 505, 606]


def test_source_lines_regions_and_variables(tiered):
    text = jitscope("disasm", *tiered, "Uses.Catches").stdout
    line = source_line(HERE / "Named.cs", "try")
    assert f"; Named.cs:{line}  return Twice(n); // @try\n" in text
    regions = re.findall(r"; ((?:end of|try|filter|catch|finally) .*)", text)
    assert [region for region in regions if region.endswith(" 1")] == [
        "try 1",
        "end of try 1",
        "filter for try 1",
        "catch for try 1",
        "end of handler for try 1",
    ]
    assert "finally for try 2" in regions
    assert re.search(r"\[rbp-0x\w+\], edi +; n\n", text)


def test_liveness_follows_a_reference_across_a_call(optimized):
    rows = method(*optimized, "Uses.Keeps", "--gc")["instructions"]
    call = next(index for index, row in enumerate(rows) if "Uses.Twice" in row["text"])
    holder = next(
        re.match(r"mov +(\w+), rax", row["text"]) for row in rows[:call] if row["text"].endswith(", rax")
    )
    assert holder[1] in rows[call]["live"].split()
    assert {row["live"] for row in method(*optimized, "Uses.Keeps")["instructions"]} == {None}


def test_a_snapshot_and_cores_list_as_the_process_does(runtime, tmp_path):
    def listing(*source):
        return jitscope("disasm", *source, "Uses.*", "--gc").stdout

    with runtime.start(named_program(), env=OPTIMIZED) as process:
        live = listing("--pid", process.pid)
        jitscope("snapshot", "-o", tmp_path / "saved", "--pid", process.pid)
        # The dumps of .NET 8 leave out the cells of interface calls.
        small = listing("--core", process.core("createdump"))
        lost = set(live.splitlines()) - set(small.splitlines())
        assert len(lost) == small.count("; unnamed") <= (runtime.major == 8)
        assert listing("--core", process.core("kernel")) == live
    # Only the process knows the names of variables.
    assert re.sub(r" +;.*", "", listing(tmp_path / "saved")) == re.sub(r" +;.*", "", live)


def test_lengths_agree_with_objdump_on_vector_code(optimized, tmp_path):
    listing = whole_listing(*optimized)
    assert "not understood" not in listing
    if "avx512f" in Path("/proc/cpuinfo").read_text():
        assert "zmm" in listing
    assert_lengths_agree_with_objdump(encodings(listing), tmp_path)


@pytest.mark.parametrize("chosen", RUNTIMES if SCALE > 1 else [NEWEST], ids=str)
def test_all_of_the_compiler_is_decoded_and_named(chosen, tmp_path):
    with chosen.start(*csharp_compiler(), env=OPTIMIZED) as process:
        listing = whole_listing("--pid", process.pid)
    assert listing.count(" bytes\n") > 8000
    assert flaws(listing) == []
    assert_lengths_agree_with_objdump(encodings(listing), tmp_path)


def test_statics_are_not_mistaken_for_what_they_hold(runtime, tmp_path):
    fillers = {
        "Guid": "Guid.NewGuid()",
        "long": "Random.Shared.NextInt64() >> Random.Shared.Next(64)",
        "short": "(short)Random.Shared.Next()",
        "nint": "typeof(Guid).TypeHandle.Value",
    }
    fields = {f"{kind}{index}": kind for index in range(300) for kind in fillers}
    source = tmp_path / "Statics.cs"
    source.write_text(
        "using System; static class Data {\n"
        + "".join(f"public static {kind} {name};\n" for name, kind in fields.items())
        + "} static class Statics { static void Main() { Data.long0 = 1; Fill(); Probe.Stop(); }\n"
        + "[System.Runtime.CompilerServices.MethodImpl(8)] static void Fill() {\n"
        + "".join(f"Data.{name} = {fillers[kind]};\n" for name, kind in fields.items())
        + "} }"
    )
    with runtime.start(compile_csharp(source, PROGRAMS / "Probe.cs"), env=OPTIMIZED) as process:
        found = referents(method("--pid", process.pid, "Statics.Fill"))
    assert {("static", f"Data.{name}") for name in fields} <= found
