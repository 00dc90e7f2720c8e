// 64 threads, each 100 frames deep, with a call through C and back every 20. wide.c has the same shape.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

static unsafe class Wide
{
    const int Threads = 64, Depth = 100, FramesPerCrossing = 20;

    [UnmanagedCallersOnly]
    static int Reenter(int depth) => Descend(depth, 0) + 1; // @reenter

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Descend(int depth, int total)
    {
        if (depth == 1)
            Probe.Park(); // @bottom
        else if (depth % FramesPerCrossing == 0)
            total += Probe.Call(&Reenter, depth - 1); // @cross
        else
            total += Descend(depth - 1, total + depth); // @descend
        return total;
    }

    static void Work() => Descend(Depth, 0); // @work

    static void Main()
    {
        for (int i = 0; i < Threads; i++)
            new Thread(Work, maxStackSize: 256 * 1024) { IsBackground = true }.Start();
        Probe.AwaitParked(Threads);
        Probe.Stop();
    }
}
