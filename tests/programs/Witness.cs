using System;
using System.Diagnostics;
using System.IO;
using System.Runtime.CompilerServices;

// Stops after printing the runtime's own account of the stack, for the tests to compare with.
static class Witness
{
    // Prints "scene NAME", then "frame<tab>method<tab>file<tab>line" for each caller. One thread stops at a time.
    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.Synchronized)]
    public static void Stop(string scene)
    {
        Console.WriteLine($"scene {scene}");
        foreach (StackFrame frame in new StackTrace(skipFrames: 1, fNeedFileInfo: true).GetFrames())
        {
            var method = frame.GetMethod();
            // A method without IL is implemented in C or C++, and has no managed frame.
            if (method == null || (method.DeclaringType != null && method.GetMethodBody() == null))
                continue;
            string name = method.DeclaringType == null ? method.Name : $"{NameOf(method.DeclaringType)}.{method.Name}";
            Console.WriteLine($"frame\t{name}\t{Path.GetFileName(frame.GetFileName())}\t{frame.GetFileLineNumber()}");
        }
        Probe.Stop();
    }

    static string NameOf(Type type)
    {
        string scope = type.IsNested ? NameOf(type.DeclaringType) : type.Namespace;
        return (scope == null ? "" : scope + ".") + type.Name.Split('`')[0];
    }
}
