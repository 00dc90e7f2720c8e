// Methods that the runtime itself suspends and resumes. It needs .NET 11 and -features:runtime-async=on.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;

// Each method that returns a task takes two slots.
interface IStock
{
    Task<int> Count();
    int Price();
    ValueTask Refill();
    int Weight();
}

class Stock : IStock
{
    public Task<int> Count() => Task.FromResult(1);
    public int Price() => 2;
    public ValueTask Refill() => default;
    public int Weight() => 3;
}

static class Awaiting
{
    static readonly TaskCompletionSource Gate = new();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static async Task<int> Fetch<T>(T key, int amount)
    {
        string label = "order " + amount;
        Witness.Stop("Started");
        await Gate.Task;
        Witness.Stop("Resumed"); // @resumed
        GC.KeepAlive(key);
        return label.Length + amount;
    }

    // It is not async, but a caller that awaits it gets an async variant.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static Task<int> Forward(string key)
    {
        int amount = key.Length + 6;
        return Fetch(key, amount); // @fetch
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static async ValueTask<int> Total(List<string> keys)
    {
        int total = await Forward(keys[0]); // @forward
        Witness.Stop("Returned");
        Probe.Stop(); // @native
        return total + keys.Count;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static async Task<int> Survey(IStock stock)
    {
        await stock.Refill();
        GC.KeepAlive(stock.Count());
        return await stock.Count() + stock.Price() + stock.Weight();
    }

    static int Main()
    {
        Survey(new Stock()).Wait();
        Task<int> total = Total(["a", "b"]).AsTask(); // @start
        Gate.SetResult(); // @open
        return total.Result == 16 ? 0 : 1;
    }
}
