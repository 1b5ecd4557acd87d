// Usage: node references.js ROOT FILE NAME
// Prints the references to one exported name, as ts-morph finds them.

import { join, resolve } from "node:path";
import { Node, Project, ts } from "ts-morph";

const [root, file, name] = process.argv.slice(2);
const project = new Project({
  compilerOptions: {
    strict: true,
    target: ts.ScriptTarget.ESNext,
    module: ts.ModuleKind.ESNext,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    types: [],
  },
});
project.addSourceFilesAtPaths(join(resolve(root), "src/**/*.{ts,tsx}"));
const [declaration] = project.getSourceFileOrThrow(resolve(root, file)).getExportedDeclarations().get(name) ?? [];
if (!Node.isReferenceFindable(declaration)) {
  throw new Error(`${file} exports no ${name}`);
}
for (const reference of declaration.findReferencesAsNodes()) {
  console.log(`${reference.getSourceFile().getFilePath()}:${reference.getStartLineNumber()}`);
}
