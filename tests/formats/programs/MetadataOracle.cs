// System.Reflection.Metadata's reading of assemblies and portable PDBs, in the form that jitscope prints.
//   names FILE...   as tests/tools/name_tokens.c
//   lines FILE...   as `jitscope lines`, without its heading
using System;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.IO;
using System.Linq;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Text.RegularExpressions;

// A type, with what it takes to add arguments to it or to put a member after it.
record Spelled(string Text, EntityHandle Definition = default, string[] Arguments = null, string Full = null);

record Bindings(string[] Type, string[] Method)
{
    public static readonly Bindings None = new([], []);
}

class Namer(MetadataReader reader) : ISignatureTypeProvider<Spelled, Bindings>
{
    static readonly Dictionary<string, string> Keywords = (
        "Void:void Boolean:bool Char:char SByte:sbyte Byte:byte Int16:short UInt16:ushort Int32:int UInt32:uint "
        + "Int64:long UInt64:ulong Single:float Double:double String:string IntPtr:nint UIntPtr:nuint "
        + "Object:object Decimal:decimal")
        .Split(' ').Select(pair => pair.Split(':')).ToDictionary(pair => "System." + pair[0], pair => pair[1]);

    static string Angled(IEnumerable<string> items) => items.Any() ? $"<{string.Join(", ", items)}>" : "";

    string[] Names(GenericParameterHandleCollection parameters) =>
        parameters.Select(handle => reader.GetString(reader.GetGenericParameter(handle).Name)).ToArray();

    (StringHandle Space, StringHandle Name, EntityHandle Outer) Parts(EntityHandle handle)
    {
        if (handle.Kind == HandleKind.TypeDefinition)
        {
            var definition = reader.GetTypeDefinition((TypeDefinitionHandle)handle);
            return (definition.Namespace, definition.Name, definition.GetDeclaringType());
        }
        var reference = reader.GetTypeReference((TypeReferenceHandle)handle);
        var scope = reference.ResolutionScope;
        return (reference.Namespace, reference.Name, scope.Kind == HandleKind.TypeReference ? scope : default);
    }

    string Qualify(EntityHandle handle, Queue<string> arguments, bool innermost)
    {
        var (space, name, outer) = Parts(handle);
        string prefix = outer.IsNil ? reader.GetString(space) : Qualify(outer, arguments, false);
        string text = reader.GetString(name);
        var arity = Regex.Match(text, "`([0-9]+)$");
        int count = innermost ? int.MaxValue : arity.Success ? int.Parse(arity.Groups[1].Value) : 0;
        var own = new List<string>();
        while (own.Count < count && arguments.Count > 0)
            own.Add(arguments.Dequeue());
        return (prefix == "" ? "" : prefix + ".") + text[..^arity.Length] + Angled(own);
    }

    Spelled Named(EntityHandle handle, string[] arguments = null)
    {
        arguments ??= handle.Kind == HandleKind.TypeDefinition
            ? Names(reader.GetTypeDefinition((TypeDefinitionHandle)handle).GetGenericParameters())
            : [];
        string full = Qualify(handle, new(arguments), true);
        return new(Keywords.GetValueOrDefault(full, full), handle, arguments, full);
    }

    public Spelled Type(EntityHandle handle) => handle.Kind switch
    {
        HandleKind.TypeSpecification =>
            GetTypeFromSpecification(reader, Bindings.None, (TypeSpecificationHandle)handle, 0),
        HandleKind.MethodDefinition =>
            Named(reader.GetMethodDefinition((MethodDefinitionHandle)handle).GetDeclaringType()),
        HandleKind.ModuleReference => new("<Module>"),
        _ => Named(handle),
    };

    public string Member(EntityHandle handle, string[] arguments = null)
    {
        switch (handle.Kind)
        {
            case HandleKind.MethodSpecification:
                var instance = reader.GetMethodSpecification((MethodSpecificationHandle)handle);
                return Member(instance.Method,
                    instance.DecodeSignature(this, Bindings.None).Select(type => type.Text).ToArray());
            case HandleKind.MethodDefinition:
                var method = reader.GetMethodDefinition((MethodDefinitionHandle)handle);
                return Member(method.GetDeclaringType(), method.Name, method.Signature,
                    arguments ?? Names(method.GetGenericParameters()));
            case HandleKind.FieldDefinition:
                var field = reader.GetFieldDefinition((FieldDefinitionHandle)handle);
                return Member(field.GetDeclaringType(), field.Name, field.Signature, []);
            default:
                var reference = reader.GetMemberReference((MemberReferenceHandle)handle);
                return Member(reference.Parent, reference.Name, reference.Signature, arguments ?? []);
        }
    }

    string Member(EntityHandle parent, StringHandle nameHandle, BlobHandle signature, string[] arguments)
    {
        var owner = Type(parent);
        string name = reader.GetString(nameHandle);
        string text = $"{owner.Full ?? owner.Text}.{name}{Angled(arguments)}";
        var decoder = new SignatureDecoder<Spelled, Bindings>(this, reader, new(owner.Arguments ?? [], arguments));
        var blob = reader.GetBlobReader(signature);
        if (reader.GetBlobReader(signature).ReadSignatureHeader().Kind == SignatureKind.Field)
            return $"{text}: {decoder.DecodeFieldSignature(ref blob).Text}";
        var method = decoder.DecodeMethodSignature(ref blob);
        text += $"({string.Join(", ", method.ParameterTypes.Select(type => type.Text))})";
        return name is "op_Implicit" or "op_Explicit" or "op_CheckedExplicit"
            ? $"{text} -> {method.ReturnType.Text}"
            : text;
    }

