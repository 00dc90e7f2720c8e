// What mcs compiles while it is single-stepped. Each warning turns stepping on or off: the first two enclose
// some parsing, and with WHOLE the calls of Mark enclose the analysis and code generation of a method.
class Compiled<T>
{
    static int Sum(int[] items)
    {
#warning parsing starts
        int sum = 0;
#if WHOLE
        foreach (int item in items)
            sum += item;
#endif
#warning parsing ends
        return sum;
    }

#if WHOLE
    [System.Obsolete]
#endif
    static void Mark() { }

    public static string First(T[] items)
    {
        Mark();
        try { return items[Sum(null)].ToString(); } finally { items = null; }
    }

    public static void Second() { Mark(); }
}
