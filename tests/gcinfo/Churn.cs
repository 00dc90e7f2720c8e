// Threads that keep references moving through every kind of frame, to be stopped at random.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Text;
using System.Text.RegularExpressions;
using System.Threading;
using static System.Runtime.CompilerServices.MethodImplOptions;

record Tree(string Name, Tree Left, Tree Right);

record struct Pair<T>(T First, T Second, int Weight);

static unsafe class Churn
{
    static object kept;

    static Tree Grow(int depth) => depth == 0 ? null : new Tree($"n{depth}", Grow(depth - 1), Grow(depth - 1));

    static int Weigh(Tree tree, StringBuilder names) =>
        tree == null ? 0 : names.Append(tree.Name).Length + Weigh(tree.Left, names) + Weigh(tree.Right, names);

    static void Trees() => kept = Weigh(Grow(8), new StringBuilder());

    static void Queries() =>
        kept = Enumerable.Range(0, 300).Select(n => new Pair<string>(n.ToString(), $"{n * 7:x}", n % 11))
            .GroupBy(pair => pair.Weight).OrderBy(group => group.First().Second, StringComparer.Ordinal)
            .ToDictionary(group => group.Key, group => string.Join(",", group));

    static readonly Regex words = new(@"(\w+)@(\w+)\.com", RegexOptions.Compiled);

    static void Patterns() => kept = words.Replace(string.Concat(Enumerable.Repeat("to ann@shop.com; ", 20)), "$2:$1");

    [MethodImpl(NoInlining)]
    static int Mix(Span<int> numbers, ref int total, object[] boxes)
    {
        for (int i = 0; i < numbers.Length; i++)
            total += numbers[i] ^= boxes[i % boxes.Length].GetHashCode();
        return total;
    }

    static void Interiors()
    {
        int[] numbers = new int[500], large = new int[22_000];
        Span<int> local = stackalloc int[64];
        object[] boxes = { 1, "two", 3.0 };
        int total = 0;
        fixed (int* pinned = numbers)
        fixed (char* text = kept?.GetType().Name)
            for (int round = 0; round < 20; round++)
                *pinned += Mix(numbers.AsSpan(round), ref large[round * 1000], boxes) + Mix(local, ref total, boxes);
    }

    [MethodImpl(NoInlining)]
    static void Fail(List<string> trail, int depth, Tree nothing)
    {
        string own = $"level {depth}";
        try
        {
            if (depth > 0)
                Fail(trail, depth - 1, nothing);
            else if (trail.Count % 2 == 0)
                throw new InvalidOperationException(own);
            else
                trail.Add(nothing.Name);
        }
        finally
        {
            trail.Add(own + Weigh(Grow(5), new StringBuilder()));
        }
    }

    static void Exceptions()
    {
        var trail = new List<string>();
        for (int round = 0; round < 2; round++)
            try
            {
                Fail(trail, 2, null);
            }
            catch (Exception error) when (Weigh(Grow(6), new StringBuilder(error.Message)) > 0)
            {
                try
                {
                    Fail(trail, 1, null);
                }
                catch (Exception inner)
                {
                    kept = (Grow(7), trail, error, inner);
                }
            }
    }

    static void Main()
    {
        foreach (Action work in new Action[] { Trees, Queries, Patterns, Interiors, Exceptions })
            new Thread(() => { for (; ; ) work(); }) { IsBackground = true }.Start();
        Probe.Stop();
    }
}
