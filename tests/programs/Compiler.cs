// usage: Compiler [--witness | --one-thread] REFERENCE_FOLDER SOURCE...
//
// Compiles C# in memory with Roslyn, a large program that comes with its PDBs and without precompiled code.
// It stops once at the end; with --witness, also wherever Roslyn calls back. With --one-thread no other thread
// runs managed code meanwhile: it collects no garbage, and writes no PDB, for which Roslyn starts the thread pool.
using System;
using System.IO;
using System.Linq;
using System.Text;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.Emit;
using Microsoft.CodeAnalysis.Text;

static class Compiler
{
    static bool witness;

    static void CalledBack(string scene)
    {
        if (witness)
            Witness.Stop(scene);
    }

    // The lexer asks for more text from deep inside the parser.
    class Text(string text) : SourceText
    {
        public override Encoding Encoding => Encoding.UTF8;
        public override int Length => text.Length;
        public override char this[int position] => text[position];

        public override void CopyTo(int start, char[] destination, int destinationStart, int count)
        {
            CalledBack("read");
            text.CopyTo(start, destination, destinationStart, count);
        }
    }

    class Resolver() : SourceFileResolver([], null)
    {
        public override string NormalizePath(string path, string baseFilePath)
        {
            CalledBack("resolve");
            return path;
        }
    }

    class Output : MemoryStream
    {
        public override void Write(byte[] buffer, int offset, int count)
        {
            if (Length == 0)
                CalledBack("write");
            base.Write(buffer, offset, count);
        }
    }

    static int Main(string[] arguments)
    {
        witness = arguments[0] == "--witness";
        bool isAlone = arguments[0] == "--one-thread";
        string[] paths = arguments[(witness || isAlone ? 1 : 0)..];
        if (isAlone)
        {
            GC.TryStartNoGCRegion(200 << 20);
            GC.WaitForPendingFinalizers();
        }
        var options = new CSharpCompilationOptions(
            OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true, concurrentBuild: false,
            optimizationLevel: OptimizationLevel.Release, sourceReferenceResolver: new Resolver());
        var compilation = CSharpCompilation.Create(
            "Compiled",
            paths[1..].Select(path => CSharpSyntaxTree.ParseText(new Text(File.ReadAllText(path)), path: path)),
            Directory.GetFiles(paths[0], "*.dll").Order().Select(path => MetadataReference.CreateFromFile(path)),
            options);
        EmitResult result = compilation.Emit(
            new Output(), isAlone ? null : new Output(),
            options: new EmitOptions(debugInformationFormat: DebugInformationFormat.PortablePdb));
        foreach (Diagnostic diagnostic in result.Diagnostics.Where(found => found.Severity == DiagnosticSeverity.Error))
            Console.Error.WriteLine(diagnostic);
        Witness.Stop("end");
        if (isAlone)
            GC.EndNoGCRegion(); // which throws if there was a collection
        return result.Success ? 0 : 1;
    }
}
