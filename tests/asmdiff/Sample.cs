// usage: Sample [exit | throw | crash | wait]
//
// A little of everything that a snapshot names, and each way for a program to end.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static class Sample
{
    static double total;

    [DllImport("libc")]
    static extern int raise(int signal);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static double Scale(double value)
    {
        return value * 2.5;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static double Halve(double value)
    {
        return value * 0.5;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Step(int kind)
    {
        switch (kind)
        {
            case 0: total += Scale(1); break;
            case 1: total -= Halve(2); break;
            case 2: total *= Scale(3); break;
            case 3: total /= Halve(4); break;
            case 4: total = Scale(total); break;
        }
    }

    static int Main(string[] arguments)
    {
        try
        {
            for (int kind = 0; kind < 5; kind++)
                Step(kind);
            Console.Out.WriteLine("naïve");
        }
        finally
        {
            Console.Error.WriteLine("to standard error");
        }
        string ending = arguments.Length > 0 ? arguments[0] : "";
        if (ending == "exit")
            Environment.Exit(7);
        if (ending == "throw")
            throw new InvalidOperationException("unhandled");
        if (ending == "crash")
            raise(31);
        if (ending != "wait")
            return 0;
        Console.WriteLine("ready");
        Console.WriteLine("read " + Console.ReadLine());
        return 3;
    }
}
