// Runs the scene that the argument names. With CHANGED defined, three methods differ and much else moves.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using static System.Runtime.CompilerServices.MethodImplOptions;

namespace Shop;

interface IPriced
{
    int Price(int count);
}

class Apple : IPriced
{
    public int Price(int count) => count * 3;
}

class Pear : IPriced
{
    public int Price(int count) => count * 5;
}

class Ledger<T>
{
    public long Total;

    [MethodImpl(NoInlining)]
    public int Post(T entry, Action next)
    {
        next();
        return entry.GetHashCode();
    }

    public class Page
    {
        [MethodImpl(NoInlining)]
        public static U Turn<U>(U mark, Action next)
        {
            next(); // @page
            return mark;
        }
    }
}

static unsafe class Store
{
    static object kept;
    static int sales;

    [MethodImpl(NoInlining)]
    static void Use(object first, object second = null) => kept = second ?? first;

    // Prints "scene NAME", then the runtime's own account of the stack.
    [MethodImpl(NoInlining)]
    static void Stop(string scene)
    {
        Console.WriteLine($"scene {scene}");
        Console.Write(new StackTrace().ToString());
        Probe.Stop();
    }

    [UnmanagedCallersOnly]
    static int Callback(int amount)
    {
        Stop("calls");
        return amount;
    }

    [MethodImpl(NoInlining)]
    static void Calls() =>
        new Ledger<int>().Post(1, () => new Ledger<string>().Post("a", () =>
            Ledger<long>.Page.Turn(2.5, () => sales += Probe.Call(&Callback, 42))));

    [MethodImpl(NoInlining)]
    static void Post(string title, int[] amounts, ref long total, object unused)
    {
        Stop("objects"); // @post
        total++;
        Use(title, amounts);
    }

    [MethodImpl(NoInlining | NoOptimization)]
    static void Objects()
    {
        var ledger = new Ledger<int>();
        string literal = "frozen";
        var names = new Dictionary<string, Apple[]>();
        var grid = new double[2, 3];
        object boxed = 42;
        nint small = 0x1234;
        object wild = Unsafe.As<nint, object>(ref small);
        Post("Invoice " + 7.ToString(), new int[3], ref ledger.Total, names);
        Use(literal, grid);
        Use(boxed, wild is null);
        wild = null;
    }

    [MethodImpl(NoInlining)]
    static void Throw(string message)
    {
        throw new InvalidOperationException(message); // @throw
    }

    [MethodImpl(NoInlining)]
    static int Length(string text)
    {
        return text.Length; // @fault
    }

    [MethodImpl(NoInlining)]
    static bool Filter(string scene)
    {
        Stop(scene);
        return true;
    }

    [MethodImpl(NoInlining)]
    static void Handlers(string order)
    {
        try
        {
            try
            {
                Throw(order); // @try
            }
            finally
            {
                Stop("finally");
            }
        }
        catch (InvalidOperationException error) when (Filter("filter"))
        {
            Stop("catch");
            Use(order, error);
        }
        try
        {
            sales += Length(null);
        }
        catch (NullReferenceException)
        {
            Stop("fault");
            Use(order);
        }
        try
        {
            Assign(null, order); // @barrier
        }
        catch (NullReferenceException)
        {
            Stop("barrier");
            Use(order);
        }
    }

    [MethodImpl(NoInlining)]
    static void Assign(StrongBox<string> box, string text)
    {
        box.Value = text;
        sales++;
    }

    [MethodImpl(NoInlining)]
    static IPriced Pick(int kind)
    {
        sales++;
#if CHANGED
        Use("pears and apples");
#else
        Use("apples and pears");
#endif
        return kind == 0 ? new Apple() : new Pear();
    }

    [MethodImpl(NoInlining)]
    static double Tax(double amount)
    {
#if CHANGED
        return amount * 0.21;
#else
        return amount * 0.19;
#endif
    }

