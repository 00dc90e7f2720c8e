using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.X86;

namespace Shop;

// Has a method whose code grows with a newer runtime.
static class Prices
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Cents(double price) => (int)(price * 100);

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int CentsUnchecked(double price) =>
        Sse2.ConvertToInt32WithTruncation(Vector128.CreateScalarUnsafe(price * 100));
}
