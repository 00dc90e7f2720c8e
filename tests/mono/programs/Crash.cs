// C# calls C, which takes SIGSEGV or, given "abort", aborts. Given "segv", it first stops.
using System.Runtime.CompilerServices;

static class Crash
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Descend(int depth, bool aborts)
    {
        if (depth > 0)
            return Descend(depth - 1, aborts) + 1; // @descend
        if (aborts)
            Probe.Abort(); // @abort
        return Probe.Segv(depth) + 1; // @segv
    }

    static int Main(string[] arguments)
    {
        string end = arguments.Length > 0 ? arguments[0] : "";
        if (end == "segv")
            Probe.Stop();
        return Descend(2, end == "abort"); // @main
    }
}
