"""What the recorded cores lack, through the command line."""

import struct

import pytest

from harness import jitscope, jitscope_json
from ia64_cores import GATE, NAT_VALUE, PAGE, POISON, skip
from ia64_scenes import Scene, call_from, through_library

ALTERNATE_STORE = 0x20000000004201E0


@pytest.fixture
def scene(tmp_path):
    return Scene(tmp_path)


def walk(scene, *options):
    (thread,) = jitscope_json("stack", *scene.target(), "--registers", *options, timeout=20)["threads"]
    return thread


def check(scene, true, *options, end="outermost"):
    """Gives the names of the frames."""
    thread = walk(scene, *options)
    assert end in thread["end"]
    assert [frame["pc"] for frame in thread["frames"]] == [frame["pc"] for frame in true]
    for found, wanted in zip(thread["frames"], true):
        assert found["sp"] == wanted["sp"]
        assert {name: found["registers"].get(name, "lost") for name in wanted["registers"]} == wanted[
            "registers"
        ]
    return [frame["function"] for frame in thread["frames"]]


def test_stop_in_a_system_call(scene):
    assert check(scene, scene.stop_in_leaf()) == ["system_call", "outer", "_start"]


@pytest.mark.parametrize("in_system_call", [False, True])
def test_a_signal_gives_back_the_scratch_registers_that_were_stored(scene, in_system_call):
    scene.machine[9] = None
    scene.handle_signal(scene.program["system_call_return"], in_system_call=in_system_call)
    scene.machine[9] = scene.machine[15] = scene.machine[16] = 0
    check(scene, scene.stop_in_leaf())
    shown = jitscope_json("registers", *scene.target(), 3)["registers"]
    assert (shown["r9"]["value"], shown["r15"]["value"]) == (None, "0x110f")
    assert shown.get("r16", {}).get("value") == (None if in_system_call else "0x1110")
    assert "r15" not in jitscope_json("registers", *scene.target(), 4)["registers"]


@pytest.mark.parametrize("stop", ["first slot", "bsp saved", "store switched"])
def test_stop_inside_the_trampoline(scene, stop):
    machine = scene.machine
    context = machine.deliver_signal(scene.program["system_call"] + 1, new_store=ALTERNATE_STORE)
    scene.core.write(context + 0x48, POISON if stop == "first slot" else machine.bsp)
    if stop == "store switched":
        scene.core.write(context + 0x50, machine.switch_store(ALTERNATE_STORE, 9)[1])
    offset = {"first slot": 0, "bsp saved": 0x20, "store switched": 0x90}[stop]
    names = check(scene, machine.stop(GATE["__kernel_sigtramp"] + offset))
    assert names == ["__kernel_sigtramp", "system_call", "outer", "_start"]


def test_a_call_through_a_null_pointer_is_unwound(scene):
    scene.handle_signal(0)
    names = check(scene, scene.stop_in_leaf())
    assert names == ["system_call", "handler", "__kernel_sigtramp", None, "outer", "_start"]


@pytest.mark.parametrize("unstored", [None, 0, 4, 13])
def test_stop_inside_a_function_that_switches_the_store(scene, unstored):
    machine = scene.machine
    machine.alloc(6, 1)
    machine[33], machine[34], machine[35] = machine.pfs, machine.br[0], machine.bsp
    if unstored is None:
        machine[36], machine[37] = machine.bsp, POISON
    else:
        machine[36], machine[37] = machine.switch_store(ALTERNATE_STORE, unstored)
    check(scene, machine.stop(scene.program["switches_before" if unstored is None else "switches_after"]))


