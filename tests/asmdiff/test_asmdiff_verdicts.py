"""What counts as a change, of which class, and between which methods."""

import pytest

from harness import jitscope, jitscope_json
from made_snapshots import (
    ARM64,
    CONSTANT,
    FOLDED,
    HELPER,
    MEMORY,
    METHOD,
    STATIC,
    STRING,
    TABLE,
    TYPE,
    UNKNOWN,
    Body,
    Ref,
    compare,
    write,
)

CLASSES = ["registers", "frame", "padding", "constant", "callee", "structure"]
FRAME = ["push rbp", "mov rbp, rsp"]
CALL = "call . + 0x5000"


def switch(*targets):
    cases = ["one: mov eax, 1", "ret", "two: mov eax, 2", "ret"]
    return ["lea rcx, [rip + 0x100]", Ref(TABLE, None, MEMORY, targets), "jmp rcx", *cases]


CHANGES = {
    "register": ("registers", ["add eax, ebx"], ["add eax, ecx"]),
    "register that needs a prefix": ("registers", ["add eax, ebx"], ["add eax, r9d"]),
    "index": ("registers", ["mov eax, [rdi + rsi * 4]"], ["mov eax, [rdi + rdx * 4]"]),
    "write mask": ("registers", ["vaddps zmm0{k1}, zmm1, zmm2"], ["vaddps zmm0{k2}, zmm1, zmm2"]),
    "slot": ("frame", [*FRAME, "mov [rbp - 8], eax"], [*FRAME, "mov [rbp - 0x200], eax"]),
    "frame size": ("frame", ["sub rsp, 0x18"], ["sub rsp, 0x28"]),
    "field through rbp": ("constant", ["mov eax, [rbp + 8]"], ["mov eax, [rbp + 16]"]),
    "alignment": ("padding", ["top: dec eax", "jnz top"], ["nop dword ptr [rax]", "top: dec eax", "jnz top"]),
    "longer encoding": ("padding", ["vaddps xmm0, xmm1, xmm2"], ["{evex} vaddps xmm0, xmm1, xmm2"]),
    "longer branch": ("padding", ["jz end", "inc eax", "end:"], ["{disp32} jz end", "inc eax", "end:"]),
    "number": ("constant", ["imul eax, eax, 16777611"], ["imul eax, eax, 16777612"]),
    "sign extension": ("constant", ["mov eax, -1"], ["mov rax, -1"]),
    "string": ("constant", ["mov edi, 1", Ref(STRING, '"a"')], ["mov edi, 1", Ref(STRING, '"b"')]),
    "double behind the same bytes": (
        "constant",
        ["addsd xmm0, [rip + 8]", Ref(CONSTANT, "1.5", MEMORY)],
        ["addsd xmm0, [rip + 8]", Ref(CONSTANT, "2.5", MEMORY)],
    ),
    "address for a number": ("constant", ["mov edi, 0x400000", Ref(UNKNOWN)], ["mov edi, 7"]),
    "helper behind the same bytes": ("callee", [CALL, Ref(HELPER, "NEW")], [CALL, Ref(HELPER, "BOX")]),
    "callee in a register": (
        "callee",
        [CALL, Ref(HELPER, "NEW")],
        ["mov eax, 1", Ref(HELPER, "BOX"), "call rax"],
    ),
    "operator": ("structure", ["add eax, ebx"], ["sub eax, ebx"]),
    "width": ("structure", ["add eax, ebx"], ["add rax, rbx"]),
    "lock": ("structure", ["inc dword ptr [rax]"], ["lock inc dword ptr [rax]"]),
    "tail call": ("structure", [CALL, Ref(METHOD, "F()")], ["jmp . + 0x5000", Ref(METHOD, "F()")]),
    "branch target": (
        "structure",
        ["jz x", "x: inc eax", "y: dec ebx"],
        ["jz y", "x: inc eax", "y: dec ebx"],
    ),
    "switch targets": ("structure", switch("one", "two", "two"), switch("one", "one", "two")),
}

