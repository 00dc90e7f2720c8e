"""Every field of every recorded frame, through the command line."""

import random

import pytest

from harness import SCALE, jitscope, jitscope_json
from ia64_cores import segments
from ia64_recorded import PROGRAMS, core_path, program_path, records, registers


def target(record):
    return ["--core", core_path(record), "--exe", program_path(record["program"])]


@pytest.mark.parametrize("name", PROGRAMS)
def test_every_frame_is_as_recorded(name):
    for record in records(name):
        threads = jitscope_json("stack", *target(record), "--registers")["threads"]
        assert [(thread["tid"], thread["end"], len(thread["frames"])) for thread in threads] == [
            (thread["tid"], "outermost", len(thread["frames"])) for thread in record["threads"]
        ], record["core"]
        for thread, recorded in zip(threads, record["threads"]):
            for level, (frame, true) in enumerate(zip(thread["frames"], recorded["frames"])):
                kind = "signal" if true["function"] == "__kernel_sigtramp" else "native"
                found = [frame[field] for field in ("pc", "sp", "function", "line", "kind", "registers")]
                wanted = [true["ip"], true["sp"], true["function"], true["line"], kind, registers(true)]
                assert found == wanted, f"frame {level} of {record['core']}"


def read_word(core, address):
    contents = core.read_bytes()
    (offset,) = (each.offset + address - each.address for each in segments(contents) if address in each)
    return int.from_bytes(contents[offset : offset + 8], "little")


@pytest.mark.parametrize("name", ["spill101", "rbs107", "signal108"])
def test_each_register_is_where_it_is_said_to_be(name):
    kinds = set()
    for record in random.Random(4).sample(records(name), 6):
        frames = record["threads"][0]["frames"]
        for level in {1, len(frames) - 1}:
            shown = jitscope_json("registers", *target(record), level)["registers"]
            for register, value in registers(frames[level]).items():
                place = shown[register]
                assert place["value"] == value
                if value is None or register in ("bsp", "cfm", "pr", "ec"):
                    continue
                kinds.add(place["in"])
                if place["in"] == "register":
                    assert registers(frames[0]).get(place["at"], value) == value
                else:
                    assert read_word(core_path(record), int(place["at"], 16)) == int(value, 16) % 2**64
    assert kinds == {"register", "memory", "backing store"}


def test_registers_names_a_frame_or_thread_that_is_not_there():
    words = ["registers", *target(records("threads109")[0])]
    assert "has no frame 500" in jitscope(*words, 500, status=2).stderr
    assert "no thread 7" in jitscope(*words, "--thread", 7, status=2).stderr
    assert "must be a number" in jitscope(*words, "top", status=2).stderr


def test_a_missing_program_is_named():
    (thread,) = jitscope_json("stack", "--core", core_path(records("mixed105")[-1]))["threads"]
    assert len(thread["frames"]) == 1
    assert "/test/mixed105" in thread["end"]


def test_damaged_cores_and_programs_end_with_a_reason(tmp_path):
    chance = random.Random(64)
    ends = set()
    for _ in range(150 * SCALE):
        record = chance.choice(records(chance.choice(["signal108", "rbs107", "mixed105"])))
        core = bytearray(core_path(record).read_bytes())
        program = bytearray(program_path(record["program"]).read_bytes())
        victim = chance.choice([core, program])
        written = [at for at in range(0x1000, len(victim) - 8, 8) if any(victim[at : at + 8])]
        for at in chance.sample(written, len(written) // chance.choice([3, 10, 50])):
            other = chance.choice(written)
            if chance.random() < 0.5:
                victim[at : at + 8] = victim[other : other + 8]
            else:
                victim[at + chance.randrange(8)] = chance.randrange(256)
        (tmp_path / "core").write_bytes(core)
        (tmp_path / "program").write_bytes(program)
        words = ["--core", tmp_path / "core", "--exe", tmp_path / "program"]
        (thread,) = jitscope_json("stack", *words, "--registers", timeout=20)["threads"]
        assert 1 <= len(thread["frames"]) < 1000
        ends.add(thread["end"])
        assert jitscope("unwindinfo", tmp_path / "program", status=None, timeout=20).returncode in (0, 2)
    assert len(ends) > 20
