using System.Runtime.InteropServices;

// The functions of probe.h and faults.c, in the C# that mcs knows.
static class Probe
{
    public delegate int Callback(int argument);

    [DllImport("probe", EntryPoint = "probe_stop")]
    public static extern void Stop();

    [DllImport("probe", EntryPoint = "probe_call")]
    public static extern int Call(Callback callback, int argument);

    [DllImport("probe", EntryPoint = "probe_park")]
    public static extern void Park();

    [DllImport("probe", EntryPoint = "probe_await_parked")]
    public static extern void AwaitParked(int count);

    [DllImport("probe", EntryPoint = "probe_trace")]
    public static extern void Trace();

    [DllImport("faults", EntryPoint = "fault_segv")]
    public static extern int Segv(int depth);

    [DllImport("libc", EntryPoint = "abort")]
    public static extern void Abort();
}
