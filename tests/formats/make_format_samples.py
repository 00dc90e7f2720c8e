"""Makes the assemblies and symbol files in tests/fuzz/samples anew. Run it with tests on PYTHONPATH."""

import shutil
import tempfile
from pathlib import Path

import mdb_32_writer
from format_samples import PROGRAMS, SAMPLE, write_mdb
from harness import ROOT, Runtime, compile_csharp


def make_fuzz_samples(folder):
    anonymous = [f"-pathmap:{PROGRAMS}=/src,{ROOT}=/build"]
    shutil.copy(
        compile_csharp(SAMPLE, optimize=False, flags=anonymous).with_suffix(".pdb"), folder / "symbols"
    )
    write_mdb(folder / "symbols" / "Sample.mdb", 6)
    old = mdb_32_writer.write(mdb_32_writer.SAMPLE_SOURCES, mdb_32_writer.SAMPLE_METHODS)
    (folder / "symbols" / "Sample.mdb32").write_bytes(old)
    assembly = compile_csharp(SAMPLE, debug="embedded", flags=anonymous)
    with tempfile.TemporaryDirectory() as scratch:
        for name, options in [
            ("x64.dll", []),
            ("arm64.dll", ["--targetarch", "arm64", "--targetos", "linux"]),
            ("composite.dll", ["--composite"]),
        ]:
            shutil.copy(Runtime(10).crossgen([assembly], Path(scratch, name), *options), folder / "assembly")


if __name__ == "__main__":
    make_fuzz_samples(ROOT / "tests" / "fuzz" / "samples")