    public Spelled GetPrimitiveType(PrimitiveTypeCode code) =>
        new(Keywords.GetValueOrDefault($"System.{code}", $"System.{code}"), Full: $"System.{code}");
    public Spelled GetTypeFromDefinition(MetadataReader _, TypeDefinitionHandle type, byte kind) => Named(type);
    public Spelled GetTypeFromReference(MetadataReader _, TypeReferenceHandle type, byte kind) => Named(type);
    public Spelled GetTypeFromSpecification(MetadataReader _, Bindings bound, TypeSpecificationHandle type, byte kind) =>
        reader.GetTypeSpecification(type).DecodeSignature(this, bound);
    public Spelled GetGenericInstantiation(Spelled type, ImmutableArray<Spelled> arguments) =>
        Named(type.Definition, arguments.Select(argument => argument.Text).ToArray());
    public Spelled GetGenericTypeParameter(Bindings bound, int index) =>
        new(bound.Type.ElementAtOrDefault(index) ?? $"!{index}");
    public Spelled GetGenericMethodParameter(Bindings bound, int index) =>
        new(bound.Method.ElementAtOrDefault(index) ?? $"!!{index}");
    public Spelled GetSZArrayType(Spelled element) => new(element.Text + "[]");
    public Spelled GetArrayType(Spelled element, ArrayShape shape) =>
        new($"{element.Text}[{(shape.Rank == 1 ? "*" : new string(',', shape.Rank - 1))}]");
    public Spelled GetPointerType(Spelled element) => new(element.Text + "*");
    public Spelled GetByReferenceType(Spelled element) => new("ref " + element.Text);
    public Spelled GetPinnedType(Spelled element) => element;
    public Spelled GetModifiedType(Spelled modifier, Spelled type, bool required) => type;
    public Spelled GetFunctionPointerType(MethodSignature<Spelled> signature) =>
        new("delegate*" + Angled(signature.ParameterTypes.Append(signature.ReturnType).Select(type => type.Text)));
}

static class MetadataOracle
{
    static readonly StreamWriter Out = new(Console.OpenStandardOutput(), bufferSize: 1 << 16);

    static void PrintNames(MetadataReader reader)
    {
        var namer = new Namer(reader);
        TableIndex[] types = [TableIndex.TypeRef, TableIndex.TypeDef, TableIndex.TypeSpec];
        TableIndex[] members = [TableIndex.Field, TableIndex.MethodDef, TableIndex.MemberRef, TableIndex.MethodSpec];
        foreach (var table in types.Concat(members).Order())
            for (int row = 1; row <= reader.GetTableRowCount(table); row++)
            {
                var handle = MetadataTokens.EntityHandle(table, row);
                string name = types.Contains(table) ? namer.Type(handle).Text : namer.Member(handle);
                Out.WriteLine($"{MetadataTokens.GetToken(handle):x8} {name}");
            }
    }

    static void PrintMethod(Namer namer, MetadataReader pdb, MethodDefinitionHandle method)
    {
        var points = pdb.GetMethodDebugInformation(method).GetSequencePoints().ToList();
        var scopes = pdb.GetLocalScopes(method).Select(pdb.GetLocalScope).ToList();
        if (points.Count == 0 && scopes.All(scope => scope.GetLocalVariables().Count == 0))
            return;
        Out.WriteLine($"\n0x{MetadataTokens.GetToken(method):x8} {namer.Member(method)}");
        DocumentHandle document = default;
        foreach (var point in points)
        {
            if (point.Document != document)
                Out.WriteLine("  " + pdb.GetString(pdb.GetDocument(document = point.Document).Name));
            Out.WriteLine(point.IsHidden
                ? $"    IL_{point.Offset:x4}  hidden"
                : $"    IL_{point.Offset:x4}  {point.StartLine}:{point.StartColumn}-{point.EndLine}:{point.EndColumn}");
        }
        if (points.Count == 0)
            Out.WriteLine("  no lines");
        foreach (var scope in scopes)
            foreach (var local in scope.GetLocalVariables().Select(pdb.GetLocalVariable))
                Out.WriteLine($"  local {local.Index}  {pdb.GetString(local.Name)}  {Range(scope)}"
                    + (local.Attributes == LocalVariableAttributes.DebuggerHidden ? "  hidden" : ""));
        foreach (var scope in scopes)
            Out.WriteLine($"  scope  {Range(scope)}  lexical");
    }

    static string Range(LocalScope scope) => $"IL_{scope.StartOffset:x4}-IL_{scope.EndOffset:x4}";

    static void PrintLines(PEReader image, string path)
    {
        image.TryOpenAssociatedPortablePdb(path, pdb => File.Exists(pdb) ? File.OpenRead(pdb) : null,
            out var provider, out _);
        var reader = image.GetMetadataReader(MetadataReaderOptions.None);
        foreach (var method in reader.MethodDefinitions)
            PrintMethod(new Namer(reader), provider.GetMetadataReader(), method);
    }

    static void Main(string[] arguments)
    {
        foreach (string path in arguments[1..])
        {
            using var image = new PEReader(File.OpenRead(path));
            if (arguments[0] == "names")
                PrintNames(image.GetMetadataReader(MetadataReaderOptions.None));
            else
                PrintLines(image, path);
        }
        Out.Flush();
    }
}
