// Every kind of frame. Runs the scenes that the arguments name, or all; each stops once, in Witness.Stop.
// mcs records no lines for a method with an expression body, so all have blocks.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Text;
using System.Threading;
using static System.Runtime.CompilerServices.MethodImplOptions;

namespace Shop
{
    class Box<T>
    {
        [MethodImpl(NoInlining)]
        public void Open(Action next)
        {
            next();
        }

        public class Lid<U>
        {
            [MethodImpl(NoInlining)]
            public static void Lift<V>(Action next)
            {
                next();
            }
        }
    }

    interface IShape
    {
        void Draw();
    }

    struct Square : IShape
    {
        void IShape.Draw()
        {
            Witness.Stop("Constructors");
        }
    }

    class Members
    {
        static Members()
        {
            new Members(new Square());
        }

        [MethodImpl(NoInlining)]
        Members(IShape shape)
        {
            shape.Draw();
        }

        [MethodImpl(NoInlining)]
        public static void Touch() { }
    }

    public class Guest : MarshalByRefObject
    {
        public void Visit()
        {
            Witness.Stop("Domain");
        }
    }

    public static class Scenes
    {
        static int zero;

        [MethodImpl(NoInlining)]
        static void Plain(int count, string label, ref long total, double[,] grid, List<decimal>[] lists)
        {
            var text = new StringBuilder(label);
            int doubled = count * 2;
            Witness.Stop("Plain"); // @plain
            total += doubled + text.Length;
        }

        static void Generics()
        {
            new Box<int>().Open(() =>
                new Box<string>().Open(() =>
                    new Box<KeyValuePair<long, bool>>().Open(() =>
                        Box<byte>.Lid<double>.Lift<char>(() => Witness.Stop("Generics")))));
        }

        // Where the class library is precompiled, the sort's frames are AOT code.
        static void Library()
        {
            bool stopped = false;
            Array.Sort(new[] { "b", "a" }, (left, right) =>
            {
                if (!stopped)
                    Witness.Stop("Library");
                stopped = true;
                return 0;
            });
        }

        // An instance for a value type is a method of its own in an AOT image.
        static void Instance()
        {
            new List<int> { 1 }.ForEach(_ => Witness.Stop("Instance"));
        }

        [MethodImpl(NoInlining)]
        static void Throw()
        {
            throw new InvalidOperationException(); // @throw
        }

        [MethodImpl(NoInlining)]
        static int Length(string text)
        {
            return text.Length; // @null
        }

        [MethodImpl(NoInlining)]
        static int Divide(int number)
        {
            return number / zero; // @divide
        }

        [MethodImpl(NoInlining)]
        static int Sum(int[] numbers, int index)
        {
            int sum = numbers[index]; // @index
            sum = checked(sum + index);
            return sum;
        }

        [MethodImpl(NoInlining)]
        static bool Accept(string scene)
        {
            Witness.Stop(scene);
            return true;
        }

        [MethodImpl(NoInlining)]
        static void Filter(string scene, Action fail)
        {
            try
            {
                fail(); // @fail
            }
            catch (Exception) when (Accept(scene)) // @filter
            {
            }
        }

        static void Catch()
        {
            try
            {
                Throw();
            }
            catch (InvalidOperationException)
            {
                Witness.Stop("Catch");
            }
        }

        [MethodImpl(NoInlining)]
        static void Finally(string scene, Action body)
        {
            try
            {
                body();
            }
            finally
            {
                Witness.Stop(scene); // @finally
            }
        }

        static void Unwinding()
        {
            try
            {
                Finally("Unwinding", Throw);
            }
            catch (InvalidOperationException)
            {
            }
        }

        static IEnumerable<int> Numbers()
        {
            yield return 1;
            Witness.Stop("Iterator");
        }

        // Gives a method that calls its argument.
        static void EmitForwarder(ILGenerator il)
        {
            il.Emit(OpCodes.Ldarg_0);
            il.Emit(OpCodes.Callvirt, typeof(Action).GetMethod("Invoke"));
            il.Emit(OpCodes.Ret);
        }

        static void Dynamic()
        {
            var method = new DynamicMethod("Conjured", typeof(void), new[] { typeof(Action) });
            EmitForwarder(method.GetILGenerator());
            ((Action<Action>)method.CreateDelegate(typeof(Action<Action>)))(() => Witness.Stop("Dynamic"));
        }

        static void ForwardThrough(Type type, string scene)
        {
            type.GetMethod("Forward").Invoke(null, new object[] { (Action)(() => Witness.Stop(scene)) });
        }

        static void Emitted()
        {
            var assembly = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Made"), AssemblyBuilderAccess.Run);
            var type = assembly.DefineDynamicModule("Made").DefineType("Made.Up", TypeAttributes.Public);
            var attributes = MethodAttributes.Public | MethodAttributes.Static;
            EmitForwarder(type.DefineMethod("Forward", attributes, typeof(void), new[] { typeof(Action) }).GetILGenerator());
            ForwardThrough(type.CreateType(), "Emitted");
        }

        [MethodImpl(NoInlining)]
        public static void Forward(Action next)
        {
            next();
        }

        static void FromBytes()
        {
            ForwardThrough(Assembly.Load(File.ReadAllBytes(typeof(Scenes).Assembly.Location)).GetType("Shop.Scenes"), "FromBytes");
        }

        static int CalledBack(int argument)
        {
            Witness.Stop("Interop"); // @called-back
            return argument;
        }

        static void Interop()
        {
            Probe.Call(CalledBack, 1); // @interop
        }

        static unsafe int Stackalloc(int size)
        {
            byte* bytes = stackalloc byte[size];
            Witness.Stop("Stackalloc");
            return bytes[size / 2];
        }

        static void Domain()
        {
            var domain = AppDomain.CreateDomain("second");
            ((Guest)domain.CreateInstanceFromAndUnwrap(typeof(Guest).Assembly.Location, "Shop.Guest")).Visit();
            AppDomain.Unload(domain);
        }

        // The collector has to stop the other thread, which is not at a call.
        static void Collections()
        {
            new Thread(() => { while (Volatile.Read(ref zero) == 0) { } }) { IsBackground = true }.Start();
            for (int i = 0; i < 5; i++)
            {
                Thread.Sleep(5);
                GC.Collect();
            }
            Witness.Stop("Collections");
            Environment.Exit(0);
        }

        static void Main(string[] chosen)
        {
            long total = 0;
            var scenes = new Dictionary<string, Action>
            {
                ["Domain"] = Domain,
                ["Plain"] = () => Plain(21, "label", ref total, null, null),
                ["Generics"] = Generics,
                ["Library"] = Library,
                ["Instance"] = Instance,
                ["Constructors"] = () => Members.Touch(),
                ["Catch"] = Catch,
                ["Finally"] = () => Finally("Finally", () => { }),
                ["Unwinding"] = Unwinding,
                ["Filter"] = () => Filter("Filter", Throw),
                ["Null"] = () => Filter("Null", () => Length(null)),
                ["Divide"] = () => Filter("Divide", () => Divide(1)),
                ["Index"] = () => Filter("Index", () => Sum(new int[1], 2)),
                ["Iterator"] = () => Numbers().Sum(),
                ["Dynamic"] = Dynamic,
                ["Emitted"] = Emitted,
                ["FromBytes"] = FromBytes,
                ["Interop"] = Interop,
                ["Stackalloc"] = () => Stackalloc(20000),
                ["Collections"] = Collections,
            };
            foreach (string name in chosen.Length > 0 ? chosen : scenes.Keys.ToArray())
                scenes[name](); // @main
        }
    }
}
