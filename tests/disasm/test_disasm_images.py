"""Listings of ReadyToRun files, for each CPU that has a decoder."""

import pytest

from harness import NEWEST, SCALE
from harness.dotnet import packed_library
from listings import assert_lengths_agree_with_objdump, encodings, flaws, methods, referents, whole_listing

PATTERN = "*" if SCALE > 1 else "System.Convert.*"


@pytest.fixture(params=[("x64", "10.0.12"), ("arm64", "10.0.12"), ("arm", "8.0.6")], ids=lambda pack: pack[0])
def image(request):
    cpu, version = request.param
    return packed_library(f"linux-{cpu}", version)


def test_all_is_decoded_and_named(image):
    listing = whole_listing(image, pattern=PATTERN)
    assert listing.count(" bytes\n") > 200
    assert flaws(listing) == []


def test_cells_and_tables_are_named_alike_on_each_cpu(image):
    [listing] = [
        found
        for found in methods(image, "System.Convert.ChangeType", "--gc")
        if found["signature"] == "(object, System.TypeCode, System.IFormatProvider)"
    ]
    assert ("helper", "new System.InvalidCastException") in referents(listing)
    rows = listing["instructions"]
    table = next(item for row in rows for item in row["references"] if item["kind"] == "table")
    assert len(table["targets"]) == 19  # TypeCode.Empty to TypeCode.String
    assert set(table["targets"]) <= {row["offset"] for row in rows if row["label"]}
    assert any(row["live"] for row in rows)


def test_lengths_agree_with_objdump(tmp_path):
    listing = whole_listing(NEWEST.framework / "System.Private.CoreLib.dll", pattern=PATTERN)
    assert_lengths_agree_with_objdump(encodings(listing), tmp_path)
