// Each collection has to interrupt the other thread, which never leaves managed code.
using System;
using System.Threading;

static class Collecting
{
    static volatile int turns;

    static void Main()
    {
        new Thread(() => { while (true) turns |= 1; }) { IsBackground = true }.Start();
        while (turns == 0)
            Thread.Sleep(1);
        for (int i = 0; i < 3; i++)
            GC.Collect();
    }
}
