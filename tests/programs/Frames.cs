// Every kind of frame. Runs the scenes that the arguments name, or all; each stops once, in Witness.Stop.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Threading;
using System.Threading.Tasks;
using static System.Runtime.CompilerServices.MethodImplOptions;

namespace Frames;

class Box<T>
{
    [MethodImpl(NoInlining)]
    public void Open(Action next) => next();

    public class Lid<U>
    {
        [MethodImpl(NoInlining)]
        public static void Lift<V>(Action next) => next();
    }
}

interface IShape
{
    void Draw();
}

struct Square : IShape
{
    void IShape.Draw() => Witness.Stop("Accessors");
}

class Members
{
    static Members() => new Members();

    Members() => _ = Size;

    int Size
    {
        get
        {
            Scenes.Show(new Square());
            return 1;
        }
    }

    public static void Touch() { }
}

class Node
{
    public int Value = 1;
}

public static unsafe class Scenes
{
    [MethodImpl(NoInlining)]
    internal static void Show(IShape shape) => shape.Draw();

    static void Tier0() => Witness.Stop("Tier0");

    [MethodImpl(AggressiveOptimization | NoInlining)]
    static int Optimized()
    {
        int before = Environment.TickCount;
        Witness.Stop("Optimized");
        return Environment.TickCount - before;
    }

    [MethodImpl(NoInlining)]
    static int Hot(bool stop)
    {
        int before = Environment.TickCount;
        if (stop)
            Witness.Stop("Tier1");
        return Environment.TickCount - before;
    }

    // Calls Hot until the runtime has had nothing more to compile for several tiering delays.
    static void Tier1()
    {
        for (int quietRounds = 0; quietRounds < 8;)
        {
            long compiled = System.Runtime.JitInfo.GetCompiledMethodCount();
            for (int call = 0; call < 50; call++)
                Hot(stop: false);
            Thread.Sleep(40);
            quietRounds = System.Runtime.JitInfo.GetCompiledMethodCount() == compiled ? quietRounds + 1 : 0;
        }
        Hot(stop: true);
    }

    static long Osr()
    {
        long sum = 0;
        for (int i = 0; i < 200_000; i++)
        {
            sum += i;
            if (i == 199_999)
                Witness.Stop("Osr");
        }
        return sum;
    }

    static void ReadyToRun()
    {
        new List<string> { "b", "a" }.Sort((left, right) =>
        {
            Witness.Stop("ReadyToRun");
            return 0;
        });
    }

    [MethodImpl(NoInlining)]
    static void Throw() => throw new InvalidOperationException(); // @throw

    static void Catch()
    {
        try
        {
            Throw(); // @try
        }
        catch (InvalidOperationException)
        {
            Witness.Stop("Catch"); // @catch
        }
    }

    static bool Accept()
    {
        Witness.Stop("Filter"); // @accept
        return true;
    }

    static void Filter()
    {
        try
        {
            Throw(); // @try-filter
        }
        catch (Exception) when (Accept()) // @filter
        {
        }
    }

    static void Finally()
    {
        try
        {
            try
            {
                Throw(); // @try-finally
            }
            finally
            {
                Witness.Stop("Finally"); // @finally
            }
        }
        catch (InvalidOperationException)
        {
        }
    }

    [MethodImpl(NoInlining)]
    static int ValueOf(Node node) => node.Value; // @fault

    static void NullReference()
    {
        try
        {
            ValueOf(null); // @null
        }
        catch (NullReferenceException)
        {
            Witness.Stop("NullReference"); // @caught-null
        }
    }

    static void Generics() =>
        new Box<int>().Open(() =>
            new Box<string>().Open(() =>
                new Box<KeyValuePair<long, bool>>().Open(() =>
                    Box<byte>.Lid<double>.Lift<char>(() => Witness.Stop("Generics")))));

    static void Accessors() => Members.Touch();

    static void Lambdas()
    {
        string scene = "Lambdas";
        void Local() => Witness.Stop(scene);
        Action closure = () => Local();
        closure();
    }

    static IEnumerable<int> Numbers()
    {
        yield return 1;
        Witness.Stop("Iterator");
    }

