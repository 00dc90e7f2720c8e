"""The check of includes that scripts/lint runs."""

import pytest

from harness import ROOT, run


@pytest.mark.parametrize(
    ("file", "header", "complaint"),
    [
        ("unwind/step.c", '"runtime/runtime.h"', None),
        ("runtime/mono/names.c", '"runtime/mono/mono.h"', None),
        ("support/text.c", '"isa/rule.h"', "support may not depend on isa"),
        ("format/pe.c", '"target/target.h"', "format may not depend on target"),
        ("unwind/step.c", '"runtime/mono/mono.h"', "only a runtime's own folder"),
        ("runtime/method.c", '"runtime/mono/mono.h"', "only a runtime's own folder"),
        ("include/jitscope/base.h", '"support/error.h"', "only public ones"),
        ("command/command.c", "<lldb/API/LLDB.h>", "no debugger's header"),
        ("new/thing.c", '"support/error.h"', "in no layer"),
    ],
)
def test_include(file, header, complaint, tmp_path):
    for name in (file, "runtime/mono/exports.txt"):
        (tmp_path / "core" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "core" / name).write_text(f"#include {header}\n")
    command = ["awk", "-f", ROOT / "scripts/lib/layers.awk", f"core/{file}"]
    said = run(command, cwd=tmp_path, status=1 if complaint else 0).stdout
    assert complaint in said if complaint else said == ""
