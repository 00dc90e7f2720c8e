"""Names and symbol files, against the libraries of .NET and Mono."""

from pathlib import Path

import pytest

from format_samples import (
    SAMPLE,
    assert_same_text,
    debian_mdb_files,
    listing,
    mdb_oracle,
    metadata_oracle,
    without_names,
    write_mdb,
)
from harness import CACHE, NEWEST, SCALE, compile_csharp, require, roslyn_files, run, tool


def conda_mono_files(release, pattern):
    folder = require(CACHE / "conda" / f"mono-{release}" / "lib" / "mono")
    files = sorted({path.resolve() for path in folder.rglob(pattern)})
    return files if SCALE > 1 else files[::8]


def assert_names_agree(assemblies):
    ours = run([tool("name_tokens"), *assemblies]).stdout
    assert ours.count("\n") > 50_000
    assert_same_text(ours, run(metadata_oracle("names", *assemblies)).stdout)


def assert_pdbs_agree(assemblies):
    ours = listing(*assemblies)
    assert "    IL_" in ours
    assert_same_text(ours, run(metadata_oracle("lines", *assemblies)).stdout)


def assert_mdbs_agree(files):
    ours = without_names(listing(*files))
    assert "    IL_" in ours
    assert_same_text(ours, run(mdb_oracle(*files)).stdout)


def test_every_name_in_the_framework():
    assert_names_agree(sorted(NEWEST.framework.glob("*.dll")))


def test_every_name_that_mcs_compiled():
    assert_names_agree([require(Path("/usr/lib/mono/4.5", name)) for name in ("mscorlib.dll", "mcs.exe")])


def test_pdbs_of_the_csharp_compiler():
    assert_pdbs_agree([path for path in roslyn_files() if path.suffix == ".dll"])


@pytest.mark.parametrize("debug", ["portable", "embedded"])
@pytest.mark.parametrize("optimize", [False, True])
def test_pdb_with_hidden_points_and_two_documents(debug, optimize):
    assert_pdbs_agree([compile_csharp(SAMPLE, debug=debug, optimize=optimize)])


@pytest.mark.parametrize("release", ["5.14", "6.12"])
def test_pdbs_of_mono(release):
    candidates = [
        pdb.with_suffix(suffix) for pdb in conda_mono_files(release, "*.pdb") for suffix in (".dll", ".exe")
    ]
    assert_pdbs_agree([path for path in candidates if path.exists()])


def test_every_mdb_of_debian():
    files = debian_mdb_files()
    assert len(files) > 100
    assert_mdbs_agree(files)


def test_mdbs_of_an_old_mono():
    assert_mdbs_agree(conda_mono_files("4.8", "*.mdb"))


def test_random_mdb_with_every_feature(tmp_path):
    assert_mdbs_agree([write_mdb(tmp_path / "random.mdb", 2000 * SCALE)])
