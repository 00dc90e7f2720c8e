// Stops for ever: in turn under the same methods, a new method and a new assembly, which are then collected.
using System;
using System.Reflection.Emit;
using System.Runtime.InteropServices;

static class Stops
{
    [DllImport("probe", EntryPoint = "probe_stop")]
    static extern void Stop();

    static void Look(int round)
    {
        string text = "round " + round;
        object boxed = round;
        Stop();
        GC.KeepAlive(text + boxed); // @after
    }

    static void ThroughNewMethod(int round)
    {
        var method = new DynamicMethod("Round" + round, typeof(int), new[] { typeof(Action) });
        ILGenerator il = method.GetILGenerator();
        il.Emit(OpCodes.Ldarg_0);
        il.Emit(OpCodes.Callvirt, typeof(Action).GetMethod("Invoke"));
        il.Emit(OpCodes.Ldc_I4_1);
        il.Emit(OpCodes.Ret);
        ((Func<Action, int>)method.CreateDelegate(typeof(Func<Action, int>)))(() => Look(round));
    }

    public static void Forward(Action next) { next(); } // @forward

    static void ThroughNewAssembly(int round)
    {
#if MONO
        Look(round);
#else
        var context = new System.Runtime.Loader.AssemblyLoadContext("copy", isCollectible: true);
        var copy = context.LoadFromAssemblyPath(typeof(Stops).Assembly.Location);
        copy.GetType("Stops").GetMethod("Forward").CreateDelegate<Action<Action>>()(() => Look(round));
        context.Unload();
#endif
    }

    static void Main()
    {
        Action<int>[] ways = { Look, ThroughNewMethod, ThroughNewAssembly };
        for (int round = 0; ; round++)
        {
            ways[round % ways.Length](round);
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
    }
}
