// What mcs compiles while it is single-stepped. Each warning turns stepping on or off: the first two enclose
// some parsing, and the two calls of Mark enclose the analysis and code generation of a method.
#warning parsing starts
class Compiled<T>
{
    static int Sum(int[] items) { int sum = 0; foreach (int item in items) sum += item; return sum; }
#warning parsing ends

    [System.Obsolete]
    static void Mark() { }

    public static string First(T[] items)
    {
        Mark();
        try { return items[Sum(null)].ToString(); } finally { items = null; }
    }

    public static void Second() { Mark(); }
}
