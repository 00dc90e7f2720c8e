"""NativeAOT programs as files, against the compiler's map and the linker's symbols."""

import re
import shutil
import struct
from collections import defaultdict
from xml.etree import ElementTree

import pytest

from aot_programs import ARM64, COMPILERS, SOURCE, Compiler, assembly
from harness import JITSCOPE, jitscope, jitscope_json, run, source_line

every_build = pytest.mark.parametrize("compiler", [*COMPILERS, ARM64], ids=str)
CHANGED_METHODS = {"Shop.Store.Pick", "Shop.Store.Tax", "Shop.Store.Discount"}


def symbols_of(program):
    """The names at each address."""
    names = defaultdict(list)
    for line in run(["nm", "--defined-only", f"{program}.dbg"]).stdout.splitlines():
        address, _, name = line.split()
        names[int(address, 16)].append(name)
    return names


def mapped_sizes(program, kind):
    nodes = ElementTree.parse(f"{program}.map.xml").getroot()
    return {node.get("Name"): int(node.get("Length")) for node in nodes.iter(kind)}


def letters(text):
    return re.sub("[^A-Za-z0-9]", "", text)


def own_name(name):
    """The last part of a name, without its generic arguments."""
    while (shorter := re.sub(r"(?<=[\w>])<[^<>]*>", "", name)) != name:
        name = shorter
    return letters(name.rpartition(".")[2])


@every_build
def test_every_method_is_as_the_map_says(compiler):
    program = compiler.build()
    symbols, code_sizes = symbols_of(program), mapped_sizes(program, "MethodCode")
    gc_sizes = mapped_sizes(program, "GCInfo")
    tables = jitscope("gcinfo", compiler.bare()).stdout
    found = re.findall(
        r"\] at (0x\w+)\n +GC info +format \d for \w+, (\d+) bytes.*\n +code +(\d+) bytes", tables
    )
    seen = set()
    for address, gc_size, code_size in found:
        names = [name for name in symbols[int(address, 16)] if name in code_sizes]
        assert names, address
        seen.update(names)
        # On arm64 a method's constants follow its code.
        assert int(code_size) == code_sizes[names[0]] or (
            compiler is ARM64 and int(code_size) < code_sizes[names[0]]
        )
        # The last few bits of GC info may be ones that no reader needs.
        assert gc_sizes[names[0]] - int(gc_size) in (0, 1), names
    assert seen == set(code_sizes)
    assert len(seen) > 2000


@every_build
def test_names_without_symbols_are_those_of_the_symbols(compiler):
    symbols = symbols_of(compiler.build())
    methods = jitscope_json("gcinfo", compiler.bare())["methods"]
    named = [method for method in methods if method["name"] != "[unnamed method]"]
    for method in named:
        spellings = [letters(name) for name in symbols[int(method["address"], 16)]]
        assert any(own_name(method["name"]) in spelling for spelling in spellings), method["name"]
    assert len(named) > 0.85 * len(methods)
    assert {"Shop.Ledger<T>.Post", "Shop.Ledger<T>.Page.Turn<U>"} <= {method["name"] for method in named}


@every_build
def test_symbols_name_the_rest_and_the_instantiations(compiler):
    methods = jitscope_json("gcinfo", compiler.build())["methods"]
    names = {method["name"] + (method["signature"] or "") for method in methods}
    assert not any("unnamed" in name for name in names)
    assert {
        "Shop.Ledger<int>.Post(int, System.Action)",
        "Shop.Ledger<System.__Canon>.Post(System.__Canon, System.Action)",
        "Shop.Ledger<long>.Page.Turn<double>(double, System.Action)",
        "Shop.Store.<>c.<Calls>b__5_0()",
        "Shop.Store.Post(string, int[], ref long, object)",
        "Probe.Call(delegate*<int, int>, int)",
    } <= names


def references(program, method):
    (listing,) = jitscope_json("disasm", program, method)["methods"]
    return {(found["kind"], found["name"]) for row in listing["instructions"] for found in row["references"]}


@every_build
def test_disasm_names_operands(compiler):
    from_contents = {
        ("string", '"frozen"'),
        ("type", "Shop.Ledger<int>"),
        ("type", "double[,]"),
        ("type", "System.Collections.Generic.Dictionary<string, Shop.Apple[]>"),
        ("method", "Shop.Store.Post(string, int[], ref long, object)"),
    }
    assert from_contents <= references(compiler.bare(), "Store.Objects")
    with_symbols = references(compiler.build(), "Store.Objects")
    assert from_contents | {("helper", "RhpNewFast")} <= with_symbols
    assert "unknown" not in {kind for kind, _ in with_symbols}
    assert ("static", "staticsof(Shop.Store)") in references(compiler.build(), "Store.Pick")
    assert ("constant", "0.19") in references(compiler.bare(), "Store.Tax")
    assert ("table", None) in references(compiler.bare(), "Store.Discount")


