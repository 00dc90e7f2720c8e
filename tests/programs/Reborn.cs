// Stops, and then replaces itself with the command in its arguments.
using System.Runtime.InteropServices;

static class Reborn
{
    [DllImport("libc")]
    static extern int execv(string path, string[] arguments);

    static int Main(string[] command)
    {
        Probe.Stop(); // @main
        return execv(command[0], [.. command, null]);
    }
}
