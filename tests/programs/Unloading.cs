// usage: Unloading (method | assembly) ROUNDS
//
// Round N makes a method called RoundN, stops under it, and has it collected, so that the next may get its
// address.
using System;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

static class Unloading
{
    static readonly Type[] parameters = { typeof(Action) };

    static void EmitBody(ILGenerator il)
    {
        il.Emit(OpCodes.Ldarg_0);
        il.Emit(OpCodes.Callvirt, typeof(Action).GetMethod("Invoke"));
        il.Emit(OpCodes.Ldc_I4_1);
        il.Emit(OpCodes.Ret);
    }

    static MethodInfo MakeMethod(string name)
    {
        var method = new DynamicMethod(name, typeof(int), parameters);
        EmitBody(method.GetILGenerator());
        return method;
    }

    static MethodInfo MakeAssembly(string name)
    {
        var assembly = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName(name), AssemblyBuilderAccess.RunAndCollect);
        var type = assembly.DefineDynamicModule(name).DefineType("Passing", TypeAttributes.Public);
        var attributes = MethodAttributes.Public | MethodAttributes.Static;
        EmitBody(type.DefineMethod(name, attributes, typeof(int), parameters).GetILGenerator());
        return type.CreateType().GetMethod(name);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Run(string kind, string name)
    {
        MethodInfo method = kind == "method" ? MakeMethod(name) : MakeAssembly(name);
        method.CreateDelegate<Func<Action, int>>()(() => Probe.Stop());
    }

    static void Main(string[] arguments)
    {
        // The runtime reuses the room of a dynamic method only while another keeps their heap alive.
        var anchor = MakeMethod("Anchor").CreateDelegate<Func<Action, int>>();
        anchor(() => { });
        for (int round = 0; round < int.Parse(arguments[1]); round++)
        {
            Run(arguments[0], $"Round{round}");
            // Unloading takes several collections.
            for (int i = 0; i < 6; i++)
            {
                GC.Collect();
                GC.WaitForPendingFinalizers();
            }
        }
        GC.KeepAlive(anchor);
    }
}
