using System.Runtime.InteropServices;

namespace Shop;

// Crashes in C, when the folder does not exist.
static class Receipts
{
    [DllImport("libc")]
    static extern nint fopen(string path, string mode);

    [DllImport("libc")]
    static extern int fputs(string text, nint file);

    [DllImport("libc")]
    static extern int fclose(nint file);

    public static void Save(int order, string folder)
    {
        string path = $"{folder}/{order}.txt";
        nint file = fopen(path, "w");
        fputs("Thank you\n", file);
        fclose(file);
    }
}