NOISE = {
    "address": (
        ["movabs rdi, 0x7f0000000010", Ref(TYPE, "T")],
        ["movabs rdi, 0x7f1111111110", Ref(TYPE, "T")],
    ),
    "form of a call": ([CALL, Ref(METHOD, "F()")], ["call [rip + 0x4000]", Ref(METHOD, "F()", MEMORY)]),
    "call through a register": (
        ["call [rip + 0x4000]", Ref(HELPER, "F", MEMORY)],
        ["movabs rax, 0x7f1111111110", Ref(HELPER, "F"), "call rax"],
    ),
    "form of an address": (
        ["mov edi, 0x41000000", Ref(TYPE, "T"), ".p2align 4", "top: dec eax", "jnz top"],
        ["movabs rdi, 0x7f1111111110", Ref(TYPE, "T"), ".p2align 4", "top: dec eax", "jnz top"],
    ),
    "number that looked like an address": (["mov edi, 0x400000", Ref(UNKNOWN)], ["mov edi, 0x400000"]),
    "folded seed": (["mov eax, 0x1234", Ref(FOLDED, "Seed")], ["mov eax, 0x9876", Ref(FOLDED, "Seed")]),
}


@pytest.mark.parametrize("case", CHANGES)
def test_each_change_has_one_class_that_can_be_ignored_alone(tmp_path, case):
    change, a, b = CHANGES[case]
    a, b = [*a, "ret"], [*b, "ret"]
    others = ",".join(other for other in CLASSES if other != change)
    method = compare(tmp_path, a, b, "--ignore", others)
    assert (method["verdict"], method["changes"]) == ("different", [change])
    jitscope("asmdiff", "a.snap", "b.snap", cwd=tmp_path, status=1)
    jitscope("asmdiff", "a.snap", "b.snap", "--ignore", change, cwd=tmp_path, status=0)


@pytest.mark.parametrize("case", NOISE)
def test_what_differs_by_run_is_no_change(tmp_path, case):
    assert compare(tmp_path, *NOISE[case])["verdict"] == "same"


def test_what_is_not_understood_is_never_the_same(tmp_path):
    undecodable = Body(["ret", "from: .byte 0x06, 0x07", "to:"], gaps=[("from", "to", 0)])
    unnamed = [CALL, Ref(UNKNOWN)]
    for a, b in [
        (undecodable,) * 2,
        ([".byte 0x06"],) * 2,
        ([CALL],) * 2,
        (unnamed, [CALL, Ref(METHOD, "F()")]),
    ]:
        assert compare(tmp_path, a, b)["verdict"] == "unresolved"
    jitscope("asmdiff", "a.snap", "b.snap", cwd=tmp_path, status=0)
    jitscope("asmdiff", "a.snap", "b.snap", "--strict", cwd=tmp_path, status=1)
    assert compare(tmp_path, [*unnamed, "inc eax"], [*unnamed, "dec eax"])["verdict"] == "different"


def test_data_is_not_compared_as_code(tmp_path):
    a, b = (Body(["ret", f"from: .quad {value}", "to:"], gaps=[("from", "to", 1)]) for value in (6, 0x7F00C3))
    assert compare(tmp_path, a, b)["verdict"] == "same"


@pytest.mark.parametrize("inserted", [[0], [150], [3, 140, 299]])
def test_added_instructions_that_shift_every_branch_are_the_only_changes(tmp_path, inserted):
    def code(additions):
        lines = []
        for block in range(300):
            lines += [f"block{block}:", *["cdq"] * (block in additions)]
            lines += [f"cmp eax, {block % 7}", f"jz block{block * 37 % 300}", "mov ebx, eax"]
        return lines

    method = compare(tmp_path, code([]), code(inserted))
    changed = [line for line in method["lines"] if line["changes"]]
    assert [(line["a"], line["b"]["text"]) for line in changed] == [(None, "cdq")] * len(inserted)


def test_a_wider_try_region_is_a_change(tmp_path):
    lines = ["early: inc eax", "late: dec eax", "end: ret", "handler: ret", "last:"]
    a, b = (Body(lines, clauses=[(2, start, "end", "handler", "last")]) for start in ("late", "early"))
    assert compare(tmp_path, a, b)["changes"] == ["structure"]


def test_arm64(tmp_path):
    def code(register="x1", slot=16, operator="add", callee="F()"):
        frame = ["mov x29, sp", f"str x0, [x29, #{slot}]", f"add x3, x29, #{slot}", f"ldr x4, [sp], #{slot}"]
        return [
            *frame,
            f"top: {operator} x0, x0, {register}",
            "cbz x0, top",
            "bl . + 0x4000",
            Ref(METHOD, callee),
        ]

    edits = {"registers": {"register": "x2"}, "frame": {"slot": 24}, "structure": {"operator": "sub"}}
    assert compare(tmp_path, code(), code(), cpu=ARM64)["verdict"] == "same"
    for change, edit in {**edits, "callee": {"callee": "G()"}}.items():
        assert compare(tmp_path, code(), code(**edit), cpu=ARM64)["changes"] == [change]


