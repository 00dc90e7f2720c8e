"""Fixtures for every area, and the rule that in CI a skipped test fails."""

import os

import pytest

pytest.register_assert_rewrite("harness", "expectations")

from harness import DEBUGGERS, RUNTIMES  # noqa: E402


@pytest.fixture(scope="session", params=RUNTIMES, ids=str)
def runtime(request):
    """Each .NET runtime in turn."""
    return request.param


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
