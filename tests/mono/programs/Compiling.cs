// Runs the C# compiler that the first argument names with the other arguments, and then stops.
using System;
using System.Reflection;

static class Compiling
{
    static void Main(string[] arguments)
    {
        var options = new string[arguments.Length - 1];
        Array.Copy(arguments, 1, options, 0, options.Length);
        Assembly.LoadFrom(arguments[0]).GetType("Mono.CSharp.CompilerCallableEntryPoint").GetMethod("InvokeCompiler")
            .Invoke(null, new object[] { options, Console.Error });
        Probe.Stop();
    }
}
