// Work for shadow_step, which single-steps whatever runs inside Trace. The argument chooses the workload.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using static System.Runtime.CompilerServices.MethodImplOptions;

interface ICounter
{
    int Next(int value);
}

class Up : ICounter
{
    public virtual int Next(int value) => value + 1;
    public virtual T Echo<T>(T value) => value;
}

class Twice : Up
{
    public override int Next(int value) => base.Next(value) * 2;
}

struct Down : ICounter
{
    public int Next(int value) => value - 1;
}

static unsafe class Stepping
{
    static readonly ICounter[] counters = { new Up(), new Twice(), new Down() };
    static Func<int, int> conjured;
    static object kept;
    static int sink;

    static void Trace(Action work)
    {
        Probe.Trace();
        work();
        Probe.Trace();
    }

    // The first run loads and compiles, which takes millions of instructions.
    static void TraceSecondRun(Action work)
    {
        work();
        Trace(work);
    }

    [MethodImpl(NoInlining)]
    static int Leaf(int value) => value ^ 5;

    [MethodImpl(NoInlining)]
    static int TailCall(int value) => value > 3 ? Leaf(value) : ManyRegisters(value, 1, 2, 3, 4, 5, 6, 7);

    [MethodImpl(NoInlining)]
    static int ManyRegisters(int a, int b, int c, int d, int e, int f, int g, int h)
    {
        if (Leaf(a) == 5)
            return b + h;
        return Leaf(b) + a * c + Leaf(d) * e + Leaf(f) * g + h;
    }

    [MethodImpl(NoInlining), SkipLocalsInit]
    static int LargeFrame(int index)
    {
        Pages pages;
        pages.Bytes[index] = 1;
        return Leaf(pages.Bytes[index]);
    }

    struct Pages
    {
        public fixed byte Bytes[40_000];
    }

    [MethodImpl(NoInlining)]
    static int Stackalloc(int size)
    {
        Span<int> numbers = stackalloc int[size];
        return Leaf(numbers[size - 1]);
    }

    [MethodImpl(NoInlining)]
    static int Choose(int value) => (value % 6) switch
    {
        0 => Probe.Call(&CalledBack, value),
        1 => TailCall(value),
        2 => LargeFrame(value),
        3 => Stackalloc(value + 8),
        4 => conjured(value),
        _ => Leaf(value),
    };

    [UnmanagedCallersOnly]
    static int CalledBack(int value) => Leaf(value);

    [MethodImpl(NoInlining)]
    static void Calls()
    {
        Func<int, int> open = Leaf, closed = counters[0].Next, both = open + closed;
        for (int i = 0; i < 6; i++)
        {
            try
            {
                sink += Choose(i) + TailCall(i) + counters[i % counters.Length].Next(i) + both(i);
            }
            finally
            {
                kept = ((Up)counters[i % 2]).Echo("text");
            }
        }
    }

    static void Library()
    {
        var lengths = new Dictionary<string, int>();
        foreach (string word in "the callers are right at every instruction".Split(' ').OrderBy(word => word.Length))
            lengths[word.ToUpperInvariant()] = word.Length;
        kept = $"{lengths.Values.Sum():x} {Math.PI:f3}";
    }

    [MethodImpl(NoInlining)]
    static void Throw() => throw new InvalidOperationException();

    static void Exceptions()
    {
        try
        {
            try
            {
                Throw();
            }
            finally
            {
                sink += Leaf(1);
            }
        }
        catch (InvalidOperationException) when (Leaf(2) != 0)
        {
            sink += Leaf(3);
        }
    }

    [MethodImpl(NoInlining)]
    static int LengthOf(int[] numbers) => numbers.Length;

    static void Fault()
    {
        try
        {
            sink += LengthOf(null);
        }
        catch (NullReferenceException)
        {
            sink += Leaf(4);
        }
    }

    static int LongLoop(int count)
    {
        int sum = 0;
        for (int i = 0; i < count; i++)
            sum += Leaf(i);
        return sum;
    }

    [MethodImpl(NoInlining)]
    static int Warming(int value) => Leaf(value) + 1;

    // Takes Warming from its first call, through call counting, to optimized code.
    static void TierUp()
    {
        for (int round = 0; round < 8; round++)
        {
            Trace(() =>
            {
                for (int call = 0; call < 35; call++)
                    sink += Warming(call);
            });
            Thread.Sleep(250);
        }
    }

    [MethodImpl(NoInlining | AggressiveOptimization)]
    static int Uninterruptible(int value) => Leaf(Leaf(Leaf(value) * 3 + 1) * 5 + 2) * 7 + 3;

    static volatile bool collectionWanted;

    static void CollectWhenWanted()
    {
        for (; ; Thread.Sleep(1))
        {
            if (!collectionWanted)
                continue;
            GC.Collect(0);
            collectionWanted = false;
        }
    }

    [MethodImpl(NoInlining | AggressiveOptimization)]
    static void WorkThroughCollections()
    {
        for (int round = 0; round < 8; round++)
            for (collectionWanted = true; collectionWanted;)
                sink += Uninterruptible(round);
    }

    static void Collections()
    {
        new Thread(CollectWhenWanted) { IsBackground = true }.Start();
        TraceSecondRun(WorkThroughCollections);
    }

    static void Main(string[] arguments)
    {
        var method = new DynamicMethod("Conjured", typeof(int), new[] { typeof(int) });
        method.GetILGenerator().Emit(OpCodes.Ldarg_0);
        method.GetILGenerator().Emit(OpCodes.Ret);
        conjured = method.CreateDelegate<Func<int, int>>();
        Leaf(0);
        switch (arguments[0])
        {
            case "calls": TraceSecondRun(Calls); break;
            case "library": TraceSecondRun(Library); break;
            case "exceptions": TraceSecondRun(Exceptions); break;
            case "fault": TraceSecondRun(Fault); break;
            case "osr": LongLoop(1); Trace(() => LongLoop(200)); break;
            case "tier-up": TierUp(); break;
            case "collections": Collections(); break;
            default: throw new ArgumentException(arguments[0]);
        }
    }
}
