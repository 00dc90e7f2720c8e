// Stops with each kind of reference in one frame: young, old, large, and pointing inside an object.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static unsafe class Roots
{
    class Node
    {
        public int Count;
    }

    class Impostor
    {
    }

    static object[] old;

    // A copy of an object's header outside the heap.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static IntPtr Counterfeit()
    {
        object original = new Impostor();
        TypedReference reference = __makeref(original);
        var copy = (long*)Marshal.AllocHGlobal(16);
        copy[0] = **((long***)&reference)[1];
        copy[1] = 0;
        return (IntPtr)copy;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Hold(string young, object tenured, object list, ref int inside, ref long farInside, byte[] large, IntPtr fake,
                    string note)
    {
        Probe.Stop();
        return young.Length + tenured.GetHashCode() + list.GetHashCode() + inside + (int)farInside + large.Length +
               fake.GetHashCode() + note.Length;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Prepare()
    {
        old = new object[] { new string("old".ToCharArray()), new List<int>(), Counterfeit() };
    }

    static void Main()
    {
        // On a thread of its own, this leaves no stale word on the stack that is examined.
        var preparer = new System.Threading.Thread(Prepare);
        preparer.Start();
        preparer.Join();
        GC.Collect();
        GC.Collect();
        var note = new string('x', 79) + "\U0001F600"; // whose last character is cut in two when it is shown
        Hold(new string("young".ToCharArray()), old[0], old[1], ref new Node().Count, ref (new long[100000])[90000],
             new byte[50000], (IntPtr)old[2], note);
    }
}
