"""Large programs, stopped at random. JITSCOPE_TEST_SCALE=25 makes that 1,000 times each."""

import collections
import json
import random
import shutil
import time

from deployments import SDK, SOURCES, files_beside, place, published
from harness import CACHE, PROGRAMS, SCALE, Process, compile_csharp, jitscope, nuget, require

STOPS = 40 * SCALE


class Running(Process):
    def wait_asleep(self, tid):
        """It never rests."""


def assert_random_stops(process, namespace):
    pauses, problems, seen, stacks = random.Random(8), [], collections.Counter(), 0
    for _ in range(STOPS):
        time.sleep(pauses.uniform(0, 0.03))
        for thread in json.loads(jitscope("stack", "--pid", process.pid, "--json").stdout)["threads"]:
            names = [frame["function"] for frame in thread["frames"] if frame["kind"] == "managed"]
            seen.update(names)
            stacks += 1
            if thread["end"] != "outermost" or not all(name and "0x" not in name for name in names):
                problems.append(thread)
    print(f"{STOPS} stops, {stacks} stacks, {sum(seen.values())} managed frames in {len(seen)} methods")
    assert not problems, f"{len(problems)} stacks, such as {json.dumps(problems[:10], indent=1)}"
    assert any(name.startswith(namespace) for name in seen)


def web_server(**options):
    core, web = (
        max(SDK.glob(f"packs/Microsoft.{name}.App.Ref/*/ref/*")) for name in ("NETCore", "AspNetCore")
    )
    references = [f"-r:{path}" for path in sorted(web.glob("*.dll"))]
    return compile_csharp(
        SOURCES / "Server.cs", PROGRAMS / "Probe.cs", flags=references, against=core, **options
    )


def test_web_server(tmp_path):
    server = web_server()
    place(files_beside(server), tmp_path)
    config = tmp_path / "Server.runtimeconfig.json"
    text = config.read_text().replace("NETCore", "AspNetCore")
    config.unlink()
    config.write_text(text)
    with Running([SDK / "dotnet", tmp_path / server.name]) as process:
        assert_random_stops(process, "Microsoft.AspNetCore.Server.Kestrel.")


def test_web_server_on_dotnet_11(tmp_path):
    """Its libraries leave their async methods to the runtime."""
    framework = nuget("Microsoft.AspNetCore.App.Runtime.linux-x64", "11.0.0")
    host = [path for path in files_beside(published("11.0.0", "self-contained")) if path.name != "Demo.dll"]
    place([*host, web_server(name="Demo")], tmp_path)
    place(
        [path for path in framework.glob("runtimes/*/lib/*/*.dll") if not (tmp_path / path.name).exists()],
        tmp_path,
    )
    with Running([tmp_path / "Demo"]) as process:
        assert_random_stops(process, "Microsoft.AspNetCore.Server.Kestrel.")
        for _ in range(STOPS // 8):
            assert "BAD ROOT" not in jitscope("gcinfo", "--pid", process.pid).stdout


def test_powershell(tmp_path):
    folder = require(CACHE / "conda" / "powershell" / "bin")
    # It must neither look for updates nor report its use.
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": 1, "POWERSHELL_UPDATECHECK": "Off", "HOME": tmp_path}
    command = [shutil.which("pwsh", path=folder), "-NoProfile", "-NonInteractive", SOURCES / "busy.ps1"]
    with Running(command, env={**quiet, "DOTNET_ROOT": SDK}) as process:
        assert_random_stops(process, "System.Management.Automation.")
