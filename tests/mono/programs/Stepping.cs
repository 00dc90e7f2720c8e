// Work to be single-stepped, between two calls of Probe.Trace.
//
//     exceptions ROUNDS     throws through a filter and finally blocks
//     faults                a null reference and a division by zero
//     cold                  calls to methods that are not compiled yet
//     mcs COMPILER SOURCE   the C# compiler, from each odd warning to the next
using System;
using System.IO;
using System.Reflection;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

static class Stepping
{
    static readonly Exception failure = new InvalidOperationException();
    static int count, zero;

    [MethodImpl(NoInlining)]
    static bool Note() => ++count > 0;

    [MethodImpl(NoInlining)]
    static void Guarded(Action fail)
    {
        try
        {
            fail();
        }
        finally
        {
            try
            {
                Note();
            }
            finally
            {
                Note();
            }
        }
    }

    [MethodImpl(NoInlining)]
    static void Survive(Action fail)
    {
        try
        {
            Guarded(fail);
        }
        catch (Exception) when (Note())
        {
            Note();
        }
        finally
        {
            Note();
        }
    }

    static void Exceptions(int rounds)
    {
        for (int i = 0; i < rounds; i++)
            Survive(() => { throw failure; });
    }

    static void Faults(string text)
    {
        Survive(() => count += text.Length);
        Survive(() => count /= zero);
    }

    interface ICounter
    {
        int Count<T>(T item);
    }

    struct Counter : ICounter
    {
        public int Count<T>(T item) => typeof(T).Name.Length;
    }

    [MethodImpl(NoInlining)]
    static int Cold(ICounter counter) => counter.Count("") + ((Func<int, int>)(number => number + 1))(count);

    class TracingWriter : StringWriter
    {
        public override void WriteLine(string line)
        {
            if (line.Contains("warning CS"))
                Probe.Trace();
        }
    }

    // The first run leaves little for the JIT to do in the second.
    static void Compile(string path, string source)
    {
        var method = Assembly.LoadFrom(path).GetType("Mono.CSharp.CompilerCallableEntryPoint").GetMethod("InvokeCompiler");
        string[] options = { "-noconfig", "-target:library", "-out:stepped.dll", source };
        foreach (var writer in new[] { new StringWriter(), new TracingWriter() })
            method.Invoke(null, new object[] { options, writer });
    }

    static void Trace(Action work)
    {
        Probe.Trace();
        work();
        Probe.Trace();
    }

    static void TraceSecondRun(Action work)
    {
        work();
        Trace(work);
    }

    static void Main(string[] arguments)
    {
        if (arguments[0] == "exceptions")
            TraceSecondRun(() => Exceptions(int.Parse(arguments[1])));
        else if (arguments[0] == "faults")
            TraceSecondRun(() => Faults(null));
        else if (arguments[0] == "cold")
            Trace(() => Cold(new Counter()));
        else
            Compile(arguments[1], arguments[2]);
    }
}
