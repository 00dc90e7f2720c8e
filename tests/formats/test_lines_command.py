"""`jitscope lines`: finding the symbol file, refusing a wrong one, and what it prints."""

import os
import shutil
import struct

import pytest

import mdb_32_writer
from format_samples import SAMPLE, compile_mcs, write_mdb
from harness import compile_csharp, jitscope, jitscope_json, source_line

FORMAT_32 = mdb_32_writer.write(mdb_32_writer.SAMPLE_SOURCES, mdb_32_writer.SAMPLE_METHODS)


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "bin été 1"
    path.mkdir()
    return path


def install(assembly, folder):
    """Copies an assembly and its symbol file, and gives the copies."""
    symbols = assembly.with_suffix(".pdb" if assembly.suffix == ".dll" else ".exe.mdb")
    return [folder / shutil.copy(path, folder) for path in (assembly, symbols)]


def roslyn_sample(**options):
    # A PDB that cannot be found where it was built.
    return compile_csharp(SAMPLE, **{"optimize": False, "flags": ["-pathmap:/=/elsewhere/"], **options})


@pytest.fixture(params=["portable PDB", "mdb 50"])
def pair(request, folder):
    return install(
        roslyn_sample() if request.param == "portable PDB" else compile_mcs(SAMPLE, "-debug"), folder
    )


def methods(*arguments):
    return jitscope_json("lines", *arguments)["methods"]


def error_of(*arguments):
    result = jitscope("lines", *arguments, status=2)
    assert result.stdout == ""
    return result.stderr


def test_assembly_and_symbol_file_give_the_same(pair):
    assembly, symbols = pair
    report = jitscope_json("lines", assembly)
    assert report == jitscope_json("lines", symbols)
    assert (report["assembly"], report["symbols"]) == (str(assembly), str(symbols))
    (count,) = (method for method in report["methods"] if method["name"] == "Shop.Till.Count")
    assert count["signature"] == "(string, int[,])"
    lines = {row["line"] for row in count["rows"]}
    assert lines >= {source_line(SAMPLE, mark) for mark in ("first", "loop", "catch", "finally")}
    local = {local["name"]: local for local in count["locals"]}
    assert local.keys() >= {"total", "index", "error"}
    (loop,) = (row["il"] for row in count["rows"] if row["line"] == source_line(SAMPLE, "loop"))
    assert local["index"]["il_start"] <= loop < local["index"]["il_end"]


def test_scopes_lie_inside_their_parents(pair):
    (count,) = methods(pair[0], "Till.Count")
    nested = [scope for scope in count["scopes"] if scope["parent"] is not None]
    assert nested
    for scope in nested:
        parent = count["scopes"][scope["parent"]]
        assert parent is not scope
        assert parent["il_start"] <= scope["il_start"] <= scope["il_end"] <= parent["il_end"]


def test_choosing_methods(pair):
    assembly, _ = pair
    (post,) = methods(assembly, "Page.Post")
    assert post["name"] + post["signature"] == "Shop.Ledger<T>.Page<U>.Post<V>(T, U[], ref V)"
    assert methods(assembly, post["token"]) == methods(assembly, "Shop.*.Po?t") == [post]
    assert "no method in" in error_of(assembly, "Nothing")


def test_symbol_file_alone_has_tokens_for_names(pair):
    assembly, symbols = pair
    named = methods(assembly)
    assembly.unlink()
    assert methods(symbols) == [{**method, "name": None, "signature": None} for method in named]
    assert "give a token" in error_of(symbols, "Count")


def test_missing_symbol_file(pair):
    assembly, symbols = pair
    symbols.unlink()
    assert f"{assembly} has no symbol file" in error_of(assembly)


def test_stale_symbol_file(pair):
    assembly, symbols = pair
    rebuilt = (
        roslyn_sample(optimize=True) if assembly.suffix == ".dll" else compile_mcs(SAMPLE, "-debug", "-o+")
    )
    shutil.copy(rebuilt, assembly)
    assert f"{symbols}: it does not match {assembly.name}" in error_of(assembly)
    alone = jitscope("lines", symbols)
    assert "does not match" in alone.stderr
    assert "IL_0000" in alone.stdout and "Shop.Till" not in alone.stdout


@pytest.mark.parametrize("share", [0, 0.02, 0.5, 0.99])
def test_truncated_symbol_file(pair, share):
    assembly, symbols = pair
    os.truncate(symbols, int(symbols.stat().st_size * share))
    for path in pair:
        message = error_of(path)
        assert str(symbols) in message and ("truncated" if share else "empty") in message


def test_pipe_in_place_of_the_symbol_file(pair):
    assembly, symbols = pair
    symbols.unlink()
    os.mkfifo(symbols)
    assert "not a regular file" in error_of(assembly)


@pytest.mark.parametrize(("version", "said"), [((51, 0), "format 51"), ((50, 1), "format 50.1")])
def test_newer_mdb(folder, version, said):
    assembly, symbols = install(compile_mcs(SAMPLE, "-debug"), folder)
    data = symbols.read_bytes()
    symbols.write_bytes(data[:8] + struct.pack("<II", *version) + data[16:])
    assert f"{symbols}: it has Mono's {said}" in error_of(assembly)


def test_windows_pdb_is_named_with_the_remedy(folder):
    assembly, symbols = install(roslyn_sample(), folder)
    symbols.write_bytes(b"Microsoft C/C++ MSF 7.00\r\n\x1aDS" + bytes(100))
    assert "DebugType=portable" in error_of(assembly)