@pytest.mark.parametrize("compiler", [Compiler(8), Compiler(10)], ids=str)
def test_a_class_constructor_is_checked_for_its_own_type(compiler):
    found = references(compiler.build(changed=True), "Added.Count")
    assert {re.search(r"\((.*)\)", name)[1] for kind, name in found if kind in ("static", "handle")} == {
        "Shop.Added"
    }


def test_types_and_strings_are_those_of_the_symbols(compiler):
    symbols = symbols_of(compiler.build())
    listing = jitscope("disasm", compiler.bare(), "*", "--no-arrows").stdout
    operands = set(re.findall(r"\[(.*)\].* ; (type|string) (0x\w+)", listing))
    checked = 0
    for name, kind, address in operands:
        if kind == "string" and not re.fullmatch(r'"[\w ]{1,30}"', name, re.ASCII):
            continue
        prefix, expected = ("__Str_", letters(name)) if kind == "string" else ("_ZTV", own_name(name))
        if kind == "type" and (expected.islower() or not name[-1].isalnum()):
            continue  # a keyword, an array or an instantiation
        found = [symbol for symbol in symbols[int(address, 16)] if symbol.startswith(prefix)]
        assert any(expected in letters(symbol) for symbol in found), name
        checked += 1
    assert checked > 200


@every_build
def test_disasm_has_lines_clauses_and_liveness(compiler):
    (listing,) = jitscope_json("disasm", compiler.build(), "Store.Handlers", "--gc")["methods"]
    assert sorted({clause["kind"] for clause in listing["clauses"]}) == ["catch", "filter", "finally"]
    (call,) = (row for row in listing["instructions"] if "Store.Throw(" in row["text"])
    assert (call["file"], call["line"]) == (str(SOURCE), source_line(SOURCE, "try"))
    assert call["live"] or listing["untracked"]


def verdicts(a, b, status):
    found = defaultdict(set)
    for method in jitscope_json("asmdiff", a, b, status=status)["methods"]:
        found[method["verdict"]].add(method["name"])
    return found


@pytest.mark.parametrize("compiler", [Compiler(8), Compiler(10), ARM64], ids=str)
def test_asmdiff_finds_the_changes_and_not_what_moved(compiler):
    before, after = compiler.build(), compiler.build(changed=True)
    found = verdicts(before, after, status=1)
    assert found["different"] == CHANGED_METHODS
    assert not found["unresolved"] | found["only_a"]
    assert "Shop.Added.Count" in found["only_b"]
    assert len(found["same"]) > 1500
    places = [{names[0]: address for address, names in symbols_of(each).items()} for each in (before, after)]
    assert sum(places[1].get(name) != address for name, address in places[0].items()) > 5000


def test_two_builds_of_one_source_are_the_same(tmp_path):
    compiler = Compiler(10)
    again = tmp_path / "an\N{LATIN SMALL LETTER O WITH DIAERESIS}ther build" / "Store"
    again.parent.mkdir()
    # Data that is not packed lies elsewhere, and is found through relocations.
    compiler.make(assembly(), again, packs_data=False)
    assert set(verdicts(compiler.build(), again, status=0)) == {"same"}


def test_asmdiff_without_symbols_is_unsure_rather_than_wrong():
    compiler = Compiler(10)
    before, after = compiler.bare(), compiler.bare(changed=True)
    found = verdicts(before, after, status=1)
    assert found["different"] == CHANGED_METHODS
    assert found["same"]
    assert found["unresolved"]
    assert "without the program's .dbg file" in jitscope("asmdiff", before, after, status=1).stdout


def test_symbols_of_another_build_are_not_used(tmp_path):
    compiler = Compiler(10)
    program = shutil.copy(compiler.build(), tmp_path)
    shutil.copy(f"{compiler.build(changed=True)}.dbg", tmp_path)
    assert references(program, "Store.Objects") == references(compiler.bare(), "Store.Objects")


def test_refusals(tmp_path):
    program = Compiler(10).build()
    future = tmp_path / "Future"
    header = b"RTR\0" + struct.pack("<H", 16)
    future.write_bytes(program.read_bytes().replace(header, b"RTR\0" + struct.pack("<H", 99)))
    for command in (["gcinfo", future], ["disasm", future, "Main"], ["asmdiff", future, program]):
        assert (
            "has NativeAOT format 99.0; jitscope reads those of .NET 8 to 11"
            in jitscope(*command, status=2).stderr
        )
    assert "give the program itself" in jitscope("gcinfo", f"{program}.dbg", status=2).stderr
    assert "has no NativeAOT code" in jitscope("gcinfo", JITSCOPE, status=2).stderr


def test_a_large_program_that_was_really_published():
    """The compiler is itself a NativeAOT program, stripped, and linked by another linker."""
    ilc = Compiler(10).ilc
    methods = jitscope_json("gcinfo", ilc, "ILCompiler.Program.*")["methods"]
    assert "ILCompiler.Program.Run" in {method["name"] for method in methods}
    found = references(ilc, "ILCompiler.Program.Run")
    assert ("type", "ILCompiler.CompilerTypeSystemContext") in found
    assert sum(kind == "string" for kind, _ in found) > 10