    [MethodImpl(NoInlining)]
    static int Discount(int kind, IPriced item)
    {
        switch (kind)
        {
            case 0: return item.Price(1);
            case 1: return sales + 11;
            case 2: return sales * 13;
            case 3: return sales ^ 17;
            case 4: return (int)Tax(sales);
            case 5: return sales - 23;
#if CHANGED
            case 6: return Added.Count(kind);
#endif
            default: return 0;
        }
    }

    // Slow, and without a place where the collector could stop it: its only way in is the return address.
    [MethodImpl(NoInlining)]
    static double Victim(double x)
    {
        x = Math.Sqrt(Math.Sqrt(Math.Sqrt(Math.Sqrt(Math.Sqrt(Math.Sqrt(x + 2) + 2) + 2) + 2) + 2) + 2);
        x = Math.Sqrt(Math.Sqrt(Math.Sqrt(Math.Sqrt(Math.Sqrt(Math.Sqrt(x + 2) + 2) + 2) + 2) + 2) + 2);
        stopIfHijacked();
        return x;
    }

    // Called as if it were managed code, so that the thread does not tell the runtime that it is leaving.
    static delegate*<void> stopIfHijacked;

    [MethodImpl(NoInlining)]
    static void Loop(Thread collector)
    {
        for (double x = 0; ;)
        {
            x = Victim(x);
            collector?.Start();
            collector = null;
        }
    }

    static void Collect()
    {
        for (; ; )
        {
            GC.Collect(0);
            Thread.Yield();
        }
    }

    static void Hijack()
    {
        IntPtr probe = NativeLibrary.Load(AppContext.BaseDirectory + "libprobe.so");
        stopIfHijacked = (delegate*<void>)NativeLibrary.GetExport(probe, "probe_stop_if_hijacked");
        Loop(new Thread(Collect));
    }

    [MethodImpl(NoInlining)]
    static int Link3(int seed)
    {
        kept = new byte[seed % 200];
        return Discount(seed % 6, Pick(seed % 2)) + 1;
    }

    [UnmanagedCallersOnly]
    static int Link2(int seed)
    {
        try
        {
            if (seed % 500 == 0)
                Throw("busy");
            return seed % 500 == 1 ? Length(null) : Link3(seed) + Link3(seed + 1);
        }
        catch (Exception error)
        {
            return error.Message.Length;
        }
    }

    [MethodImpl(NoInlining)]
    static void Link1()
    {
        for (int seed = 0; ; seed = (seed + 1) % 100_000)
            Use(seed.ToString(), Probe.Call(&Link2, seed));
    }

    // Workers that allocate, throw and fault in a fixed chain of calls, while another thread keeps collecting.
    static void Busy()
    {
        for (int i = 0; i < 2; i++)
            new Thread(Link1) { IsBackground = true }.Start();
        new Thread(Collect) { IsBackground = true }.Start();
        Probe.Stop();
    }

    // One thread does it all, between two signals that a tracer waits for.
    static void Steps()
    {
        Probe.Call(&Link2, 500);
        Probe.Trace();
        for (int seed = 0; seed < 6; seed += 2)
            Use(seed.ToString(), Probe.Call(&Link2, seed));
        Probe.Trace();
    }

    static void Main(string[] arguments)
    {
        switch (arguments[0])
        {
            case "Stops":
                Calls();
                Handlers("order " + 9.ToString());
                break;
            case "Objects":
                Objects();
                break;
            case "Hijack":
                Hijack();
                break;
            case "Busy":
                Busy();
                break;
            case "Steps":
                Steps();
                break;
            case "Crash":
                Probe.Stop();
                sales += Length(null);
                break;
        }
    }
}

#if CHANGED
static class Added
{
    static readonly Stack<short> counts = new();

    [MethodImpl(NoInlining)]
    public static int Count(int kind)
    {
        counts.Push((short)kind);
        return counts.Count + "added".IndexOf((char)kind);
    }
}
#endif
