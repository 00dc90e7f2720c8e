"""ReadyToRun images, against the map that their compiler writes."""

import re
import shutil
import struct
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import pytest

from format_samples import SAMPLE
from harness import (
    PROGRAMS,
    Runtime,
    compile_csharp,
    jitscope_json,
    program,
    roslyn_files,
    run,
    source_line,
    stack_threads,
    tool,
)
from harness.dotnet import packed_library

NET9, NET10 = Runtime(9), Runtime(10)
CATCH, FILTER, FINALLY, FAULT = range(4)
# Fixups that the runtime checks before it uses a method, and that no code refers to.
CHECKS = {0x2A, 0x2B, *range(0x30, 0x37)}
# C#'s keywords and the compiler's own names for the primitive types.
TYPE_NAMES = {
    **{
        name.lower(): name
        for name in ("Void", "Char", "SByte", "Byte", "Double", "String", "Object", "Decimal")
    },
    "short": "Int16",
    "int": "Int32",
    "long": "Int64",
    "nint": "IntPtr",
    "float": "Single",
    "ushort": "UInt16",
    "uint": "UInt32",
    "ulong": "UInt64",
    "nuint": "UIntPtr",
    "bool": "Boolean",
    "Bool": "Boolean",
    "UInt8": "Byte",
    "Int8": "SByte",
}


@dataclass
class Method:
    rva: int
    size: int
    name: str
    signature: str
    assembly: str
    parts: dict = field(default_factory=lambda: defaultdict(list))


class Image:
    """What tests/tools/list_image.c prints."""

    def __init__(self, path):
        self.methods, self.cells, self.notes = [], {}, []
        for line in run([tool("list_image"), path]).stdout.split("\n")[:-1]:
            kind, *values = line.split("\t")
            if kind == "method":
                self.methods.append(Method(int(values[0]), int(values[1]), *values[2:]))
            elif kind == "cell" and int(values[1]) not in CHECKS:
                self.cells[int(values[0])] = tuple(values[2:])
            elif kind == "note":
                self.notes.append(values[0])
            elif kind != "cell":
                self.methods[-1].parts[kind].append(
                    [int(text) if text.isdigit() else text for text in values]
                )

    def method(self, name):
        (found,) = (method for method in self.methods if method.name == name)
        return found


def read_map(path):
    """The methods' sizes and names, and the descriptions of the import cells, by RVA."""
    text = path.with_suffix(".map").read_text()
    methods = re.findall(
        r"^0x(\w+) \| 0x(\w+) \|.*?\| \.text +\| (.*?) +\(MethodWithGCInfo\)$", text, re.MULTILINE
    )
    cells = re.findall(
        r"^0x(\w+) \|.*?\| \.data +\| .*?-> ?SignaturePointer_(.*?)(?:  \(\S+\))?$", text, re.MULTILINE
    )
    return (
        {int(rva, 16): (int(size, 16), name) for rva, size, name in methods},
        {int(rva, 16): description for rva, description in cells},
    )


def words_in(name):
    """The compiler reorders a name's words, and adds assemblies and arities, so only counts compare."""
    words = Counter(TYPE_NAMES.get(word, word) for word in re.findall(r"[A-Za-z0-9]+", name))
    del words["System"]  # which it leaves off primitives
    return words


def assert_agrees_with_map(path, has_inline_data=False):
    image = Image(path)
    methods, cells = read_map(path)
    assert image.notes == []
    assert [method.rva for method in image.methods] == sorted(methods)
    for method in image.methods:
        size = methods[method.rva][0]
        assert method.size <= size if has_inline_data else method.size == size
        assert not words_in(method.name) - words_in(methods[method.rva][1]), (method, methods[method.rva])
    for rva, (kind, name) in image.cells.items():
        assert kind != "unknown", cells[rva]
        if kind in ("method", "type", "static") and "delegate*" not in name:
            bare = re.sub(r"^virtual |\(.*", "", name)
            assert not words_in(bare) - words_in(cells[rva]), (name, cells[rva])
        if cells[rva].startswith("ReadyToRunHelper_"):
            assert cells[rva] == f"ReadyToRunHelper_{name}"
    return image


