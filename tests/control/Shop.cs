// Something to break and step in. The first argument chooses what it does; it builds with mcs too.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

namespace Shop
{
    interface IPriced
    {
        int Price();
    }

    class Item : IPriced
    {
        public int Stock = 1;

        [MethodImpl(MethodImplOptions.NoInlining)]
        public int Price()
        {
            return 7; // @price
        }
    }

    class Ledger<T>
    {
        [MethodImpl(MethodImplOptions.NoInlining)]
        public int Post(int amount)
        {
            Interlocked.Increment(ref Program.Calls); // @post
            return amount + 1; // @posted
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        public int Post(string memo, int amount)
        {
            return memo.Length + amount; // @memo
        }
    }

    static class Program
    {
        public static int Calls;

        delegate int Callback(int argument);

        [DllImport("probe", EntryPoint = "probe_call")]
        static extern int CallC(Callback callback, int argument);

        [DllImport("probe", EntryPoint = "probe_stop")]
        static extern void Stop();

        [MethodImpl(MethodImplOptions.NoInlining)]
        static int CalledBack(int argument)
        {
            return argument * 2; // @called-back
        }

        static void Steps()
        {
            var ledger = new Ledger<int>(); // @first
            IPriced item = new Item(); // @second
            int total = ledger.Post(1); // @call
            total += item.Price(); // @virtual
            total += CallC(CalledBack, total); // @interop
            Console.WriteLine("total " + total); // @last
        }

        // Long enough for Post to reach its last tier, in two instantiations and on several threads.
        static void Count()
        {
            new Ledger<int>().Post(0);
            new Ledger<string>().Post(0);
            var threads = new List<Thread>();
            for (int i = 0; i < 3; i++)
                threads.Add(new Thread(() =>
                {
                    for (int round = 0; round < 20; round++)
                    {
                        new Ledger<int>().Post(round);
                        new Ledger<string>().Post(round);
                        Thread.Sleep(10);
                    }
                }));
            threads.ForEach(thread => thread.Start());
            threads.ForEach(thread => thread.Join());
            new Ledger<int>().Post("memo", 1);
            Console.WriteLine("calls " + Calls);
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        static int Risky(Item item, int divisor)
        {
            return item.Stock / divisor;
        }

        [DllImport("libc", EntryPoint = "strlen")]
        static extern IntPtr Length(IntPtr text);

        static void Faults()
        {
            try { Risky(null, 1); } catch (NullReferenceException) { Console.WriteLine("caught null"); }
            try { Risky(new Item(), 0); } catch (DivideByZeroException) { Console.WriteLine("caught zero"); }
            Length(IntPtr.Zero);
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        static void Lap(long sum)
        {
            Console.WriteLine("lap " + sum);
        }

        // On .NET the loop moves to an OSR body on the way.
        static void Loop()
        {
            long sum = 0;
            for (int i = 0; i < 100000; i++)
            {
                sum += i;
                if (i % 25000 == 0)
                    Lap(sum); // @lap
            }
        }

        static void Attach()
        {
            new Ledger<int>().Post(0);
            Stop();
            for (int round = 0; round < 100; round++)
                new Ledger<int>().Post(round);
            Console.WriteLine("calls " + Calls);
            Stop();
        }

        static void Refuse()
        {
            try
            {
                throw new InvalidOperationException(); // @throw
            }
            finally
            {
                Calls++; // @unwinding
            }
        }

        static void Handlers()
        {
            try
            {
                Calls++; // @try
            }
            finally
            {
                Calls++; // @finally
            }
            try
            {
                Refuse(); // @refuse
                Calls = -1;
            }
            catch (InvalidOperationException)
            {
                Calls++; // @catch
            }
            Console.WriteLine("total " + 7 * Calls); // @handled
        }

        // Optimized, the loop's test and the finally block are each compiled twice.
        [MethodImpl(MethodImplOptions.NoInlining)]
        static void Copied(Item item, int count)
        {
            try
            {
                while (Interlocked.Increment(ref Calls) < count) // @copied-test
                    Ticks += item.Stock;
            }
            finally
            {
                Interlocked.Increment(ref Ticks); // @copied-finally
            }
        }

        static void Copies()
        {
            Copied(new Item(), 5);
            try { Copied(null, 9); } catch (NullReferenceException) { Console.WriteLine("calls " + Calls); }
        }

        static volatile bool isDone;
        static int Ticks;

        [MethodImpl(MethodImplOptions.NoInlining)]
        static void Tick(int count)
        {
            Thread.Sleep(2); // @tick
            Ticks++;
        }

        // Until its input ends or has a line. Another thread keeps collecting.
        static void Spin()
        {
            Tick(Ticks);
            new Thread(() => { Stop(); isDone = true; }).Start();
            new Thread(() => { while (!isDone) { GC.Collect(0); Thread.Sleep(1); } }).Start();
            while (!isDone)
            {
                Calls++; // @spin
                Calls ^= 1;
                Tick(Ticks);
            }
            Console.WriteLine("spun");
        }

        static void Main(string[] arguments)
        {
            string scene = arguments[0]; // @main
            if (scene == "steps")
                Steps(); // @steps
            else if (scene == "count")
                Count();
            else if (scene == "loop")
                Loop();
            else if (scene == "faults")
                Faults();
            else if (scene == "handlers")
                Handlers();
            else if (scene == "copies")
                Copies();
            else if (scene == "spin")
                Spin();
            else
                Attach();
        }
    }
}
