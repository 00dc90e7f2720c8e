// One method for each thing that a listing should name. Every method of Uses runs before the stop.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.X86;
using System.Threading;

interface IShape
{
    static virtual int Corners => 0;
    int Sides(int scale);
    string Name { get; }
    int Area(int scale);
}

class Square : IShape
{
    public int Sides(int scale) => 4;
    public string Name => "square";
    public int Area(int scale) => scale * scale;
}

class Circle : IShape
{
    public int Sides(int scale) => 0;
    public string Name => "circle";
    public int Area(int scale) => 3 * scale * scale;
}

struct Pair
{
    public long First, Second;
}

struct Labelled
{
    public string Label;
    public long Value;
}

static class Store
{
    public static int Count;
    public static long Total;
    public static object Thing;
    public static Pair Pair;
    public static Labelled Labelled;
}

static class Frozen
{
    public static readonly int[] Cells = new int[4];
}

static class Late
{
    public static int Value;
    static Late() => Value = Environment.ProcessorCount;
}

static class PerThread
{
    [ThreadStatic] public static long Depth;
    [ThreadStatic] public static object Owner;
}

static class Cache<T>
{
    public static int Hits;
    public static T Last;
    static Cache() => Hits = 1;
}

class Announced<T>
{
    static Announced() => Store.Total++;
}

static unsafe class Uses
{
    static ReadOnlySpan<byte> Digits => [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5];

    [DllImport("libc")]
    static extern int getpid();

    [DllImport("libc")]
    static extern int atoi(string text);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Twice(int value) => value * 2;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Never(string text) => text.Length;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Size<T>(T value) => sizeof(int);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static object Fresh<T>() => new List<T[]> { new T[Size(new KeyValuePair<T, int>())] };

    public static int Calls(int n) => Twice(n) + (n < 0 ? Never(null) : 0) + Size(1.5);
    public static int Recurses(int n) => n <= 0 ? 0 : n * Recurses(n - 1) + 1;
    public static int Dispatches(int n) => Area(new Square(), n) + Area(new Circle(), n);
    public static int Imports(int n) => getpid() + n;
    public static int Marshals(int n) => atoi("12") + n;
    public static double Computes(int n) => Math.Sin(n) + Math.Cos(n);
    public static object Allocates(int n) => n > 0 ? new Dictionary<string, Pair>() : new Pair[n];
    public static object Casts(int n) => (Square)(Store.Thing ?? new Square());
    public static Type Reflects(int n) => n > 0 ? typeof(List<int>) : typeof(int*);
    public static object Delegates(int n) => new Func<int, int>(Twice);
    public static string Speaks(int n) => n > 0 ? "naïve \"quoted\"\n\u001b[31m" : "other";
    public static int Throws(int n) => n < 0 ? throw new ArgumentException("only made when thrown") : n;
    public static char Indexes(int n) => "abcdefgh".AsSpan()[n];
    public static int ReadsData(int n) => Digits[n];
    public static double Scales(int n) => n * 2.718281828 + (float)n / 0.1f;
    public static long Statics(int n) => (Store.Count += n) + Store.Total + Store.Pair.Second + Store.Labelled.Value;
    public static void Stores(int n) => Store.Thing = new Square();
    public static object Freezes(int n) => n > 0 ? Frozen.Cells : Array.Empty<object>();
    public static int Initializes(int n) => n < 0 ? Late.Value : n;
    public static int Generics(int n) => Cache<Pair>.Hits + (n < 0 ? Cache<long>.Hits : 0);
    public static object Announces(int n) => n < 0 ? new Announced<long>() : null;
    public static object Shares(int n) => Fresh<string>();
    public static long Threads(int n) => PerThread.Depth++ + (PerThread.Owner == null ? 0 : 1);
    public static int Hashes(int n) => "seeded".GetHashCode() + HashCode.Combine(n, n);
    public static int Counts(int n) => Interlocked.Increment(ref Store.Count);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Area(IShape shape, int n) => shape.Area(n);

    public static int Guards(int n)
    {
        int* cells = stackalloc int[n + 4];
        cells[n] = n;
        return Twice(cells[0]);
    }

    public static int Switches(int n)
    {
        switch (n)
        {
            case 0: return Twice(101);
            case 1: return Twice(202);
            case 2: return Twice(303);
            case 4: return Twice(505);
            case 5: return Twice(606);
            default: return -1;
        }
    }

    public static int Catches(int n)
    {
        try
        {
            return Twice(n); // @try
        }
        catch (FormatException) when (n > 5)
        {
            return Twice(-1);
        }
        finally
        {
            Twice(7);
        }
    }

    public static int Keeps(int n)
    {
        string kept = n.ToString();
        Twice(n);
        return Never(kept);
    }

    public static int Vectors(int n)
    {
        var wide = Vector512.Create(n) * Vector512.Create(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16);
        var mask = Vector512.GreaterThan(wide, Vector512.Create(7));
        wide = Vector512.ConditionalSelect(mask, wide, ~wide & Vector512.ShiftLeft(wide, 3));
        var floats = Vector512.ConvertToSingle(wide) * 1.5f;
        if (Avx512F.IsSupported)
            floats = Avx512F.Shuffle(Avx512F.Sqrt(floats), floats, 27);
        var four = Vector128.Create((float)n) + Vector128.Create(1f, 2f, 3f, 4.5f);
        return (int)(Vector512.Sum(floats) + Vector128.Sum(four)) + (int)mask.ExtractMostSignificantBits();
    }
}

static class Named
{
    static void Main()
    {
        // Optimized code is simpler where these have been initialized.
        GC.KeepAlive((Frozen.Cells, Array.Empty<object>(), Cache<Pair>.Hits, "".GetHashCode(), HashCode.Combine(1)));
        foreach (MethodInfo method in typeof(Uses).GetMethods(BindingFlags.Public | BindingFlags.Static))
            method.Invoke(null, [1]);

        var emitted = new DynamicMethod("Emitted", typeof(string), []);
        ILGenerator il = emitted.GetILGenerator();
        il.Emit(OpCodes.Ldstr, "made at run time");
        il.Emit(OpCodes.Ret);
        var call = emitted.CreateDelegate<Func<string>>();
        call();
        Probe.Stop();
        GC.KeepAlive(call);
    }
}