def test_a_second_baseline_cancels_only_what_differs_by_run(tmp_path):
    def code(seed, factor=31):
        return [f"mov rax, {seed}", f"imul eax, eax, {factor}", "ret"]

    baseline = ["--baseline", write(tmp_path / "again.snap", Body(code(0x1122334455)))]
    assert compare(tmp_path, code(0x9988776655), code(5))["verdict"] == "different"
    assert compare(tmp_path, code(0x9988776655), code(5), *baseline)["verdict"] == "same"
    edited = compare(tmp_path, code(0x9988776655), code(5, factor=33), *baseline)
    assert [line["b"]["changed"] for line in edited["lines"] if line["changes"]] == [["0x21"]]


def test_code_that_is_unstable_in_the_baseline_is_flagged_and_not_masked(tmp_path):
    first, second, third = ["inc eax"], ["add eax, 1"], ["dec eax"]
    baseline = ["--baseline", write(tmp_path / "again.snap", Body(second))]
    methods = [compare(tmp_path, first, b, *baseline) for b in (first, second, third)]
    assert [method["verdict"] for method in methods] == ["same", "same", "different"]
    assert all(method["unstable"] for method in methods)


def test_methods_pair_by_name_signature_and_tier_and_twins_by_content(tmp_path):
    def body(number, name, signature="()", tier="Tier-1", assembly="App.dll"):
        return Body([f"mov eax, {number}"], name, signature, tier, assembly)

    common = [body(1, "F"), body(2, "F", "(int)"), body(3, "F", tier="Tier-0"), body(4, "G<int>")]
    common += [body(number, "Stub") for number in range(5, 9)]
    a = [*common, body(9, "G<long>"), body(1, "F", tier="Tier-1 OSR"), body(10, "Moved", assembly="Old.dll")]
    a += [body(11, "H", tier="Tier-0"), body(12, "H")]
    b = [*reversed(common), body(9, "G<byte>"), body(10, "Moved"), body(12, "H", tier="Optimized")]
    report = jitscope_json("asmdiff", write(tmp_path / "a", *a), write(tmp_path / "b", *b), status=1)
    odd = [(m["name"], m["tier_a"], m["verdict"]) for m in report["methods"] if m["verdict"] != "same"]
    assert odd == [
        ("F", "Tier-1 OSR", "only_a"),
        ("G<byte>", None, "only_b"),
        ("G<long>", "Tier-1", "only_a"),
        ("H", "Tier-0", "only_a"),
    ]
    assert report["totals"]["same"] == len(common) + 2
    jitscope("asmdiff", "a", "b", "--ignore-one-sided", cwd=tmp_path, status=0)
    assert len(jitscope_json("asmdiff", "a", "b", "F(int)", cwd=tmp_path)["methods"]) == 1


def test_generated_names_pair_after_they_were_renumbered(tmp_path):
    def side(name, present, called, lambda_number=0):
        bodies = [Body(["ret"], f"App.<Run>d__{ordinal}.MoveNext") for ordinal in present]
        run = ["mov edi, 1", Ref(TYPE, f"App.<Run>d__{called}")]
        run += ["mov esi, 1", Ref(STATIC, f"App.<>c.<>9__{called}_{lambda_number}")]
        return write(tmp_path / name, *bodies, Body(run, "App.Run"))

    def verdicts(a, b):
        return [method["verdict"] for method in jitscope_json("asmdiff", a, b, status=None)["methods"]]

    assert verdicts(side("a", [9], 9), side("b", [10], 10)) == ["same", "same"]
    assert verdicts(side("a", [9], 9), side("b", [10], 10, lambda_number=1)) == ["same", "different"]
    assert verdicts(side("a", [9, 10], 9), side("b", [9, 10], 10)) == ["same", "same", "different"]


def test_arm64_skips_the_zeros_of_an_address(tmp_path):
    def code(*shifts, name="App.Field", last="x0"):
        lines = []
        for shift in shifts:
            register = last if shift == shifts[-1] else "x0"
            lines += [f"{'movk' if lines else 'movz'} {register}, #0x1234, lsl #{shift}", Ref(STATIC, name)]
        return [*lines, "ldr x1, [x0]", "cbz x1, done", "add x1, x1, #1", "done: ret"]

    def changes(edited):
        return compare(tmp_path, code(0, 16, 32), edited, cpu=ARM64)["changes"]

    assert changes(code(0, 32)) == changes(code(16, 32)) == []
    assert changes(code(0, 32, name="App.Other")) == ["constant"]
    assert "structure" in changes(code(0, 32, last="x2"))
