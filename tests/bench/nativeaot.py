"""A large NativeAOT program: the NativeAOT compiler itself, as it is shipped."""

import sys

from harness import JITSCOPE, ROOT
from harness.measure import Report, median_seconds, silent

sys.path.append(str(ROOT / "tests" / "nativeaot"))
from aot_programs import Compiler  # noqa: E402


def main():
    older, ilc = Compiler(9).ilc, Compiler(10).ilc
    objdump = ["objdump", "-d", "-j", "__managedcode", ilc]
    with Report() as report:
        for what, words, status in [
            ("disasm, one method of the NativeAOT compiler", ["disasm", ilc, "ILCompiler.Program.Run"], 0),
            ("gcinfo, all of it", ["gcinfo", ilc], 0),
            ("disasm, all of it", ["disasm", ilc, "*"], 0),
            ("asmdiff, .NET 9's against 10's", ["asmdiff", older, ilc], 1),
        ]:
            (seconds,) = median_seconds(silent([JITSCOPE, *words], status), rounds=1, warm_up=False)
            report.figure(what, seconds * 1000, " ms")
        (seconds,) = median_seconds(silent(objdump), rounds=1, warm_up=False)
        report.figure("objdump -d, all of it, without names", seconds * 1000, " ms")


if __name__ == "__main__":
    main()
