// Makes threads for ever, each of which ends at once.
using System.Threading;

static class Churn
{
    static void MakeThreads()
    {
        for (; ; )
        {
            var thread = new Thread(() => { });
            thread.Start();
            thread.Join();
        }
    }

    static void Main()
    {
        for (int i = 0; i < 2; i++)
            new Thread(MakeThreads) { IsBackground = true }.Start();
        Probe.Stop();
    }
}
