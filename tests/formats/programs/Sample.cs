// One of each thing that names, symbol files and ReadyToRun images have a special form for.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

namespace Shop
{
    public struct Coin
    {
        public long Value;

        public static explicit operator int(Coin coin) => (int)coin.Value;
    }

    public class Ledger<T>
    {
        public class Page<U>
        {
            static int posts;

            [MethodImpl(MethodImplOptions.NoInlining)]
            public List<V> Post<V>(T entry, U[] notes, ref V result)
            {
                posts++;
                return new List<V>(notes.Length);
            }
        }
    }

    public static class Till
    {
        public static int Count(string text, int[,] grid)
        {
            int total = 0; // @first
            try
            {
                for (int index = 0; index < text.Length; index++)
                    total += grid[index, 0]; // @loop
            }
            catch (IndexOutOfRangeException error) when (error.Message != "café")
            {
                total = -1; // @catch
            }
            finally
            {
                Console.WriteLine(total); // @finally
            }
            return total;
        }

        public static void Main()
        {
            var coin = new Coin();
            new Ledger<Coin>.Page<string>().Post(coin, new string[1], ref coin);
            Func<int> count = () => Count("", null);
            var primes = new[] { 2, 3, 5, 7, 11 };
#line hidden
            Console.WriteLine(primes.Length);
#line 900 "Other.cs"
            Console.WriteLine(count());
#line default
        }
    }
}
