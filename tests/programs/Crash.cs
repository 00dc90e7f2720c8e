// Stops, and then dies in the way that the argument names.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

static unsafe class Crash
{
    [DllImport("libc")]
    static extern void abort();

    [MethodImpl(NoInlining)]
    static int Overflow(int depth)
    {
        Span<byte> ballast = stackalloc byte[2048];
        return Overflow(depth + 1) + ballast[depth % 2];
    }

    [MethodImpl(NoInlining)]
    static int Die(string how, int[] nothing)
    {
        if (how == "abort")
            abort(); // @abort
        if (how == "unhandled")
            throw new InvalidOperationException(); // @unhandled
        if (how == "fail-fast")
            Environment.FailFast("on purpose"); // @fail-fast
        if (how == "call-null")
            Probe.Call(null, 0); // @call-null
        if (how == "overflow")
            Overflow(0); // @overflow
        return nothing.Length; // @null-reference
    }

    static void Main(string[] arguments)
    {
        Probe.Stop();
        Die(arguments[0], null); // @main
    }
}
