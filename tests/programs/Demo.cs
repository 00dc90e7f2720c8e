// Stops in C, called from C#, called from C, called from C#.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Shop;

class Ledger<T>
{
    T last;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public void Post(T amount)
    {
        last = amount;
        Probe.Stop(); // @post
        Console.WriteLine($"posted {last}");
    }
}

static unsafe class Program
{
    [UnmanagedCallersOnly]
    static int OnOrder(int amount)
    {
        new Ledger<int>().Post(amount); // @order
        return amount;
    }

    static int Checkout(int amount)
    {
        return Probe.Call(&OnOrder, amount) - 1; // @checkout
    }

    static int Main()
    {
        int paid = Checkout(42); // @main
        return paid == 42 ? 0 : 1;
    }
}
