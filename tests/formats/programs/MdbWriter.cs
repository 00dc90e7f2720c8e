// Writes an .mdb with what no compiler at hand emits: hidden rows, end positions, real names and closures.
// The first method is fixed, and the others are random.
//   MdbWriter FILE METHODS
using System;
using System.IO;
using System.Linq;
using System.Reflection;
using Mono.CompilerServices.SymbolWriter;
using Block = Mono.CompilerServices.SymbolWriter.CodeBlockEntry.Type;
using Kind = Mono.CompilerServices.SymbolWriter.CapturedVariable.CapturedKind;

static class MdbWriter
{
    const MethodEntry.Flags Columns = (MethodEntry.Flags)2, EndPositions = (MethodEntry.Flags)4;
    static readonly MonoSymbolFile File = new MonoSymbolFile();
    static readonly Random Random = new Random(50);

    static void Call(string name, params object[] arguments) =>
        typeof(MonoSymbolFile).GetMethod(name, BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic)
            .Invoke(File, arguments);

    static CodeBlockEntry Scope(int index, int parent, Block kind, int start, int end)
    {
        var block = new CodeBlockEntry(index, parent, kind, start);
        block.Close(end);
        return block;
    }

    static void DefineFixed(CompileUnitEntry unit)
    {
        int outer = unit.DefineNamespace("Shop", new[] { "System", "System.IO" }, 0);
        int inner = unit.DefineNamespace("Shop.Books", new string[0], outer);
        Call("DefineAnonymousScope", 9);
        Call("DefineCapturedScope", 9, 4, "<>outer");
        Call("DefineCapturedVariable", 9, "this", "$this", Kind.This);
        Call("DefineAnonymousScope", 4);
        Call("DefineCapturedVariable", 4, "total", "<total>0", Kind.Local);
        Call("DefineCapturedVariable", 4, "amount", "<amount>1", Kind.Parameter);
        Call("DefineMethod", unit, 0x06000001,
            new[] { new ScopeVariable(4, 2), new ScopeVariable(9, -1) },
            new[] { new LocalVariableEntry(0, "größe", 0), new LocalVariableEntry(1, "item", 2) },
            new[]
            {
                new LineNumberEntry(1, 10, 5, 10, 6, 0, false),
                new LineNumberEntry(1, 10, 5, -1, -1, 1, true),
                new LineNumberEntry(2, 700, 9, 702, 30, 400, false),
            },
            new[] { Scope(1, -1, Block.Lexical, 0, 500), Scope(2, 1, Block.IteratorBody, 1, 400) },
            "Shop.Books.Ledger.Post(int)", Columns | EndPositions, inner);
    }

    static void DefineRandom(CompileUnitEntry unit, int token)
    {
        int offset = 0, line = 1000;
        var rows = Enumerable.Range(0, Random.Next(12)).Select(_ =>
        {
            offset += Random.Next(new[] { 3, 70, 5000 }[Random.Next(3)]);
            line = Random.Next(4) == 0 ? Random.Next(1, 100000) : Math.Max(1, line + Random.Next(-2, 9));
            int row = Random.Next(20) == 0 ? 0xfeefee : line;
            int endRow = Random.Next(3) == 0 ? -1 : row + Random.Next(200);
            return new LineNumberEntry(Random.Next(1, 3), row, Random.Next(1, 300), endRow, Random.Next(1, 300),
                offset, Random.Next(5) == 0);
        }).ToArray();
        var blocks = Enumerable.Range(1, Random.Next(4))
            .Select(index => Scope(index, -1, (Block)Random.Next(1, 5), index, offset + index)).ToArray();
        var locals = Enumerable.Range(0, Random.Next(4))
            .Select(slot => new LocalVariableEntry(slot, $"local{slot}", Random.Next(blocks.Length + 1))).ToArray();
        var flags = new MethodEntry.Flags[] { 0, Columns, Columns | EndPositions }[Random.Next(3)];
        Call("DefineMethod", unit, token, new ScopeVariable[0], locals, rows, blocks, null, flags, 0);
    }

    static void Main(string[] arguments)
    {
        var checksum = Enumerable.Range(1, 16).Select(value => (byte)value).ToArray();
        var source = new SourceFileEntry(File, "/src/café au lait/Ledger.cs", new byte[16], checksum);
        var unit = new CompileUnitEntry(File, source);
        unit.AddFile(new SourceFileEntry(File, @"C:\src\Page.aspx", new byte[16], new byte[16]));
        DefineFixed(unit);
        for (int row = 2; row <= int.Parse(arguments[1]); row++)
            DefineRandom(unit, 0x06000000 + 3 * row);
        using (var stream = new FileStream(arguments[0], FileMode.Create))
            File.CreateSymbolFile(Guid.Empty, stream);
    }
}
