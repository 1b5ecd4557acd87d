//! The facts of all files.

mod items;
mod notes;
mod outside;
mod uses;

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::language::last_segment;
use cfdb_core::{EdgeLabel as E, Facts, Id, Label, Node, key};
use cfdb_extract::writer::{Position, SourceFile, Writer};

use self::outside::Outside;
use crate::file::File;
use crate::symbol::{Form, SymbolId};
use crate::table::{self, Table};
use crate::{RESOLVER, Workspace, qnames};

/// The package of code whose symbols name none.
const UNNAMED: &str = "unnamed";

/// What the files share.
struct Program<'a> {
    files: &'a [File<'a>],
    table: &'a Table<'a>,
    /// The workspace's own, by family and name.
    packages: BTreeMap<(&'a str, &'a str), Id>,
    /// For each file, the qnames of the modules that no earlier file has.
    modules: Vec<Vec<String>>,
    /// The module that each namespace of the workspace is.
    namespaces: BTreeMap<SymbolId, Id>,
    /// The names that the imports of any file give.
    aliases: BTreeSet<&'a str>,
}

/// Writes the facts of one file.
struct Emitter<'a, 'p> {
    program: &'p Program<'a>,
    outside: &'p mut Outside,
    number: usize,
    file: &'a File<'a>,
    out: Writer,
    module: Id,
    top_level: Id,
    /// By item, the variables and parameters in it.
    locals: BTreeMap<Id, BTreeSet<&'a str>>,
}

pub(crate) fn facts<'a>(files: &'a [File<'a>], table: &'a Table<'a>, workspace: &Workspace<'_>) -> Facts {
    let (mut facts, mut outside) = (Facts::default(), Outside::default());
    let program = Program::new(files, table, &mut facts);
    for (number, file) in files.iter().enumerate() {
        let source = program.source_file(file);
        let mut own = Facts::default();
        source.add_to(&mut own, file.lines.count(), file.is_test);
        own.nodes.iter_mut().for_each(|node| node.put(key::RESOLVER, RESOLVER));
        facts.append(own);

        let module = module_id(file, &table::module_of(file, table.symbols));
        let (top_level, out, locals) = (source.file_id.child(&["top"]), Writer::new(source), BTreeMap::new());
        let mut emitter = Emitter {
            program: &program,
            outside: &mut outside,
            number,
            file,
            out,
            module,
            top_level,
            locals,
        };
        emitter.modules();
        emitter.uses();
        emitter.comments();
        emitter.items();
        facts.append(file.language.completed(emitter.out.finish()));
    }
    facts.append(outside.finish(workspace.languages));
    facts.nodes.extend(notes::unindexed_files(files, workspace));
    facts
}

impl<'a> Program<'a> {
    /// Adds the workspace's packages to `facts`.
    fn new(files: &'a [File<'a>], table: &'a Table<'a>, facts: &mut Facts) -> Self {
        let (packages, modules, namespaces) = Default::default();
        let aliases = files.iter().flat_map(|file| file.aliases.keys().copied()).collect();
        let mut program = Self { files, table, packages, modules, namespaces, aliases };
        let mut known = BTreeSet::new();
        for file in files {
            let mut modules = vec![table::module_of(file, table.symbols)];
            for mention in file.source.mentions.iter().filter(|it| it.is_definition()) {
                let symbol = &table.symbols[mention.symbol];
                let qname = qnames::module(file.language, symbol, Some(file.source.path));
                if symbol.form() == Form::Other || qname.is_empty() {
                    continue;
                } else if symbol.form() == Form::Namespace {
                    program.namespaces.insert(mention.symbol, module_id(file, &qname));
                }
                modules.push(qname);
            }
            modules.retain(|qname| known.insert(module_id(file, qname)));
            program.modules.push(modules);
            let (name, version) = program.package_of(file);
            program.packages.entry((family(file), name)).or_insert_with(|| {
                let node = Node::new(Label::CRATE, package_id(family(file), name)).and(key::NAME, name);
                facts.add(node.and(key::VERSION, version).and(key::LANGUAGE, family(file)))
            });
        }
        program
    }

    /// Its name and version. A file that defines nothing is in the package of the nearest that does.
    fn package_of(&self, file: &File<'a>) -> (&'a str, &'a str) {
        let (path, symbols) = (file.source.path, self.table.symbols);
        let nearest = || {
            let shared = |other: &File<'_>| {
                other.source.path.bytes().zip(path.bytes()).take_while(|(a, b)| a == b).count()
            };
            let kin = self.files.iter().filter(|other| family(other) == family(file));
            let named = kin.filter_map(|other| Some((shared(other), table::first_symbol(other, symbols)?)));
            named.max_by_key(|(shared, _)| *shared).map(|(_, symbol)| symbol)
        };
        let symbol = table::first_symbol(file, symbols).or_else(nearest).filter(|it| !it.package.is_empty());
        symbol.map_or((UNNAMED, ""), |symbol| (&symbol.package, &symbol.version))
    }

    fn source_file(&self, file: &File<'a>) -> SourceFile {
        let (path, (package, _)) = (file.source.path, self.package_of(file));
        SourceFile {
            path: path.into(),
            crate_name: package.into(),
            language: file.source.language.into(),
            file_id: Id::of(&[RESOLVER, "file", path]),
            crate_id: package_id(family(file), package),
        }
    }
}

impl Emitter<'_, '_> {
    fn position(&self, offset: usize) -> Position {
        self.file.lines.position(offset, self.file.is_test)
    }

    /// The modules that begin in this file, and the edge to it from its own.
    fn modules(&mut self) {
        for qname in &self.program.modules[self.number] {
            let name = if qname.contains('/') {
                qname.rsplit('/').next().unwrap_or_default()
            } else {
                last_segment(qname)
            };
            let node = self.out.node(Label::MODULE, module_id(self.file, qname), self.position(0));
            self.out.add_module(node.and(key::QNAME, qname).and(key::NAME, name));
        }
        self.out.link(self.module, E::IN_FILE, Id::of(&[RESOLVER, "file", self.file.source.path]));
    }
}

/// The name shared by the languages that a file's code can use.
fn family<'a>(file: &File<'a>) -> &'a str {
    let spec = file.language.spec();
    if spec.is_read() { spec.family() } else { file.source.language }
}

fn module_id(file: &File<'_>, qname: &str) -> Id {
    Id::of(&[RESOLVER, "module", family(file), qname])
}

fn package_id(family: &str, name: &str) -> Id {
    Id::of(&[RESOLVER, "package", family, name])
}
