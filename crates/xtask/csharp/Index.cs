// Prints the public types of the SDK's reference assemblies, one on each line, for cfdb-csharp to embed.
// crates/cfdb-csharp/src/library/read.rs describes the format.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

var packs = Path.Combine(Environment.GetEnvironmentVariable("DOTNET_ROOT")!, "packs");
var assemblies = Directory.GetDirectories(packs, "*.App.Ref")
    .SelectMany(Directory.GetDirectories)
    .SelectMany(pack => Directory.GetFiles(Path.Combine(pack, "ref"), "*.dll", SearchOption.AllDirectories));
var compilation = CSharpCompilation.Create("index", [], assemblies.Select(path => MetadataReference.CreateFromFile(path)));
var types = TypesIn(compilation.GlobalNamespace).DistinctBy(Key).OrderBy(Key, StringComparer.Ordinal).ToList();
var numbers = types.Index().ToDictionary(it => Key(it.Item), it => it.Index);

using var output = new StreamWriter(Console.OpenStandardOutput()) { NewLine = "\n" };
foreach (var type in types)
{
    var bases = type.Interfaces.Prepend(type.BaseType).OfType<INamedTypeSymbol>().Where(it => numbers.ContainsKey(Key(it)));
    // The processor's instructions would be a quarter of the index.
    var isLeftOut = Key(type).StartsWith("System.Runtime.Intrinsics.", StringComparison.Ordinal);
    var members = type.GetMembers().Where(it => IsVisible(it) && !isLeftOut).Select(Member).OfType<string>();
    var flags = Flags((isLeftOut, 'u'), (type.IsStatic, 's'), (IsObsolete(type), 'd'),
        (!isLeftOut && type.GetMembers().Any(it => it is IMethodSymbol { IsExtensionMethod: true }), 'x'));
    var kind = type.TypeKind switch
    {
        TypeKind.Struct => 'S', TypeKind.Interface => 'I', TypeKind.Enum => 'E', TypeKind.Delegate => 'D', _ => 'C',
    };
    output.WriteLine(string.Join('\t', Key(type.ContainingSymbol), type.Name, type.Arity, kind + flags,
        TypeParameters(type.TypeParameters), string.Join(' ', bases.Select(Written)), string.Join(';', members)));
}

static bool IsVisible(ISymbol symbol) =>
    symbol.DeclaredAccessibility is Accessibility.Public or Accessibility.Protected or Accessibility.ProtectedOrInternal;

static bool IsObsolete(ISymbol symbol) => symbol.GetAttributes().Any(it => it.AttributeClass?.Name == "ObsoleteAttribute");

static IEnumerable<INamedTypeSymbol> TypesIn(INamespaceOrTypeSymbol scope) =>
    scope.GetMembers().OfType<INamespaceOrTypeSymbol>().Where(it => IsVisible(it) && it.CanBeReferencedByName)
        .SelectMany(it => it is INamedTypeSymbol type ? TypesIn(type).Prepend(type) : TypesIn(it));

static string Key(ISymbol symbol) => symbol is INamespaceSymbol { IsGlobalNamespace: true }
    ? ""
    : $"{Key(symbol.ContainingSymbol)}.{symbol.MetadataName}".TrimStart('.');

static string Flags(params (bool IsSet, char Letter)[] all) => string.Concat(all.Where(it => it.IsSet).Select(it => it.Letter));

static IEnumerable<ITypeSymbol> Arguments(INamedTypeSymbol? type) =>
    type is null ? [] : Arguments(type.ContainingType).Concat(type.TypeArguments);

string Written(ITypeSymbol type) => type switch
{
    ITypeParameterSymbol => $"'{type.Name}",
    IArrayTypeSymbol array => $"[{array.Rank}{Written(array.ElementType)}",
    IPointerTypeSymbol pointer => $"*{Written(pointer.PointedAtType)}",
    INamedTypeSymbol { IsTupleType: true, TupleElements: var all } when all.Any(it => it.IsExplicitlyNamedTupleElement) =>
        $"({string.Join(',', all.Select(it => $"{it.Name}={Written(it.Type)}"))})",
    INamedTypeSymbol named when numbers.TryGetValue(Key(named), out var number) =>
        Arguments(named).Any() ? $"{number}<{string.Join(',', Arguments(named).Select(Written))}>" : $"{number}",
    _ => "?",
};

string TypeParameters(IEnumerable<ITypeParameterSymbol> all) => string.Join('|', all.Select(it =>
    Flags((it.Variance == VarianceKind.Out, '+'), (it.Variance == VarianceKind.In, '-'),
        (it.HasValueTypeConstraint, '$'), (it.HasReferenceTypeConstraint, '^'))
    + string.Join('&', it.ConstraintTypes.Select(Written).Prepend(it.Name))));

string Parameter(IParameterSymbol it) =>
    Flags((it.RefKind == RefKind.Ref, 'r'), (it.RefKind == RefKind.Out, 'o'),
        (it.RefKind is RefKind.In or RefKind.RefReadOnlyParameter, 'i'), (it.IsParams, 'p'), (it.IsOptional, 'd'))
    + $":{it.Name}:{Written(it.Type)}";

string? Member(ISymbol member)
{
    (char Kind, ITypeSymbol Type, IEnumerable<IParameterSymbol> Parameters)? parts = member switch
    {
        IMethodSymbol { MethodKind: MethodKind.Constructor } it => ('C', it.ReturnType, it.Parameters),
        IMethodSymbol { MethodKind: MethodKind.Ordinary or MethodKind.DelegateInvoke } it => ('M', it.ReturnType, it.Parameters),
        IMethodSymbol { MethodKind: MethodKind.UserDefinedOperator or MethodKind.Conversion } it => ('M', it.ReturnType, it.Parameters),
        IPropertySymbol it => (it.IsIndexer ? 'M' : 'P', it.Type, it.Parameters),
        IEventSymbol it => ('P', it.Type, []),
        IFieldSymbol it => (it.IsConst ? 'K' : 'F', it.Type, []),
        _ => null,
    };
    if (parts is not var (kind, type, parameters)) return null;
    var method = member as IMethodSymbol;
    var flags = Flags((member.IsStatic, 's'), (member.DeclaredAccessibility != Accessibility.Public, 'p'),
        (member.IsVirtual || member.IsAbstract, 'v'), (member.IsOverride, 'o'), (IsObsolete(member), 'd'),
        (method is { IsExtensionMethod: true }, 'x'));
    return string.Join(' ', [member.Name, kind + flags, TypeParameters(method?.TypeParameters ?? []), Written(type), .. parameters.Select(Parameter)]);
}