def test_stale_pdb_does_not_hide_a_good_mdb(folder):
    assembly, symbols = install(compile_mcs(SAMPLE, "-debug"), folder)
    shutil.copy(roslyn_sample().with_suffix(".pdb"), folder)
    assert jitscope_json("lines", assembly)["symbols"] == str(symbols)


def test_renamed_assembly_built_on_windows(folder):
    assembly, symbols = install(roslyn_sample(flags=["-pathmap:/=C:\\"]), folder)
    report = jitscope_json("lines", assembly.rename(folder / "Renamed.dll"))
    assert report["symbols"] == str(symbols)
    assert report["documents"][0]["path"] == "C:" + str(SAMPLE).replace("/", "\\")


def test_pdb_where_it_was_built(folder):
    built = compile_csharp(SAMPLE)
    assert jitscope_json("lines", shutil.copy(built, folder))["symbols"] == str(built.with_suffix(".pdb"))


def test_embedded_pdb(folder):
    assembly = shutil.copy(roslyn_sample(debug="embedded"), folder)
    assert jitscope_json("lines", assembly)["symbols"] == assembly
    assert methods(assembly) == methods(roslyn_sample())


def test_other_files_are_refused():
    assert "is not an assembly, a portable PDB or an .mdb file" in error_of(SAMPLE)


def test_every_field_of_an_mdb(tmp_path):
    report = jitscope_json("lines", write_mdb(tmp_path / "all.mdb", 1))
    first, second = "/src/café au lait/Ledger.cs", "C:\\src\\Page.aspx"
    assert report["documents"] == [
        {"path": first, "checksum": bytes(range(1, 17)).hex()},
        {"path": second, "checksum": None},
    ]
    (method,) = report["methods"]
    assert [method[key] for key in ("token", "name", "signature", "namespace", "error")] == [
        "0x06000001",
        "Shop.Books.Ledger.Post",
        "(int)",
        "Shop.Books",
        None,
    ]
    assert {
        key: [tuple(item.values()) for item in method[key]]
        for key in ("rows", "locals", "scopes", "captures")
    } == {
        "rows": [
            (0, first, 10, 5, 10, 6, False),
            (1, first, 10, 5, None, None, True),
            (400, second, 700, 9, 702, 30, False),
        ],
        "locals": [(0, "größe", 0, None, False), (1, "item", 1, 400, False)],
        "scopes": [("lexical", None, 0, 500), ("iterator body", 0, 1, 400)],
        "captures": [
            ("local", "total", "<total>0", 2),
            ("parameter", "amount", "<amount>1", 2),
            ("this", "this", "$this", None),
        ],
    }


def assert_is_the_format_32_sample(report):
    assert report["format"] == "mdb 32"
    assert [document["path"] for document in report["documents"]] == [
        source.path for source in mdb_32_writer.SAMPLE_SOURCES
    ]
    written = sorted(mdb_32_writer.SAMPLE_METHODS, key=lambda method: method.token)
    assert [int(method["token"], 16) for method in report["methods"]] == [method.token for method in written]
    for method, original in zip(report["methods"], written):
        source = mdb_32_writer.SAMPLE_SOURCES[original.source - 1]
        assert [(row["file"], row["line"], row["il"]) for row in method["rows"]] == [
            (source.path, *row) for row in original.rows
        ]
        assert [(local["slot"], local["name"]) for local in method["locals"]] == list(
            enumerate(original.local_names)
        )
        assert method["namespace"] == (None, *source.namespaces)[original.namespace]


def test_format_32_as_a_file(tmp_path):
    path = tmp_path / "MonoSymbolFile"
    path.write_bytes(FORMAT_32)
    assert_is_the_format_32_sample(jitscope_json("lines", path))
    assert [method["signature"] for method in methods(path, "Till.Count")] == ["(string)"]


def test_format_32_as_a_resource(tmp_path):
    (tmp_path / "symbols").write_bytes(FORMAT_32)
    resources = [f"-resource:{SAMPLE},Other", f"-resource:{tmp_path}/symbols,MonoSymbolFile"]
    report = jitscope_json("lines", compile_mcs(SAMPLE, *resources))
    assert report["symbols"] == report["assembly"]
    assert_is_the_format_32_sample(report)


def test_one_corrupt_method_spares_the_others(tmp_path):
    good, bad = (
        mdb_32_writer.Method(0x06000001, "A.Good()", 1, ((5, 0),)),
        mdb_32_writer.Method(0x06000002, "A.Bad()", 7, ((6, 0),)),
    )
    sources = [mdb_32_writer.Source("A.cs")] * 7
    data = bytearray(mdb_32_writer.write(sources, [good, bad]))
    struct.pack_into("<I", data, 24, 6)  # the count of sources
    (tmp_path / "symbols").write_bytes(data)
    first, second = methods(tmp_path / "symbols")
    assert (first["error"], len(first["rows"])) == (None, 1)
    assert second["rows"] == [] and "there is no source file 7" in second["error"]


def test_names_cannot_act_on_the_terminal(tmp_path):
    method = mdb_32_writer.Method(0x06000001, "\x1b[2J(\x1b[1m)", 1, ((5, 0),), ("\x1b]0;x\x07",))
    (tmp_path / "symbols").write_bytes(mdb_32_writer.write([mdb_32_writer.Source("\x1b[31m\n.cs")], [method]))
    text = jitscope("lines", tmp_path / "symbols").stdout
    assert "\x1b" not in text and text.count("\\x1b") == 4
