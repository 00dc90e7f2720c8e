// Runs the scene that the argument names. Each stops or crashes once, with roots that the tests know.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

namespace Shop;

class Ledger<T>
{
    public long Total;
}

static unsafe class Roots
{
    [MethodImpl(NoInlining | AggressiveOptimization)]
    static void Use(object first, object second = null) { }

    [MethodImpl(NoInlining)]
    static void Stop() => Probe.Stop();

    [MethodImpl(NoInlining | AggressiveOptimization)]
    static void Post(string title, int[] amounts, ref long total, object unused)
    {
        Stop(); // @post
        total++;
        Use(title, amounts);
    }

    [MethodImpl(NoInlining | NoOptimization)]
    static void Objects()
    {
        var ledger = new Ledger<int>();
        string literal = "frozen", escapes = "caf\u00e9 " + '\x1b'.ToString() + "[31m\n", longText = new('x', 500);
        byte[] large = new byte[200_000], pinnedHeap = GC.AllocateArray<byte>(24, pinned: true);
        var names = new List<string>();
        var grid = new double[2, 3];
        object boxed = 42, nothing = null;
        int local = 0;
        ref int onStack = ref local;
        ref byte deep = ref large[150_000];
        fixed (byte* pinned = pinnedHeap)
            Post("Invoice " + 7.ToString(), new int[3], ref ledger.Total, names);
        Use(literal, escapes);
        Use(longText, grid);
        Use(boxed, nothing);
        onStack += deep;
    }

    // The collector frees or moves the middle object, whose old bytes may well stay as they were.
    [MethodImpl(NoInlining)]
    static nint HideFromCollector()
    {
        object[] three = { new long[9], new long[9], new long[9] };
        return Unsafe.As<object, nint>(ref three[1]);
    }

    [MethodImpl(NoInlining | NoOptimization)]
    static void Holes()
    {
        nint hidden = HideFromCollector();
        GC.Collect();
        var sound = new long[9];
        // This looks like an object of the right type, but lies inside another.
        sound[2] = sound.GetType().TypeHandle.Value;
        nint inside = Unsafe.As<long[], nint>(ref sound) + 32, small = 0x1234;
        object stale = Unsafe.As<nint, object>(ref hidden);
        object forged = Unsafe.As<nint, object>(ref inside);
        object wild = Unsafe.As<nint, object>(ref small);
        Stop();
        Use(stale, forged);
        Use(wild, sound);
    }

    [MethodImpl(NoInlining)]
    static void Throw(string message) => throw new InvalidOperationException(message);

    [MethodImpl(NoInlining | NoOptimization)]
    static void Catch()
    {
        string order = "order " + 9.ToString();
        try
        {
            Throw(order);
        }
        catch (InvalidOperationException error)
        {
            Stop();
            Use(order, error);
        }
    }

    [MethodImpl(NoInlining | AggressiveOptimization)]
    static int Short(string title, bool stop)
    {
        if (stop)
            Stop();
        Use(title);
        Use(title);
        return title.Length;
    }

    static void Steps()
    {
        Short("First", stop: true);
        Short("Again", stop: false);
    }

    [MethodImpl(NoInlining | AggressiveOptimization)]
    static long Add(long[] numbers, int count)
    {
        long sum = 0;
        for (int i = 0; i < count; i++)
            sum += numbers[i];
        return sum;
    }

    // Follows a wild reference, which ends the process.
    [MethodImpl(NoInlining | NoOptimization)]
    static void Crash()
    {
        nint wild = 1 << 20;
        long[] numbers = Unsafe.As<nint, long[]>(ref wild);
        Add(numbers, 3);
        Use(numbers);
    }

    static void Main(string[] arguments)
    {
        Action scene = arguments[0] switch
        {
            "Objects" => Objects,
            "Holes" => Holes,
            "Steps" => Steps,
            "Crash" => Crash,
            _ => Catch,
        };
        scene();
    }
}
