// Prints what Roslyn binds in the .cs files of a folder, as the table that crates/xtask/src/accuracy/oracle.rs reads.
// The files are one assembly, with no symbol defined, built against the SDK's reference assemblies. A row is a call of a
// named method, a method that is used as a value, or a `new T(…)` whose constructor is written in the source.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

var root = Path.GetFullPath(args[0]);
var options = new CSharpParseOptions(LanguageVersion.Latest);
var trees = Directory.EnumerateFiles(root, "*.cs", SearchOption.AllDirectories)
    .Select(file => CSharpSyntaxTree.ParseText(File.ReadAllText(file), options, Path.GetRelativePath(root, file))).ToList();
var packs = Path.Combine(Environment.GetEnvironmentVariable("DOTNET_ROOT")!, "packs");
var references = Directory.GetDirectories(packs, "*.App.Ref")
    .SelectMany(Directory.GetDirectories)
    .SelectMany(pack => Directory.GetFiles(Path.Combine(pack, "ref"), "*.dll", SearchOption.AllDirectories))
    .Select(file => MetadataReference.CreateFromFile(file));
var compilation = CSharpCompilation.Create("corpus", trees, references, new(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true));

var rows = new SortedSet<string>(StringComparer.Ordinal);
foreach (var tree in trees)
{
    var model = compilation.GetSemanticModel(tree);
    rows.UnionWith(tree.GetRoot().DescendantNodes().OfType<SimpleNameSyntax>().Select(name => Row(model, name)).OfType<string>());
    foreach (var skipped in tree.GetRoot().DescendantTrivia().Where(it => it.IsKind(SyntaxKind.DisabledTextTrivia)))
    {
        var lines = skipped.GetLocation().GetLineSpan();
        rows.Add($"{tree.FilePath}\t{lines.StartLinePosition.Line + 1}\t\tunbuilt\t\t{lines.EndLinePosition.Line}");
    }
}
Console.Out.Write(string.Concat(rows.Select(row => row + "\n")));

static int Line(Location at) => at.GetLineSpan().StartLinePosition.Line + 1;

static bool IsNoCode(SyntaxNode node) =>
    node is AttributeSyntax or InvocationExpressionSyntax { Expression: IdentifierNameSyntax { Identifier.Text: "nameof" } };

static string? Row(SemanticModel model, SimpleNameSyntax name)
{
    if (name.Ancestors().Any(IsNoCode)) return null;
    SyntaxNode whole = name.Parent switch
    {
        MemberAccessExpressionSyntax parent when parent.Name == name => parent,
        QualifiedNameSyntax parent when parent.Right == name => parent,
        AliasQualifiedNameSyntax parent when parent.Name == name => parent,
        MemberBindingExpressionSyntax parent => parent,
        _ => name,
    };
    var isCreated = whole.Parent is ObjectCreationExpressionSyntax creation && creation.Type == whole;
    if (model.GetSymbolInfo(isCreated ? whole.Parent! : name).Symbol is not IMethodSymbol method) return null;

    var declared = (method.ReducedFrom ?? method).OriginalDefinition;
    var at = (declared.PartialImplementationPart ?? declared).Locations.FirstOrDefault(it => it.IsInSource);
    var site = $"{name.SyntaxTree.FilePath}\t{Line(name.Identifier.GetLocation())}\t{name.Identifier.ValueText}";
    if (at is null) return $"{site}\textern\t\t0";
    if (declared.IsImplicitlyDeclared) return null;
    var isOnValue = whole is MemberBindingExpressionSyntax
        || whole is MemberAccessExpressionSyntax access && model.GetSymbolInfo(access.Expression).Symbol is not INamespaceOrTypeSymbol;
    return $"{site}\t{(isOnValue ? "method" : "path")}\t{at.SourceTree!.FilePath}\t{Line(at)}";
}