@pytest.mark.parametrize("r4", [0x1234, None])
@pytest.mark.parametrize("spilled", [False, True])
def test_general_registers_parked_in_other_classes(tmp_path, r4, spilled):
    scene = Scene(tmp_path)
    machine = scene.machine
    machine[4] = r4
    machine[7] = None
    call_from(machine, scene.program["outer_return"])
    machine.alloc(4, 1)
    machine[33], machine[34] = machine.pfs, machine.br[0]
    f3, machine.fr[3] = machine.fr[3], machine.fr[2]
    machine.fr[2] = NAT_VALUE if r4 is None else 0x1003E << 64 | r4
    machine.br[6], machine.fr[40], machine[9] = machine[5], 0x1003E << 64 | machine[6], machine[7]
    machine[4] = machine[5] = machine[6] = machine[7] = POISON
    stop = scene.program["parks_stop"]
    if spilled:
        machine.call(stop)
        scene.core.write(machine.sp, machine.fr[2] % 2**64, machine.fr[2] >> 64)
        machine.fr[2], stop = 0, scene.program["spills_float_stop"]
    true = machine.stop(stop)[-3]["registers"]
    found = walk(scene)["frames"][-3]["registers"]
    assert (found["r4"], found["f2"]) == (true["r4"], true["f2"])
    assert found["f3"] != hex(f3)  # the procedure clobbers it, and its table does not say so
    # The call may have overwritten the scratch registers that the other three were parked in.
    scratch = ["r5", "r6", "r7"]
    assert [found.get(name, "lost") for name in scratch] == [
        "lost" if spilled else true[name] for name in scratch
    ]


@pytest.mark.parametrize(
    "descriptors, first",
    [
        ("03 e602 e401 e800 ec00 e100 2c", 32),  # times alone, in another order than the registers'
        ("4428 03 e602 e800 ec00 e100 2c", 40),  # R2 puts rp in r40, and the others follow
    ],
)
def test_save_registers_left_implicit(scene, descriptors, first):
    scene.describe_custom(descriptors)
    machine = scene.machine
    machine.alloc(16, 1)
    for number, value in enumerate([machine.br[0], machine.pfs, machine.sp, machine.pr, machine.unat], first):
        machine[number] = value
    machine.sp, machine.pr, machine.unat = machine.sp - 0x1230, 0x3F, 0x77
    machine.call(scene.program["custom_return"])
    assert check(scene, scene.stop_in_leaf()) == ["system_call", "custom", "outer", "_start"]


def test_shared_library_and_position_independent_program(tmp_path):
    scene, true = through_library(tmp_path)
    assert check(scene, true) == ["system_call", "outer", "handler", "outer", "_start"]


def test_a_library_is_found_in_the_sysroot_or_named(tmp_path):
    scene, true = through_library(tmp_path, "libdemo.so", tmp_path / "root")
    check(scene, true, "--sysroot", tmp_path / "root")
    check(scene, true[:1], end="/opt/libdemo.so")


@pytest.mark.parametrize("name", [None, "/gone/libdemo.so (deleted)"])
def test_table_only_in_memory(scene, name):
    library = scene.add_library()
    scene.core.load(library, name, dumped=True)
    call_from(scene.machine, library["handler_return"])
    library.path.unlink()
    check(scene, scene.stop_in_leaf())


def test_a_core_without_a_list_of_files(tmp_path):
    scene, true = through_library(tmp_path)
    scene.make_old()
    assert check(scene, true) == ["system_call", "outer", "handler", "outer", "_start"]


def call_custom(scene):
    scene.machine.alloc(4, 1)
    scene.machine[32], scene.machine[33] = scene.machine.br[0], scene.machine.pfs
    scene.machine.call(scene.program["custom_return"])
    return scene.stop_in_leaf()


@pytest.mark.parametrize(
    "descriptors, reason",
    [
        ("4620 00 22", "regions are too short"),
        ("", "regions are too short"),
        ("4620 00 2c a5", "copies state 5, which was never labelled"),
        ("4620 00 bb 2c", "descriptor at byte 3 (0xbb) is corrupt"),
        ("e400 2c", "descriptor at byte 0 (0xe4) is corrupt"),
        ("4620 00 2c f9 01 00 00", "descriptor at byte 4 (0xf9) is corrupt"),
        ("47ff 00 2c", "descriptor at byte 0 (0x47) is corrupt"),
        ("60 ff7f b8", "descriptor at byte 3 (0xb8) is cut short"),
        ("4620 00 f00700 2c", "says when it saves a register, but not where"),
        ("2c", "does not say where its return address is"),
        ("4420 00 2c", "without saving ar.pfs"),
        ("4621 00 2c", "corrupt"),
        ("4670 00 2c", "return address: its value was not saved"),
        ("4620 00 ff0101 2c", "special one of ABI 1, context 1"),
    ],
)
def test_wrong_descriptors_end_the_walk(scene, descriptors, reason):
    scene.describe_custom(descriptors)
    check(scene, call_custom(scene)[:2], end=reason)


