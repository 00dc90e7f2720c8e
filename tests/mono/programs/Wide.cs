// 64 threads, each 100 frames deep, with a call through C and back every 20, as in tests/programs/wide.c.
using System.Runtime.CompilerServices;
using System.Threading;

static class Wide
{
    const int Threads = 64, Depth = 100, FramesPerCrossing = 20;

    static readonly Probe.Callback reenter = depth => Descend(depth, 0) + 1;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Descend(int depth, int total)
    {
        if (depth == 1)
            Probe.Park();
        else if (depth % FramesPerCrossing == 0)
            total += Probe.Call(reenter, depth - 1);
        else
            total += Descend(depth - 1, total + depth);
        return total;
    }

    static void Main()
    {
        for (int i = 0; i < Threads; i++)
            new Thread(() => Descend(Depth, 0), 256 * 1024) { IsBackground = true }.Start();
        Probe.AwaitParked(Threads);
        Probe.Stop();
    }
}
