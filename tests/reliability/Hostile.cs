// Stops where every kind of name is in use. hostile_program.py replaces the word in capitals that they share.
// It is for Mono too.
using System;
using System.Reflection.Emit;
using System.Runtime.InteropServices;
using System.Threading;

namespace SpaceMARK
{
    enum EnumMARK { ConstantMARK = 1 }

    class ErrorMARK : Exception { }

    class TypeMARK<GenericMARK>
    {
        public static string StaticMARK;
        public EnumMARK fieldMARK = EnumMARK.ConstantMARK;

        public int MethodMARK(string argumentMARK, Action next)
        {
            object boxedMARK = this, text = argumentMARK;
            string[] arrayMARK = { argumentMARK };
            var copyMARK = this;
            EnumMARK choiceMARK = fieldMARK;
            StaticMARK = "literalMARK";
            try
            {
                next();
            }
            catch (ErrorMARK)
            {
                return 0;
            }
            GC.KeepAlive(new object[] { boxedMARK, text, arrayMARK, copyMARK, choiceMARK });
#if CHANGED
            GC.KeepAlive(typeof(ErrorMARK));
#endif
            return 1;
        }
    }

    static class Program
    {
        [DllImport("probe", EntryPoint = "probe_stop")]
        static extern void Stop();

        static void Main()
        {
            var emitted = new DynamicMethod("DynamicMARK", typeof(int), new[] { typeof(Action) });
            ILGenerator il = emitted.GetILGenerator();
            il.Emit(OpCodes.Ldarg_0);
            il.Emit(OpCodes.Callvirt, typeof(Action).GetMethod("Invoke"));
            il.Emit(OpCodes.Ldc_I4_1);
            il.Emit(OpCodes.Ret);
            var call = (Func<Action, int>)emitted.CreateDelegate(typeof(Func<Action, int>));
            var thread = new Thread(() => new TypeMARK<EnumMARK>().MethodMARK("valueMARK", () => call(() => Stop())));
            thread.Name = "MARK";
            thread.Start();
            thread.Join();
        }
    }
}
