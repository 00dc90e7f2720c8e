// One stack of 10,000 frames. deep.c has the same shape.
using System.Runtime.CompilerServices;

static class Deep
{
    const int Depth = 10_000;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Descend(int depth, int total)
    {
        if (depth == 1)
            Probe.Stop(); // @bottom
        else
            total += Descend(depth - 1, total + depth); // @descend
        return total;
    }

    static void Main() => Descend(Depth, 0); // @main
}
