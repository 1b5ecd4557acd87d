// Usage: node checker.js ROOT
// Prints, as JSON lines, what the TypeScript checker binds each callee's name to, and each export.

import { join, relative, resolve } from "node:path";
import ts from "typescript";

const root = resolve(process.argv[2]);
const compilerOptions = {
  strict: true,
  target: "esnext",
  module: "esnext",
  moduleResolution: "bundler",
  jsx: "preserve",
  types: [],
};
const config = ts.parseJsonConfigFileContent({ compilerOptions }, ts.sys, join(root, "src"));
const program = ts.createProgram(config.fileNames, config.options);
const checker = program.getTypeChecker();
const files = new Set(config.fileNames);

/** @param {ts.Node} node */
function place(node) {
  const source = node.getSourceFile();
  const start = node.getStart();
  const { line, character } = source.getLineAndCharacterOfPosition(start);
  const col = [...source.text.slice(start - character, start)].length + 1;
  return { file: relative(root, source.fileName), line: line + 1, col };
}

/**
 * An expression without parentheses, casts and assertions.
 * @param {ts.Node} node
 * @returns {ts.Node}
 */
function bare(node) {
  const wraps =
    ts.isParenthesizedExpression(node) ||
    ts.isAssertionExpression(node) ||
    ts.isSatisfiesExpression(node) ||
    ts.isNonNullExpression(node) ||
    ts.isExpressionWithTypeArguments(node);
  return wraps ? bare(node.expression) : node;
}

/** @param {ts.Node} expression */
function nameIn(expression) {
  const node = bare(expression);
  if (ts.isPropertyAccessExpression(node)) return node.name;
  if (ts.isElementAccessExpression(node) && ts.isStringLiteralLike(node.argumentExpression)) {
    return node.argumentExpression;
  }
  return ts.isIdentifier(node) || node.kind === ts.SyntaxKind.SuperKeyword ? node : undefined;
}

/** @param {ts.Symbol | undefined} symbol */
function throughImports(symbol) {
  return symbol && symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
}

/** @param {ts.Node} expression */
function symbolOf(expression) {
  const name = nameIn(expression);
  return throughImports(name && checker.getSymbolAtLocation(name));
}

/**
 * What a variable or a property merely names.
 * @param {ts.Declaration} declaration
 */
function namedBy(declaration) {
  if (ts.isShorthandPropertyAssignment(declaration)) {
    return throughImports(checker.getShorthandAssignmentValueSymbol(declaration));
  }
  if (ts.isBindingElement(declaration) && ts.isObjectBindingPattern(declaration.parent)) {
    const key = (declaration.propertyName ?? declaration.name).getText();
    return throughImports(checker.getTypeAtLocation(declaration.parent).getNonNullableType().getProperty(key));
  }
  if (ts.isExportAssignment(declaration)) return symbolOf(declaration.expression);
  const assignment = declaration.parent;
  if (ts.isPropertyAccessExpression(declaration) && ts.isBinaryExpression(assignment)) return symbolOf(assignment.right);
  const holds =
    ts.isVariableDeclaration(declaration) ||
    ts.isPropertyAssignment(declaration) ||
    ts.isPropertyDeclaration(declaration);
  return holds && declaration.initializer ? symbolOf(declaration.initializer) : undefined;
}

/**
 * The declarations of a symbol, and then of whatever those merely name.
 * @param {ts.Symbol} symbol
 */
function declarationsBehind(symbol) {
  const all = new Set(symbol.declarations);
  for (const declaration of all) {
    for (const next of namedBy(declaration)?.declarations ?? []) all.add(next);
  }
  return [...all];
}

/** @param {ts.Declaration} declaration */
const isOurs = (declaration) => files.has(declaration.getSourceFile().fileName);

/** @param {ts.Declaration} declaration */
function placeOfName(declaration) {
  const isDefault = ts.isExportAssignment(declaration);
  return place(isDefault ? declaration : (ts.getNameOfDeclaration(declaration) ?? declaration));
}

/**
 * `local` for a parameter or a name declared in a function, `member` for a method or a property,
 * and `function` for any other function, constant or class.
 * @param {ts.Node} name
 * @param {ts.Symbol} symbol
 * @param {ts.Declaration} declaration
 */
function kindOfTarget(name, symbol, declaration) {
  const isSelected = ts.isPropertyAccessExpression(name.parent) || ts.isElementAccessExpression(name.parent);
  if (!isSelected && ts.isIdentifier(name) && ts.findAncestor(declaration.parent, ts.isFunctionLike)) return "local";
  const isMember = symbol.flags & ts.SymbolFlags.ClassMember && !ts.isExportAssignment(declaration);
  return isMember ? "member" : "function";
}

/** @param {ts.Node} node */
function calleeOf(node) {
  if (ts.isCallExpression(node) || ts.isNewExpression(node) || ts.isDecorator(node)) return node.expression;
  if (ts.isTaggedTemplateExpression(node)) return node.tag;
  return ts.isJsxOpeningLikeElement(node) && !/^[a-z][\w-]*$/.test(node.tagName.getText()) ? node.tagName : undefined;
}

/** @param {ts.Node} node */
function visit(node) {
  const callee = calleeOf(node);
  const name = callee && nameIn(callee);
  if (callee && name) {
    const symbol = symbolOf(callee);
    const own = symbol?.declarations?.find(isOurs);
    const outside = symbol?.declarations?.length ? "outside" : "unknown";
    const kind = symbol && own ? kindOfTarget(name, symbol, own) : outside;
    const targets = symbol ? declarationsBehind(symbol).filter(isOurs).map(placeOfName) : [];
    const text = callee.getText().replace(/\s+/g, " ").slice(-60);
    console.log(JSON.stringify({ fact: "call", ...place(name), kind, text, targets }));
  }
  ts.forEachChild(node, visit);
}

/**
 * @param {ts.Symbol} module
 * @param {string} prefix
 */
function printExports(module, prefix) {
  for (const symbol of checker.getExportsOfModule(module)) {
    const target = throughImports(symbol);
    const declarations = target?.declarations?.filter(isOurs) ?? [];
    // `export * as name` exports a module, which is no item.
    if (target && declarations.length > 0 && !declarations.some(ts.isSourceFile)) {
      const qname = prefix + symbol.name;
      console.log(JSON.stringify({ fact: "export", qname, targets: declarations.map(placeOfName) }));
      const isOwnNamespace = target === symbol && declarations.every((one) => !ts.isClassDeclaration(one));
      if (isOwnNamespace && declarations.some(ts.isModuleDeclaration)) printExports(target, `${qname}.`);
    }
  }
}

for (const source of program.getSourceFiles().filter(({ fileName }) => files.has(fileName))) {
  visit(source);
  const module = checker.getSymbolAtLocation(source);
  if (module) printExports(module, `${relative(root, source.fileName)}:`);
}
