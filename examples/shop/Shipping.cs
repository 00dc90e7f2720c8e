using System.Runtime.CompilerServices;

namespace Shop;

record Parcel(string Town);

// Has a GC hole: it keeps a reference as a number, which no collection updates.
static class Shipping
{
    static Parcel waiting;

    static void Ship(Parcel parcel, Parcel expected)
    {
        Console.WriteLine(ReferenceEquals(parcel, expected) ? "shipped" : "lost");
    }

    public static void Run()
    {
        waiting = new Parcel("Leeds");
        nint ticket = Unsafe.As<Parcel, nint>(ref waiting);
        GC.Collect(2, GCCollectionMode.Aggressive, blocking: true, compacting: true);
        Ship(Unsafe.As<nint, Parcel>(ref ticket), waiting);
    }
}
