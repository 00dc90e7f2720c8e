// Stops under emitted methods twice: in a small module, and after it has grown past 16-bit indexes with
// methods defined out of order.
using System;
using System.Reflection;
using System.Reflection.Emit;

static class Emitter
{
    const MethodAttributes Static = MethodAttributes.Public | MethodAttributes.Static;

    static void DefineForwarder(TypeBuilder type, string name)
    {
        var code = type.DefineMethod(name, Static, typeof(void), new[] { typeof(Action) }).GetILGenerator();
        code.Emit(OpCodes.Ldarg_0);
        code.Emit(OpCodes.Callvirt, typeof(Action).GetMethod("Invoke"));
        code.Emit(OpCodes.Ldarg_0);
        code.Emit(OpCodes.Call, typeof(GC).GetMethod("KeepAlive"));
        code.Emit(OpCodes.Ret);
    }

    static void StopUnder(Type type, string name) =>
        type.GetMethod(name).CreateDelegate<Action<Action>>()(() => Probe.Stop());

    static void Main()
    {
        var assembly = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Made"), AssemblyBuilderAccess.Run);
        var module = assembly.DefineDynamicModule("Made");
        var small = module.DefineType("Made.Small", TypeAttributes.Public);
        DefineForwarder(small, "First");
        StopUnder(small.CreateType(), "First");

        var outer = module.DefineType("Made.Outer", TypeAttributes.Public);
        var inner = outer.DefineNestedType("Inner`1", TypeAttributes.NestedPublic);
        inner.DefineGenericParameters("T");
        for (int i = 0; i < 3000; i++)
            DefineForwarder(i % 2 == 0 ? inner : outer, $"AMethodWithANameThatFillsTheHeap{i}");
        outer.CreateType();
        StopUnder(inner.CreateType().MakeGenericType(typeof(int)), "AMethodWithANameThatFillsTheHeap2998");
    }
}
