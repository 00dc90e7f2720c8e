"""Running Shop.cs under a debugger."""

from dataclasses import dataclass
from pathlib import Path

from harness import compile_csharp, source_line
from harness.mono import DEBIAN_MONO, RECORD_VARIABLES

SOURCE = Path(__file__).with_name("Shop.cs")
# Methods reach their last tier within the test's few calls.
EAGER_TIERS = {"DOTNET_TC_CallCountingDelayMs": "0", "DOTNET_TC_BackgroundWorkerTimeoutMs": "0"}
WRITABLE_CODE = " rwxs "  # in /proc/PID/maps


def writable_code(pid):
    return [line for line in Path(f"/proc/{pid}/maps").read_text().splitlines() if WRITABLE_CODE in line]


@dataclass(frozen=True)
class Shop:
    """Shop.cs on one runtime, under one debugger."""

    runtime: object
    debugger: object

    def __str__(self):
        return f"{self.runtime}-{self.debugger}"

    @property
    def is_mono(self):
        return self.runtime is DEBIAN_MONO

    @property
    def recording_variables(self):
        """Options for the runtime's `start`."""
        return {"options": RECORD_VARIABLES} if self.is_mono else {}

    def assembly(self, optimize=False, **options):
        if self.is_mono:
            return self.runtime.compile(SOURCE)
        return compile_csharp(SOURCE, optimize=optimize, **options)

    def line(self, mark):
        return source_line(SOURCE, mark)

    def break_at(self, place):
        """A breakpoint on a name, or on the line that has @place."""
        location = f"Shop.cs:{self.line(place[1:])}" if place.startswith("@") else place
        return f"b {location}"

    def launch(self, scene, *commands, optimize=False, env=EAGER_TIERS, **options):
        command = self.runtime.command(self.assembly(optimize, **options), scene)
        return self.debugger.run(*commands, launch=command, env=env, status=None)
