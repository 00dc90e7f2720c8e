// Stops with a return address that the collector has replaced, while the collection waits for this thread.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using static System.Runtime.CompilerServices.MethodImplOptions;

static unsafe class Hijacked
{
    // Called as if it were managed code, so that the thread does not tell the runtime that it is leaving.
    static delegate*<void> stopIfHijacked;

    // Slow, and without a place where the collector could stop it: its only way in is the return address.
    [MethodImpl(NoInlining | AggressiveOptimization)]
    static double Victim(double x)
    {
        x = Math.Sqrt(Math.Sqrt(Math.Sqrt(Math.Sqrt(Math.Sqrt(Math.Sqrt(x + 2) + 2) + 2) + 2) + 2) + 2);
        if (x < 1) // an emulator delivers signals only at branches
            x = Math.Sqrt(x + 3);
        x = Math.Sqrt(Math.Sqrt(Math.Sqrt(Math.Sqrt(Math.Sqrt(Math.Sqrt(x + 2) + 2) + 2) + 2) + 2) + 2);
        stopIfHijacked(); // @victim
        return x;
    }

    [MethodImpl(NoInlining | AggressiveOptimization)]
    static void Loop(Thread collector)
    {
        for (double x = 0; ;)
        {
            x = Victim(x); // @loop
            if (collector != null)
                collector.Start();
            collector = null;
        }
    }

    static void Collect()
    {
        for (; ; )
        {
            Thread.Sleep(1);
            GC.Collect(0);
        }
    }

    static void Main()
    {
        IntPtr probe = NativeLibrary.Load("probe", typeof(Hijacked).Assembly, null);
        stopIfHijacked = (delegate*<void>)NativeLibrary.GetExport(probe, "probe_stop_if_hijacked");
        Loop(new Thread(Collect)); // @main
    }
}
