// Stops once, under a chain of methods that between them have every kind of variable. It is for Mono too.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Threading.Tasks;

namespace Shop
{
    enum Colour { Red, Green = 5, Blue = -2 }
    [Flags] enum Access : byte { Read = 1, Write = 2, Run = 128 }
    struct Point { public int x, y; }
    struct Triple { public byte a, b, c; }
    struct Link<T> { public byte Flag { get; set; } public T next; }
    struct Line { public Point from, to; public string label; }

    class Account
    {
        protected long id = 77;
        int hidden = 1;
        public int Hidden => hidden;
    }

    class Node
    {
        public int value;
        public Node next;
    }

    // Each level names a new type, without end.
    class Growing<T>
    {
        public int level = 9;
        public Growing<Growing<T>> deeper = null;
    }

    class Box<T>
    {
        public T item;
        public int count = 3;

        public void Shared<U>(T given, U other)
        {
            T kept = given;
            new Counter { ticks = 12 }.InStruct(2);
            GC.KeepAlive(kept);
        }
    }

    struct Counter
    {
        public long ticks;

        public void InStruct(int by)
        {
            ticks += by;
            Program.Scopes();
        }
    }

    class Ledger : Account
    {
        public int total = 42, hidden = 2;
        public string owner = "Ada";
        public Point corner = new Point { x = 3, y = 4 };
        public int[] marks = { 7, 8, 9 };
        public Node first = new Node { value = 1, next = new Node { value = 2 } };
        public List<string> notes = new List<string> { "one", "two" };
        public Box<Link<Node>> chain = new Box<Link<Node>> { item = new Link<Node> { next = new Node { value = 6 } } };
        public Growing<int> growing = new Growing<int>();
        public double Rate { get; set; } = 0.25;

        public int Post(int amount, string memo, ref int balance, Line line)
        {
            int doubled = amount * 2;
            new Box<string> { item = "inside" }.Shared("given", 6L);
            return doubled + balance + line.to.y;
        }
    }

    static class Program
    {
        [DllImport("probe", EntryPoint = "probe_stop")]
        static extern void Stop();

        static void Primitives(bool yes, char letter, sbyte tiny, byte octet, short small, ushort word,
                               int number, uint natural, long big, ulong huge, float single, double real)
        {
            Colour colour = Colour.Blue;
            Access access = Access.Read | Access.Run;
            DayOfWeek day = DayOfWeek.Friday;
            Composites("héllo", new[] { 10, 20, 30 });
            GC.KeepAlive(colour.ToString() + access + day);
        }

        static void Composites(string text, int[] numbers)
        {
            string empty = "", missing = null, odd = "a\0b\n\u001b[0m", lengthy = new string('x', 1000000);
            int[] none = null, many = new int[1000000];
            string[] words = { "to", null, "be" };
            Triple[] triples = { new Triple { a = 1 }, new Triple { a = 4, b = 5, c = 6 } };
            int[][] jagged = { new[] { 1 }, new[] { 2, 3 } };
            int[,] grid = { { 1, 2 }, { 3, 4 } };
            Point point = new Point { x = -1, y = 2 };
            KeyValuePair<int, string> pair = new KeyValuePair<int, string>(5, "five");
            int? maybe = 8;
            decimal price = -12.50m;
            object boxed = 5, wordy = "any", thing = new Node { value = 4 };
            int balance = 100;
            new Ledger().Post(21, "rent", ref balance, new Line { to = point, label = "edge" });
            GC.KeepAlive(new object[] { empty, missing, odd, lengthy, none, many, words, triples, jagged, grid,
                                        pair, maybe, price, boxed, wordy, thing });
        }

        public static void Scopes()
        {
            int outer = 1;
            for (int i = 0; i < 3; i++)
            {
                int gone = i;
                outer += gone; // @sum
            }
            for (int i = 50; i < 51; i++)
            {
                int inner = i + outer;
                Captures(inner);
            }
        }

        static void Captures(int seed)
        {
            int sum = 10;
            seed++;
            Action<int> add = step =>
            {
                sum += step + seed;
                foreach (int each in Iterates(2))
                    sum += each;
            };
            add(5);
        }

        static IEnumerable<int> Iterates(int limit)
        {
            int made = limit * 4;
            yield return made;
            Awaits("job").Wait();
            yield return made;
        }

        static async Task Awaits(string title)
        {
            int before = 31;
            await Task.FromResult(0);
            Handles(before);
            await Task.FromResult(title.Length + before);
        }

        static void Handles(int code)
        {
            int attempts = 1;
            try
            {
                throw new InvalidOperationException("bad");
            }
            catch (InvalidOperationException problem)
            {
                attempts += code;
                Stop();
                GC.KeepAlive(problem);
            }
        }

        static void Main()
        {
            Primitives(true, 'Z', -8, 200, -300, 60000, -70000, 4000000000, -5000000000, ulong.MaxValue, 1.5f, -2.25);
        }
    }
}
