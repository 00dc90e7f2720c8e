// For Mono: stops with a string, an array and a pointer into the array in one frame.
using System;
using System.Runtime.CompilerServices;

static class MonoRoots
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Post(string title, int[] amounts, ref int second)
    {
        Probe.Stop();
        return title.Length + amounts.Length + second;
    }

    static void Main()
    {
        var amounts = new int[3];
        Console.WriteLine(Post("Invoice " + amounts.Length, amounts, ref amounts[1]));
    }
}
