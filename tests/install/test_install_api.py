"""Building against an installation."""

import random
import re
import shlex

import pytest

from gc_encoder import encode, random_method
from harness import exports, jitscope, run

EXAMPLE = "share/doc/jitscope/examples/live_slots"


def declared(headers):
    return {name for path in headers for name in re.findall(r"(?m)^JS_API [^(]*?(\w+)\(", path.read_text())}


def check_example(program, **options):
    """It lists the slots that an encoder which shares nothing with the library made live."""
    choose = random.Random("example")
    methods = (random_method(choose, "x64", 4) for _ in range(1000))
    method = next(it for it in methods if len(it["safepoints"]) > 3 and any("reg" in s for s in it["slots"]))
    lines = run([program, 4, encode(method, "x64", 4, choose).hex()], **options).stdout.splitlines()
    preserved = {"rbx", "rbp", "r12", "r13", "r14", "r15"}
    expected = [
        (offset, {method["slots"][slot].get("reg") for slot in live} & preserved)
        for offset, live in method["safepoints"]
    ]
    assert any(registers for _, registers in expected)
    assert [(int(line.partition(":")[0], 16), set(line.split()) & preserved) for line in lines] == expected
    assert "truncated" in run([program, 4, "ff"], status=1, **options).stderr


def test_example_with_pkg_config(prefix, tmp_path):
    def ask(*options):
        # pkg-config escapes each byte that is not ASCII, for a shell or make to undo.
        words = ["sh", "-c", f'eval "set -- $(pkg-config {" ".join(options)} jitscope)"; printf "%s\\n" "$@"']
        return run(words, env={"PKG_CONFIG_PATH": prefix / "lib" / "pkgconfig"}).stdout.splitlines()

    assert ask("--modversion") == jitscope("--version").stdout.split()[1:]
    source = prefix / EXAMPLE / "live_slots.c"
    run(["cc", "-Wall", "-Wextra", "-Werror", source, *ask("--cflags", "--libs"), "-o", tmp_path / "example"])
    check_example(tmp_path / "example", env={"LD_LIBRARY_PATH": prefix / "lib"})


def test_example_with_cmake(prefix, tmp_path):
    run(["cmake", "-S", prefix / EXAMPLE, "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}"])
    run(["cmake", "--build", tmp_path])
    check_example(tmp_path / "live_slots")


@pytest.mark.parametrize("compiler", ["cc -x c -std=c11", "c++ -x c++ -std=c++11"])
def test_each_header_stands_alone(prefix, compiler):
    headers = list(prefix.glob("include/jitscope/*.h"))
    assert headers
    strict = ["-pedantic", "-Wall", "-Wextra", "-Werror", "-fsyntax-only"]
    for header in headers:
        source = f"#include <jitscope/{header.name}>\n"
        run([*shlex.split(compiler), *strict, "-I", prefix / "include", "-"], input=source)


def test_libraries_export_their_headers_and_no_more(prefix):
    stand_in = prefix / "include" / "jitscope" / "coredistools.h"
    assert exports(prefix / "lib" / "libcoredistools.so") == declared([stand_in])
    assert exports(prefix / "lib" / "libjitscope.so") == declared(set(stand_in.parent.iterdir()) - {stand_in})


def test_plugins_export_only_their_entry_points(prefix):
    entry = re.compile(
        r"gdb_init_reader|plugin_is_GPL_compatible|js_gdb_\w+|jitscope_ia64_\w+|lldb::PluginInitialize\(.*"
    )
    plugins = list(prefix.glob("lib/jitscope/*.so"))
    assert len(plugins) == 3
    assert [name for plugin in plugins for name in exports(plugin) if not entry.fullmatch(name)] == []
