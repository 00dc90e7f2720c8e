using System;
using System.Diagnostics;
using System.IO;
using System.Runtime.CompilerServices;
using System.Text.RegularExpressions;

static class Witness
{
    // Prints "scene NAME" and Mono's own account of the callers, a line of tab-separated fields for each.
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Stop(string scene)
    {
        Console.WriteLine("scene " + scene);
        foreach (var caller in new StackTrace(1, true).GetFrames())
        {
            var owner = caller.GetMethod().DeclaringType;
            string scope = owner == null ? "" : Regex.Replace(owner.ToString(), @"`\d+|\[.*", "").Replace('+', '.') + ".";
            string file = Path.GetFileName(caller.GetFileName());
            Console.WriteLine(string.Join("\t", "frame", scope + caller.GetMethod().Name, file, caller.GetFileLineNumber()));
        }
        Probe.Stop();
    }
}
