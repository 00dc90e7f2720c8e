// usage: ClrStacks CORE
// Every thread's managed frames, by ClrMD: a peer for the benchmark.
using System;
using System.IO;
using Microsoft.Diagnostics.Runtime;

static class ClrStacks
{
    static void Main(string[] arguments)
    {
        using var output = new StreamWriter(Console.OpenStandardOutput());
        using var target = DataTarget.LoadDump(arguments[0]);
        using var runtime = target.ClrVersions[0].CreateRuntime();
        foreach (var thread in runtime.Threads)
        {
            output.WriteLine($"Thread {thread.OSThreadId}:");
            foreach (var frame in thread.EnumerateStackTrace())
                output.WriteLine($"{frame.InstructionPointer:x} {frame}");
        }
    }
}
