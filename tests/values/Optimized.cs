// Each variable of Work has a value that tells which it is, so that a wrong one shows at any instruction.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static class Optimized
{
    struct Pair { public long low, high; }
    class Cell { public long content = 4242; }

    static long sink;

    [DllImport("probe", EntryPoint = "probe_stop")]
    static extern void Stop();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Same(long same) => same;

    // Leaves other numbers in the scratch registers.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static double Scramble(long p, long q, long r, long s, long t, long u, double v, double w)
    {
        sink += p * q + r * s + t * u;
        return v * w + sink;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Work<T>(long a, int b, double c, Pair pair, Cell cell, long d, long e, long f, float g, T item)
    {
        long first = Same(a + 1000);
        double half = c / 2;
        sink += (long)Scramble(e, d, b, a, 1, 2, half, g);
        long second = Same(first + b);
        try
        {
            sink += (long)Scramble(pair.high, pair.low, cell.content, second, f, 3, half, 5);
        }
        finally
        {
            sink += Same(first);
        }
        GC.KeepAlive(item);
        return second + a;
    }

    // It stops in the loop, long after on-stack replacement.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Loop(long limit, Cell cell)
    {
        long total = Same(7);
        for (long i = 0; i < limit; i++)
        {
            if (i == 900000)
                Stop();
            total += 2;
        }
        return total + cell.content;
    }

    static void Main(string[] arguments)
    {
        if (arguments.Length > 0)
            Loop(1000000, new Cell());
        for (int round = 0; round < 2; round++)
        {
            Work(101, 102, 103.5, new Pair { low = 104, high = 105 }, new Cell(), 106, 107, 108, 109.25f, "item");
            Stop();
        }
    }
}
