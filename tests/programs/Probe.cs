using System.Runtime.InteropServices;

// See probe.h.
static unsafe class Probe
{
    [DllImport("probe", EntryPoint = "probe_stop")]
    public static extern void Stop();

    [DllImport("probe", EntryPoint = "probe_call")]
    public static extern int Call(delegate* unmanaged<int, int> callback, int argument);

    [DllImport("probe", EntryPoint = "probe_park")]
    public static extern void Park();

    [DllImport("probe", EntryPoint = "probe_await_parked")]
    public static extern void AwaitParked(int count);

    [DllImport("probe", EntryPoint = "probe_trace")]
    public static extern void Trace();

    [DllImport("libc", EntryPoint = "tgkill")]
    public static extern int SignalThread(int pid, int tid, int signal);
}
