// A loop to step through once 50,000 methods have been compiled. crowded.c is its twin.
using System;
using System.Collections.Generic;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

static class Crowded
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Twice(int value) => value * 2;

    static void Loop()
    {
        int total = Twice(0); // @start
        for (int i = 0; i < 1000; i++)
        {
            total += Twice(i); // @loop
            total ^= i;
        }
        Console.WriteLine(total);
    }

    static void Main()
    {
        var methods = new List<Func<int>>();
        for (int i = 0; i < 50_000; i++)
        {
            var method = new DynamicMethod("Filler", typeof(int), null);
            method.GetILGenerator().Emit(OpCodes.Ldc_I4, i);
            method.GetILGenerator().Emit(OpCodes.Ret);
            methods.Add(method.CreateDelegate<Func<int>>());
        }
        Loop();
        GC.KeepAlive(methods);
    }
}
