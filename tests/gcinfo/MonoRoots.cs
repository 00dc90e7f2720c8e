// For Mono: stops with a string, an array and a pointer into the array in one frame.
using System;
using System.Runtime.CompilerServices;

static class MonoRoots
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Post(string title, int[] amounts, ref int second, string note)
    {
        Probe.Stop();
        return title.Length + amounts.Length + second + note.Length;
    }

    static void Main()
    {
        var amounts = new int[3];
        var note = new string('x', 79) + "\U0001F600"; // whose last character is cut in two when it is shown
        Console.WriteLine(Post("Invoice " + amounts.Length, amounts, ref amounts[1], note));
    }
}
