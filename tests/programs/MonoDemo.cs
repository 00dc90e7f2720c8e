// The demo where there is no .NET: stops in C, called from C#, called from C, called from C#.
namespace Shop
{
    class Ledger<T>
    {
        public void Post(T amount)
        {
            Probe.Stop();
            System.Console.WriteLine($"posted {amount}");
        }
    }

    static class Program
    {
        static int OnOrder(int amount)
        {
            new Ledger<int>().Post(amount);
            return amount;
        }

        static void Main()
        {
            Probe.Call(OnOrder, 42);
        }
    }
}
