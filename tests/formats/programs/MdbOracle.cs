// Mono.CompilerServices.SymbolWriter's reading of .mdb files, as `jitscope lines` prints them but without
// the heading and the methods' names.
using System;
using System.IO;
using Mono.CompilerServices.SymbolWriter;

static class MdbOracle
{
    static readonly StreamWriter Out = new StreamWriter(Console.OpenStandardOutput());
    static readonly string[] BlockKinds = { "unknown", "lexical", "generated", "iterator body", "iterator dispatcher" };

    static string Range(CodeBlockEntry block) => $"IL_{block.StartOffset:x4}-IL_{block.EndOffset:x4}";

    static string Position(LineNumberEntry row)
    {
        if (row.IsHidden || row.Row < 0 || row.Row == 0xfeefee)
            return "hidden";
        if (row.EndRow > 0)
            return $"{row.Row}:{Math.Max(row.Column, 0)}-{row.EndRow}:{row.EndColumn}";
        return row.Column > 0 ? $"{row.Row}:{row.Column}" : $"{row.Row}";
    }

    static void Print(MonoSymbolFile file, MethodEntry method)
    {
        var rows = method.GetLineNumberTable().LineNumbers;
        var blocks = method.GetCodeBlocks();
        if (rows.Length == 0 && method.GetLocals().Length == 0)
            return;
        Out.WriteLine($"\n0x{method.Token:x8}");
        int source = 0;
        foreach (var row in rows)
        {
            if (row.File != source)
                Out.WriteLine("  " + file.GetSourceFile(source = row.File).FileName);
            Out.WriteLine($"    IL_{row.Offset:x4}  {Position(row)}");
        }
        if (rows.Length == 0)
            Out.WriteLine("  no lines");
        foreach (var local in method.GetLocals())
        {
            bool inBlock = local.BlockIndex >= 1 && local.BlockIndex <= blocks.Length;
            string range = inBlock ? "  " + Range(blocks[local.BlockIndex - 1]) : "";
            Out.WriteLine($"  local {local.Index}  {local.Name}{range}");
        }
        foreach (var holder in file.AnonymousScopeCount > 0 ? method.GetScopeVariables() : new ScopeVariable[0])
            foreach (var captured in file.GetAnonymousScope(holder.Scope).CapturedVariables)
                Out.WriteLine($"  captured {captured.Kind.ToString().ToLower()}  {captured.Name}"
                    + $"  in field {captured.CapturedName}");
        foreach (var block in blocks)
            Out.WriteLine($"  scope  {Range(block)}  {BlockKinds[(int)block.BlockType]}");
    }

    static void Main(string[] paths)
    {
        foreach (string path in paths)
            using (var file = MonoSymbolFile.ReadSymbolFile(new MemoryStream(File.ReadAllBytes(path))))
                foreach (var method in file.Methods)
                    Print(file, method);
        Out.Flush();
    }
}
