// Workers that allocate in a fixed chain of calls, while another thread keeps collecting. It stops once they
// are at work, and ends 50 collections after that stop.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using static System.Runtime.CompilerServices.MethodImplOptions;

static unsafe class Busy
{
    const int Workers = 3, FinalCollections = 50;
    static readonly CountdownEvent atWork = new(Workers);
    static object kept;

    [MethodImpl(NoInlining)]
    static int Link5(double x) => (int)Math.Sqrt(Math.Sqrt(Math.Sqrt(Math.Sqrt(Math.Sqrt(x + 2) + 2) + 2) + 2) + 2);

    [MethodImpl(NoInlining)]
    static int Link4(int seed)
    {
        kept = new byte[seed % 200];
        return Link5(seed) + Link5(seed + 1) + Link5(seed + 2);
    }

    [UnmanagedCallersOnly]
    static int Link3(int seed) => Link4(seed) + Link4(seed + 1) + Link4(seed + 2);

    [MethodImpl(NoInlining)]
    static int Link2(int seed)
    {
        kept = seed.ToString();
        return Probe.Call(&Link3, seed) + 1;
    }

    [MethodImpl(NoInlining)]
    static void Link1()
    {
        atWork.Signal();
        for (int seed = 0; ; seed = (seed + 1) % 100_000)
            Link2(seed);
    }

    static void Collect()
    {
        for (; ; )
        {
            GC.Collect(0);
            Thread.Yield();
        }
    }

    static void Main()
    {
        for (int i = 0; i < Workers; i++)
            new Thread(Link1) { IsBackground = true }.Start();
        atWork.Wait();
        new Thread(Collect) { IsBackground = true }.Start();
        Probe.Stop();
        for (int last = GC.CollectionCount(0) + FinalCollections; GC.CollectionCount(0) < last;)
            Thread.Sleep(1);
        Console.WriteLine("survived");
    }
}
