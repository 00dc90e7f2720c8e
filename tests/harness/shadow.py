"""Checking the callers at every instruction against a shadow call stack, with tests/tools/shadow_step.c."""

import json
import re

from .cli import run, tool
from .places import SCALE


def check_each_step(arguments, *, is_excused=lambda failure: False, **options):
    """Gives the tool's report. Other options are those of `run`."""
    report = json.loads(run([tool("shadow_step"), *arguments], timeout=900 * SCALE, **options).stdout)
    print(f"{report['steps']}, {report['in_transit']} in transit")
    failures = [
        "{problem} of {place} ({kind}), {count} times: {example}; stopped at {innermost}".format(**failure)
        for failure in report["failures"]
        if not is_excused(failure)
    ]
    assert not failures, "\n".join(sorted(failures))
    assert report["status"] == 0
    assert report["in_transit"] < 100 * SCALE
    return report


def check_dotnet_steps(arguments, **options):
    def lands_in_a_handler(failure):
        """For C++, libgcc overwrites its own return address. From then on it has no caller."""
        return failure["place"].endswith((" _Unwind_RaiseException", " _Unwind_Resume"))

    sparing = ["--over", "libclrjit.so", "--native-visits", 2 * SCALE**2]
    return check_each_step([*sparing, *arguments], is_excused=lands_in_a_handler, **options)


def ran(report, pattern):
    return any(re.search(pattern, code) for code in report["code"])
