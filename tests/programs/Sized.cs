// usage: Sized THREADS DEPTH GIGABYTES
// Wide.cs at any size, with that much untouched heap, in C# that both .NET and Mono run.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

static class Sized
{
    const int FramesPerCrossing = 20, StackPerFrame = 512, LeastStack = 256 * 1024, Gigabyte = 1 << 30;

    static readonly Probe.Callback reenter = depth => Descend(depth, "again") + 1;
    static bool crosses;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Descend(int depth, string note)
    {
        int total = 0;
        if (depth == 1)
            Probe.Park();
        else if (crosses && depth % FramesPerCrossing == 0)
            total += Probe.Call(reenter, depth - 1);
        else
            total += Descend(depth - 1, note);
        return total + note.Length;
    }

    static void Main(string[] arguments)
    {
        int threads = int.Parse(arguments[0]), depth = int.Parse(arguments[1]);
        var ballast = new byte[int.Parse(arguments[2])][];
        for (int i = 0; i < ballast.Length; i++)
            ballast[i] = new byte[Gigabyte];
        crosses = threads > 1;
        for (int i = 0; i < threads; i++)
            new Thread(() => Descend(depth, "first"), LeastStack + depth * StackPerFrame).Start();
        Probe.AwaitParked(threads);
        Probe.Stop();
        GC.KeepAlive(ballast);
    }
}
