// The first thread spins in managed code. Another stops, and then interrupts it with SIGUSR2.
using System;
using System.Threading;

static class Spin
{
    const int SIGUSR2 = 12;
    static volatile bool spinning;

    static void Forever()
    {
        for (; ; ) spinning = true; // @spin
    }

    static void Interrupt()
    {
        while (!spinning)
            Thread.Sleep(10);
        Probe.Stop();
        Probe.SignalThread(Environment.ProcessId, Environment.ProcessId, SIGUSR2);
    }

    static void Main()
    {
        new Thread(Interrupt).Start();
        Forever(); // @main
    }
}
