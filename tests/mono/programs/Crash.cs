// C# calls C, which takes SIGSEGV or, given an argument, aborts.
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
        return Descend(2, arguments.Length > 0); // @main
    }
}
