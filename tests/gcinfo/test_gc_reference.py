"""The decoder against 12,000 methods that .NET's own decoder read, and against damaged copies of them."""

import gzip
import json
import random
import re

import pytest

from harness import SCALE, jitscope, shared

FIELDS = ["header", "slots", "safepoints", "interruptible", "range_live", "indirect_live_table"]
FORMATS = [2, 3, 4]


def records(version, origin):
    with gzip.open(shared(f"data/gcinfo/gcinfo-v{version}-net{version + 6}-x64-{origin}.jsonl.gz")) as file:
        return [json.loads(line) for line in file]


def decode(blobs, version):
    text = "".join(f"{blob}\n" for blob in blobs)
    output = jitscope("gcinfo", "--hex", "-", "--format", version, "--arch", "x64", input=text).stdout
    results = [json.loads(line) for line in output.splitlines()]
    assert len(results) == len(blobs)
    return results


@pytest.mark.parametrize(("origin", "count"), [("r2r", 3000), ("jit", 1000)])
@pytest.mark.parametrize("version", FORMATS)
def test_every_field_matches(version, origin, count):
    expected = records(version, origin)
    assert len(expected) == count
    for record, result in zip(
        expected, decode([record["gcinfo"] for record in expected], version), strict=True
    ):
        assert result == {field: record[field] for field in FIELDS}, record["gcinfo"]


@pytest.mark.parametrize("version", FORMATS)
def test_a_truncated_blob_is_an_error_with_its_bit_offset(version):
    choose = random.Random(version)
    blobs = [record["gcinfo"] for record in records(version, "r2r")]
    cut = [blob[:-2] for blob in blobs] + [blob[: choose.randrange(0, len(blob), 2)] for blob in blobs]
    for blob, result in zip(cut, decode(cut, version), strict=True):
        found = re.search(r"truncated at bit (\d+)", result.get("error", ""))
        assert found, (blob, result)
        assert int(found[1]) <= len(blob) * 4


@pytest.mark.parametrize("version", FORMATS)
def test_a_damaged_blob_is_an_error_or_a_consistent_table(version):
    choose = random.Random(version)
    damaged = []
    for record in records(version, "r2r") * SCALE:
        blob = bytearray.fromhex(record["gcinfo"])
        for _ in range(choose.randint(1, 3)):
            blob[choose.randrange(len(blob))] ^= 1 << choose.randrange(8)
        damaged.append(blob.hex())
    results = decode(damaged, version)
    assert any("corrupt" in result.get("error", "") for result in results)
    for result in results:
        if "error" in result:
            assert re.search(r"at bit \d+", result["error"])
            continue
        tracked = sum("untracked" not in slot for slot in result["slots"])
        for *offsets, live in result["safepoints"] + result["range_live"]:
            assert max(offsets) <= result["header"]["code_length"]
            assert all(slot < tracked for slot in live)
