// usage: Seeded FACTOR
//
// The JIT folds these fields into the code: two that differ by run, and one that stands for an edit.
using System;
using System.Runtime.CompilerServices;

static class Seeded
{
    static readonly long Wide = BitConverter.ToInt64(Guid.NewGuid().ToByteArray(), 0) | 1L << 62;
    static readonly int Narrow = Guid.NewGuid().GetHashCode() | 1 << 30;
    static readonly int Factor = int.Parse(Environment.GetCommandLineArgs()[1]);

    // Runs the initializers before any method is compiled.
    static Seeded() { }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Mix(int value)
    {
        return (value ^ Narrow) + Wide;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long MixAndScale(int value)
    {
        return (value ^ Narrow) * Factor + Wide;
    }

    static int Main()
    {
        return Mix(1) == MixAndScale(2) ? 1 : 0;
    }
}