    static void Iterator() => Numbers().Sum();

    static void Async() => Tasks.Resume().Wait();

    // Gives a method that calls its argument.
    static void EmitForwarder(ILGenerator il)
    {
        il.Emit(OpCodes.Ldarg_0);
        il.Emit(OpCodes.Callvirt, typeof(Action).GetMethod("Invoke"));
        il.Emit(OpCodes.Ldc_I4_1);
        il.Emit(OpCodes.Ret);
    }

    static void Dynamic()
    {
        var method = new DynamicMethod("Conjured", typeof(int), new[] { typeof(Action) });
        EmitForwarder(method.GetILGenerator());
        method.CreateDelegate<Func<Action, int>>()(() => Witness.Stop("Dynamic"));
    }

    static void Emitted()
    {
        var assembly = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Made"), AssemblyBuilderAccess.Run);
        var type = assembly.DefineDynamicModule("Made").DefineType("Made.Up", TypeAttributes.Public);
        var attributes = MethodAttributes.Public | MethodAttributes.Static;
        EmitForwarder(type.DefineMethod("Forward", attributes, typeof(int), new[] { typeof(Action) }).GetILGenerator());
        type.CreateType().GetMethod("Forward").CreateDelegate<Func<Action, int>>()(() => Witness.Stop("Emitted"));
    }

    static void Reflection() =>
        typeof(Scenes).GetMethod(nameof(Forward)).Invoke(null, new Action[] { () => Witness.Stop("Reflection") });

    delegate int Callback(int argument);

    [DllImport("probe", EntryPoint = "probe_call")]
    static extern int CallDelegate(Callback callback, int argument);

    static int ThroughDelegate(int argument)
    {
        Witness.Stop("Interop");
        return argument;
    }

    [UnmanagedCallersOnly]
    static int ThroughPointer(int argument) => CallDelegate(ThroughDelegate, argument);

    static void Interop() => Probe.Call(&ThroughPointer, 1);

    [MethodImpl(AggressiveOptimization | NoInlining)]
    static int Stackalloc(int size)
    {
        Span<byte> bytes = stackalloc byte[size];
        Witness.Stop("Stackalloc");
        return bytes[size / 2];
    }

    [MethodImpl(NoInlining)]
    public static void Forward(Action next) => next(); // @forward

    static void ForwardThroughCopy(Assembly copy, string scene) =>
        copy.GetType("Frames.Scenes").GetMethod("Forward").CreateDelegate<Action<Action>>()(() => Witness.Stop(scene));

    static void Collectible()
    {
        var context = new AssemblyLoadContext("copy", isCollectible: true);
        ForwardThroughCopy(context.LoadFromAssemblyPath(typeof(Scenes).Assembly.Location), "Collectible");
        context.Unload();
    }

    static void FromBytes() =>
        ForwardThroughCopy(Assembly.Load(File.ReadAllBytes(typeof(Scenes).Assembly.Location)), "FromBytes");

    static void Main(string[] chosen)
    {
        var scenes = new Dictionary<string, Action>
        {
            ["Tier0"] = Tier0,
            ["Optimized"] = () => Optimized(),
            ["Osr"] = () => Osr(),
            ["ReadyToRun"] = ReadyToRun,
            ["Catch"] = Catch,
            ["Filter"] = Filter,
            ["Finally"] = Finally,
            ["NullReference"] = NullReference,
            ["Generics"] = Generics,
            ["Accessors"] = Accessors,
            ["Lambdas"] = Lambdas,
            ["Iterator"] = Iterator,
            ["Async"] = Async,
            ["Dynamic"] = Dynamic,
            ["Emitted"] = Emitted,
            ["Reflection"] = Reflection,
            ["Interop"] = Interop,
            ["Stackalloc"] = () => Stackalloc(20_000),
            ["Collectible"] = Collectible,
            ["FromBytes"] = FromBytes,
            ["Tier1"] = Tier1,
        };
        foreach (string name in chosen.Length > 0 ? chosen : scenes.Keys.ToArray())
            scenes[name](); // @main
    }
}

static class Tasks
{
    public static async Task Resume()
    {
        await Task.Yield();
        Witness.Stop("Async");
    }
}
