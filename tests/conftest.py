"""Fixtures for every area, a scratch folder to run in, and the rule that in CI a skipped test fails."""

import os
import signal
import tempfile

import pytest

pytest.register_assert_rewrite(
    "harness", "dac_roots", "deployments", "known_roots", "listings", "oracles", "scenes"
)

from harness import DEBUGGERS, RUNTIMES, SCALE  # noqa: E402
from harness.dotnet import NET11  # noqa: E402

# To save time, only these run on .NET 11, unless the tests are scaled up or RUNTIMES has it.
ON_NET11 = {
    "test_after_on_stack_replacement[net11-gdb]",
    "test_every_kind_of_frame[net11-release]",
    "test_everything_is_named[net11]",
    "test_frames_under_a_handler_are_dead[net11]",
    "test_gc_holes_are_flagged[net11-server]",
    "test_precompiled_code_is_named_as_in_its_file[net11]",
    "test_prologs_epilogs_and_stubs[net11-tier-0]",
    "test_roots_equal_the_dacs[net11-tiered]",
    "test_suspension_for_a_collection[net11]",
}

# A shell ignores these in a background job, and the programs that the tests signal would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGQUIT, signal.SIG_DFL)


@pytest.fixture(scope="session", autouse=True)
def scratch():
    """Takes what programs leave behind: Mono's crash reports, cores, and the sockets of a killed .NET."""
    with tempfile.TemporaryDirectory(prefix="jitscope-") as folder, pytest.MonkeyPatch.context() as patch:
        os.chmod(folder, 0o1777)  # some run as another user
        patch.chdir(folder)
        patch.setenv("TMPDIR", folder)
        yield


@pytest.fixture(scope="session", params=list(dict.fromkeys([*RUNTIMES, NET11])), ids=str)
def runtime(request):
    """Each .NET runtime in turn."""
    return request.param


def pytest_collection_modifyitems(items):
    def is_spared(item):
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        return parameters.get("runtime") is NET11 and item.name not in ON_NET11

    if SCALE == 1:
        items[:] = [item for item in items if not is_spared(item)]


@pytest.fixture(params=DEBUGGERS, ids=str)
def debugger(request):
    """The distribution's GDB and LLDB, then the newest of each."""
    return request.param


def _fail_if_skipped(report):
    if report.skipped and os.environ.get("CI") and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"CI runs every test, but this one was skipped: {report.longrepr[-1]}"


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    _fail_if_skipped((yield).get_result())


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    _fail_if_skipped((yield).get_result())