def test_regions_may_leave_out_the_last_bundles_spare_slots(scene):
    scene.describe_custom("24")
    check(scene, scene.machine.stop(scene.program["custom"] + 0x12))


@pytest.mark.parametrize(
    "part, offset, word, reason",
    [
        ("info", 0, 7 << 48 | 2, "has version 7"),
        ("info", 0, 1 << 48 | 0x7FFFFFFF, "the limit is"),
        ("info", 0, 1 << 48 | 0x4000, "cannot read memory"),
        ("entry", 8, 0, "corrupt range"),
        ("entry", 16, 0x7000000, "cannot read memory"),
    ],
)
def test_a_corrupt_table_ends_the_walk(scene, part, offset, word, reason):
    entry, info = scene.entry_of("custom")
    scene.patch((entry if part == "entry" else info) + offset, struct.pack("<Q", word))
    check(scene, call_custom(scene)[:2], end=reason)
    listing = jitscope("unwindinfo", scene.program.path)
    assert reason in listing.stdout + listing.stderr
    assert "ends_in_call" in listing.stdout


def test_a_truncated_program_ends_the_walk(scene):
    true, target = scene.stop_in_leaf(), scene.target()
    with open(scene.program.path, "r+b") as file:
        file.truncate(PAGE)
    (thread,) = jitscope_json("stack", *target)["threads"]
    assert [frame["pc"] for frame in thread["frames"]] == [true[0]["pc"]]
    assert "unwind table" in thread["end"]


def test_a_return_address_beyond_its_procedure_ends_the_walk(scene):
    call_from(scene.machine, scene.program["ends_in_call_return"])
    assert check(scene, scene.stop_in_leaf()[:2], end="no unwind entry covers it")[1] == "ends_in_call"


def test_a_return_address_outside_all_code_is_no_frame(scene):
    scene.machine.br[0] = 0x1230
    check(scene, scene.stop_in_leaf()[:1], end="return address 0x1230 is not in any code")


def test_a_missing_page_ends_the_walk(scene):
    first_page = scene.machine.bsp - scene.machine.bsp % PAGE
    while scene.machine.bsp < first_page + PAGE + 256:
        call_from(scene.machine, scene.program["outer_return"])
    true = scene.stop_in_leaf()
    del scene.core.pages[first_page]
    thread = walk(scene)
    assert f"the core lacks address {first_page:#x}"[:-3] in thread["end"]
    assert 3 <= len(thread["frames"]) < 8
    assert [frame["pc"] for frame in thread["frames"]] == [
        frame["pc"] for frame in true[: len(thread["frames"])]
    ]


def test_a_frame_that_is_its_own_caller_ends_the_walk(scene):
    scene.describe_custom("4604 00 e00001 2c")  # rp in r4 and ar.pfs in r5, which nothing saves
    machine = scene.machine
    machine[4], machine[5] = scene.program["custom_return"], 0
    machine.call(scene.program["custom_return"])
    scene.stop_in_leaf()
    thread = walk(scene)
    assert "cycle" in thread["end"]
    assert [frame["function"] for frame in thread["frames"]] == ["system_call", "custom", "custom"]


def test_a_signal_context_that_leads_back_ends_the_walk(scene):
    context = scene.handle_signal(scene.program["system_call"], new_store=ALTERNATE_STORE)
    handler = scene.machine.frames[0]
    bsp, cfm = (int(handler["registers"][name], 16) for name in ("bsp", "cfm"))
    scene.core.write(context + 0x28, int(handler["pc"], 16), cfm)
    scene.core.write(context + 0x48, skip(bsp, cfm & 0x7F))
    scene.core.write(context + 0xC8 + 8 * 12, int(handler["sp"], 16))
    check(scene, scene.stop_in_leaf()[:3], end="cycle")