def link_all(paths, folder):
    for path in paths:
        (folder / path.name).symlink_to(path)


@pytest.mark.parametrize(
    ("runtime", "options"),
    [
        (NET9, []),
        (NET10, []),
        (NET10, ["--targetarch", "arm64", "--targetos", "osx"]),
        (NET10, ["--targetarch", "arm", "--targetos", "linux"]),
        (NET10, ["--targetarch", "x64", "--targetos", "windows"]),
        (NET10, ["--opt-cross-module:*"]),
        (NET10, ["--inputbubble"]),
        (NET9, ["--composite"]),
        (NET10, ["--composite"]),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else str(value),
)
def test_library_agrees_with_the_compilers_map(runtime, options, tmp_path):
    names = ["System.Linq.dll", "System.Collections.dll"][: 2 if "--composite" in options else 1]
    inputs = [runtime.framework / name for name in names]
    link_all([path for path in runtime.framework.glob("*.dll") if path not in inputs], tmp_path)
    compiled = runtime.crossgen(inputs, tmp_path / "Compiled.dll", "--map", *options)
    image = assert_agrees_with_map(compiled, has_inline_data="arm64" in options)
    assert len(image.methods) > 900 and len(image.cells) > 900


@pytest.fixture(scope="module", params=[NET9, NET10], ids=str)
def sample(request, tmp_path_factory):
    assembly = compile_csharp(SAMPLE)
    folder = tmp_path_factory.mktemp("image")
    shutil.copy(assembly.with_suffix(".pdb"), folder)
    return assert_agrees_with_map(request.param.crossgen([assembly], folder / "Sample.dll", "--map"))


def test_names_in_full(sample):
    post = sample.method("Shop.Ledger<Shop.Coin>.Page<System.__Canon>.Post<Shop.Coin>")
    assert (post.signature, post.assembly) == ("(Shop.Coin, System.__Canon[], ref Shop.Coin)", "Sample.dll")
    assert sample.method("Shop.Coin.op_Explicit").signature == "(Shop.Coin) -> int"
    assert set(sample.cells.values()) >= {
        ("string", '"café"'),
        ("method", "System.Console.WriteLine(int)"),
        ("helper", "new System.Collections.Generic.List<Shop.Coin>"),
        ("helper", "new string[]"),
        ("helper", "RngChkFail"),
    }


def test_clauses_funclets_lines_and_variables(sample):
    count = sample.method("Shop.Till.Count")
    clauses = {kind: places for kind, *places in count.parts["clause"]}
    # The compiler copies the finally into the normal path, which leaves a fault handler.
    assert clauses.keys() == {FILTER, FAULT}
    filter_start, catch_start, finally_start = clauses[FILTER][4], clauses[FILTER][2], clauses[FAULT][2]
    assert count.parts["funclet"] == [[start] for start in sorted([filter_start, catch_start, finally_start])]
    assert clauses[FAULT][3] == count.size

    lines = {offset: line for offset, line, _ in count.parts["line"]}
    assert lines[0] == source_line(SAMPLE, "first")
    assert source_line(SAMPLE, "loop") in lines.values()
    assert lines[finally_start] == source_line(SAMPLE, "finally")
    assert {name for (name,) in count.parts["variable"]} >= {"text", "grid", "total"}


def assert_all_named(path, least):
    image = Image(path)
    assert image.notes == []
    assert len(image.methods) > least
    assert "unknown" not in {kind for kind, _ in image.cells.values()}
    for method in image.methods:
        handlers = {start for clause in method.parts["clause"] for start in (clause[3], clause[5]) if start}
        assert handlers == {start for (start,) in method.parts["funclet"]}, method.name


def test_all_of_corelib_is_named(runtime):
    assert_all_named(runtime.framework / "System.Private.CoreLib.dll", 30_000)


@pytest.mark.parametrize("pack", ["linux-arm/8.0.6", "linux-arm64/10.0.12"])
def test_all_of_an_arm_library_is_named(pack):
    assert_all_named(packed_library(*pack.split("/"), "System.Text.Json.dll"), 3000)


def test_a_fragment_of_an_arm64_function_is_no_funclet(tmp_path):
    """Only functions of over a megabyte have fragments, so a funclet's entry is made into one's."""
    packed_fragment = 2
    original = packed_library("linux-arm64", "10.0.12", "System.Collections.Concurrent.dll")
    method = next(each for each in Image(original).methods if len(each.parts["funclet"]) == 2)
    (first,), (second,) = method.parts["funclet"]
    contents = bytearray(original.read_bytes())
    starts = (re.escape(struct.pack("<I", method.rva + offset)) for offset in (0, first, second))
    (entries,) = re.finditer(b"(....)".join(starts), contents, re.DOTALL)
    struct.pack_into("<I", contents, entries.start(2), (second - first) | packed_fragment)
    (tmp_path / original.name).write_bytes(contents)
    (changed,) = (each for each in Image(tmp_path / original.name).methods if each.rva == method.rva)
    assert changed.parts["funclet"] == [[second]]


def test_async_methods_of_dotnet_11_are_named():
    image = Image(packed_library("linux-x64", "11.0.0"))
    assert [note for note in image.notes if "debug info" in note] == []
    signatures = {
        method.signature
        for method in image.methods
        if method.name.endswith("IndentedTextWriter.OutputTabsAsync")
    }
    assert signatures >= {"() async", "() async resumption"}


@pytest.mark.parametrize("other_corelib", [None, NET9], ids=str)
def test_missing_or_other_build_of_a_sibling_gives_no_wrong_name(other_corelib, tmp_path):
    compiled = NET10.crossgen([NET10.framework / "System.Linq.dll"], tmp_path / "Linq.dll", "--inputbubble")
    link_all(NET10.framework.glob("*.dll"), tmp_path)
    right = Image(compiled)
    (tmp_path / "System.Private.CoreLib.dll").unlink()
    if other_corelib:
        link_all([other_corelib.framework / "System.Private.CoreLib.dll"], tmp_path)
    alone = Image(compiled)
    cause = "is not the build that it was compiled with" if other_corelib else "No such file"
    assert any("System.Private.CoreLib.dll" in note and cause in note for note in alone.notes)
    named = [
        (ours, theirs)
        for ours, theirs in zip(alone.methods, right.methods)
        if not ours.name.startswith("[unnamed")
    ]
    assert len(named) > 100
    assert all(ours == theirs for ours, theirs in named)
    assert all(cell in (("unknown", ""), right.cells[rva]) for rva, cell in alone.cells.items())


def test_files_without_code_say_why(tmp_path):
    assert "PublishReadyToRun" in run([tool("list_image"), roslyn_files()[0]], status=2).stderr
    NET10.crossgen([compile_csharp(SAMPLE)], tmp_path / "All.r2r.dll", "--composite")
    assert (
        "composite image All.r2r.dll" in run([tool("list_image"), tmp_path / "Sample.dll"], status=2).stderr
    )


def outline(*source):
    """A method that nothing calls, so that a runtime knows nothing of its code."""
    (method,) = jitscope_json("disasm", *source, "Queue<System.__Canon>.Peek")["methods"]
    code = [instruction["bytes"] for instruction in method["instructions"]]
    calls = [instruction["text"] for instruction in method["instructions"] if "call" in instruction["text"]]
    assert "RngChkFail" in calls[-1]
    return method["name"], method["signature"], method["tier"], code, calls


@pytest.mark.parametrize("options", [[], ["--composite"]], ids=["plain", "composite"])
def test_images_in_a_process(options, tmp_path):
    assembly = program("Demo")
    shutil.copytree(assembly.parent, tmp_path, dirs_exist_ok=True)
    NET10.crossgen([assembly], tmp_path / ("Demo.r2r.dll" if options else "Demo.dll"), *options)
    with NET10.start(tmp_path / "Demo.dll") as process:
        frames = stack_threads("--pid", process.pid)[process.tid]["frames"]
        assert outline("--pid", process.pid) == outline(NET10.framework / "System.Private.CoreLib.dll")
    assert {(frame["function"], frame["line"], frame["tier"]) for frame in frames} >= {
        (function, source_line(PROGRAMS / "Demo.cs", mark), "ReadyToRun")
        for function, mark in [("Shop.Program.OnOrder", "order"), ("Shop.Program.Main", "main")]
    }
