"""Reading what `jitscope disasm --json` prints, and checking it against objdump."""

import re

from harness import PROGRAMS, ROOT, compile_csharp, jitscope, jitscope_json, run

HERE = ROOT / "tests" / "disasm"
OPTIMIZED = {"DOTNET_TieredCompilation": 0, "DOTNET_ReadyToRun": 0}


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
    path = folder / "code.bin"
    path.write_bytes(b"".join(instructions))
    dump = run(["objdump", "-D", "-z", "-b", "binary", "-m", "i386:x86-64", "--insn-width=15", path]).stdout
    assert "(bad)" not in dump
    assert [bytes.fromhex(found) for found in re.findall(r":\t([0-9a-f ]+)\t", dump)] == instructions
