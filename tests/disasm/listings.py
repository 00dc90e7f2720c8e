"""Reading what `jitscope disasm --json` prints, and checking it against objdump."""

import re

from harness import PROGRAMS, ROOT, compile_csharp, jitscope, jitscope_json, run

HERE = ROOT / "tests" / "disasm"


# What the methods of Named.cs refer to, when optimized.
EXPECTED = {
    "Uses.Calls": {
        ("method", "Uses.Twice(int)"),
        ("method", "Uses.Never(string)"),
        ("method", "Uses.Size<double>(double)"),
    },
    "Uses.Recurses": {("method", "Uses.Recurses(int)")},
    "Uses.Area": {("method", "IShape.Area(int)")},
    "Uses.Imports": {
        ("native", "getpid"),
        ("handle", "methodof(Uses.getpid())"),
        ("handle", "TrapReturningThreads"),
    },
    "Uses.Computes": {("helper", "System.Math.Sin"), ("helper", "System.Math.Cos")},
    "Uses.Allocates": {
        ("type", "System.Collections.Generic.Dictionary<string, Pair>"),
        ("type", "Pair[]"),
        ("helper", "CORINFO_HELP_NEWSFAST"),
        ("helper", "CORINFO_HELP_NEWARR_1_VC"),
    },
    "Uses.Casts": {("type", "Square"), ("helper", "CORINFO_HELP_CHKCASTCLASS_SPECIAL")},
    "Uses.Reflects": {("type", "typeof(System.Collections.Generic.List<int>)"), ("type", "typeof(int*)")},
    "Uses.Delegates": {("method", "Uses.Twice(int)"), ("helper", "delegate shuffle thunk")},
    "Uses.Speaks": {("string", r'"naïve \"quoted\"\n\u001b[31m"')},
    "Uses.Throws": {("string", '"only made when thrown"'), ("helper", "CORINFO_HELP_THROW")},
    "Uses.Indexes": {("string", '"abcdefgh"+0xc'), ("helper", "CORINFO_HELP_RNGCHKFAIL")},
    "Uses.Scales": {("constant", "2.718281828"), ("constant", "0.1f")},
    "Uses.Vectors": {("constant", "{1.0f, 2.0f, 3.0f, 4.5f}")},
    "Uses.Statics": {
        ("static", "Store.Count"),
        ("static", "Store.Total"),
        ("static", "Store.Pair+0x8"),
        ("static", "boxof(Store.Labelled)"),
    },
    "Uses.Stores": {("static", "Store.Thing"), ("helper", "CORINFO_HELP_ASSIGN_REF")},
    "Uses.Freezes": {("object", "objectin(Frozen.Cells)")},
    "Uses.Initializes": {("handle", "initflag(Late)"), ("type", "Late"), ("static", "Late.Value")},
    "Uses.Generics": {
        ("static", "Cache<Pair>.Hits"),
        ("static", "Cache<long>.Hits"),
        ("type", "Cache<long>"),
    },
    "Uses.Announces": {("type", "Announced<long>")},
    "Uses.Fresh<System.__Canon>": {
        ("handle", "lookup(System.Collections.Generic.List<!!0[]>)"),
        ("handle", "slotof(System.Collections.Generic.List<!!0[]>)"),
    },
    "Uses.Threads": {("handle", "threadstaticsof(PerThread)")},
    "Uses.Hashes": {
        ("folded", "System.Marvin.DefaultSeed:low"),
        ("folded", "System.Marvin.DefaultSeed:high"),
    },
    "Uses.Guards": {("handle", "GS cookie")},
}


def named_program():
    return compile_csharp(HERE / "Named.cs", PROGRAMS / "Probe.cs")


def methods(*arguments):
    return jitscope_json("disasm", *arguments)["methods"]


def method(*arguments):
    [found] = methods(*arguments)
    return found


def referents(listing):
    """The kind and the name of everything that a method refers to."""
    return {(item["kind"], item["name"]) for row in listing["instructions"] for item in row["references"]}


def texts(listing):
    return [" ".join(row["text"].split()) for row in listing["instructions"]]


def whole_listing(*source, pattern="*"):
    return jitscope("disasm", *source, pattern, "--bytes", "--no-arrows", "--no-source").stdout


def flaws(listing):
    return [line for line in listing.splitlines() if "; unnamed" in line or "; not understood" in line]


def encodings(listing):
    """The distinct instructions of a text listing, as bytes."""
    return sorted({bytes.fromhex(found) for found in set(re.findall(r"> +([0-9a-f]+) +[a-z]", listing))})


def assert_lengths_agree_with_objdump(instructions, folder):
    assert instructions
    path = folder / "code.bin"
    path.write_bytes(b"".join(instructions))
    dump = run(["objdump", "-D", "-z", "-b", "binary", "-m", "i386:x86-64", "--insn-width=15", path]).stdout
    assert "(bad)" not in dump
    assert [bytes.fromhex(found) for found in re.findall(r":\t([0-9a-f ]+)\t", dump)] == instructions
