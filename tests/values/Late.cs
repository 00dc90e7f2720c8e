// At the first stop, the runtime has not laid out Customer yet.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

class Customer { public int age = 36; }

class Late
{
    Customer customer;

    [DllImport("probe", EntryPoint = "probe_stop")]
    static extern void Stop();

    [MethodImpl(MethodImplOptions.NoInlining)]
    void Load() => customer = new Customer();

    void Run()
    {
        Stop();
        Load();
        Stop();
    }

    static void Main() => new Late().Run();
}
