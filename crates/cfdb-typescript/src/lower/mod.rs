//! A syntax tree to a [`Summary`], in one walk.

mod calls;
mod components;
mod declarations;
mod details;
mod expressions;
mod gaps;
mod installed;
mod loads;
mod members;
mod modules;
mod narrowing;
mod operations;
mod patterns;
mod props;
mod scopes;
mod statements;
mod tag_types;
mod types;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use self::components::Component;
pub(crate) use self::components::summarize_component;
pub(crate) use self::gaps::unread;
use self::scopes::{ScopeId, Scopes};
use crate::summary::{
    Comment, Decl, DeclId, DeclKind, Expr, ExprId, ExprKind, FuncId, Gap, Guard, ItemKind, Narrowing,
    Receiver, Role, ShapeId, Slot, Space, SpaceId, Summary, TypeRole, View,
};
use crate::syntax::{Dialect, Node, Pos, Tree, name_default_functions};

/// Where the text of a type, an argument or a default is cut.
const TEXT_LIMIT: usize = 200;

/// What a summary depends on, besides the file's content.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Flavor {
    pub dialect: Dialect,
    /// A `.d.ts` file, all of whose declarations are ambient.
    pub is_declaration: bool,
    pub is_test: bool,
    /// It is in an installed package, of which no facts are made.
    pub is_installed: bool,
}

/// Summarises a file. One that cannot be read as source gives a summary with nothing but a gap.
pub(crate) fn summarize(bytes: &[u8], flavor: Flavor) -> Summary {
    let source = match gaps::source_text(bytes) {
        Ok(source) => source,
        Err(gap) => return skipped(gap),
    };
    let Some(tree) = Tree::parse(source, flavor.dialect) else {
        return skipped(unread(bytes, "limit", "the parser gave up: the file takes too many steps", true));
    };
    let reworded = if tree.errors.is_empty() { None } else { name_default_functions(source) };
    let better = reworded.as_deref().and_then(|source| Tree::parse(source, flavor.dialect));
    Lowering::run(better.as_ref().filter(|better| better.errors.is_empty()).unwrap_or(&tree), flavor, None)
}

/// The summary of a file that is not read.
pub(crate) fn skipped(gap: Gap) -> Summary {
    Summary { gaps: vec![gap], is_module: true, ..blank() }
}

fn blank() -> Summary {
    let (name, pos) = ("<top-level>".into(), Pos { line: 1, col: 1 });
    let top_level = Decl { name, pos, role: Role::Item(ItemKind::TopLevel), ..Decl::default() };
    Summary { decls: vec![top_level], spaces: vec![Space::default()], ..Summary::default() }
}

struct Lowering<'t> {
    tree: &'t Tree<'t>,
    flavor: Flavor,
    component: Option<Component<'t>>,
    out: Summary,
    scopes: Scopes,
    cx: Context,
    /// By node index: it is an item of its own or an import, and so no part of its container's hash.
    is_owned: Vec<bool>,
    /// By node index: the expression that it has become.
    lowered: Vec<Option<ExprId>>,
    /// The function or object node that is the whole value of a declaration.
    holder: Option<(usize, DeclId)>,
    /// Methods and accessors by their shape, name and whether they are static, to join overloads.
    methods: FxHashMap<(ShapeId, SmolStr, bool), DeclId>,
    /// Each `this.name = value` in a JavaScript class, which declares the property.
    assigned_members: Vec<(DeclId, ExprId, ExprId)>,
    /// The `as const` casts around the walk.
    const_casts: Vec<ExprId>,
    /// The titles of the `describe` blocks around the walk.
    suites: Vec<String>,
    /// The grammar has put an `await` inside the chain that is being lowered.
    has_misplaced_await: bool,
    has_jsx: bool,
    /// The conditional types around the walk, each with its scope and what it infers.
    inferred: Vec<(ScopeId, Vec<DeclId>)>,
    /// By node index: the conditions that may narrow a name.
    tests: FxHashMap<usize, Narrowing>,
    /// Those that hold where the walk is.
    assumed: Vec<Narrowing>,
}

/// Where the walk is.
#[derive(Clone, Copy, Default)]
struct Context {
    scope: ScopeId,
    /// The module or namespace around the walk, and its scope.
    space: SpaceId,
    space_scope: ScopeId,
    /// The nearest item.
    host: DeclId,
    /// What qualifies the names that are declared here.
    parent: DeclId,
    func: Option<FuncId>,
    this: Receiver,
    guard: Guard,
    type_role: TypeRole,
    /// Declarations here are exported without saying so.
    exports_all: bool,
    is_ambient: bool,
}

impl<'t> Lowering<'t> {
    fn run(tree: &'t Tree<'t>, flavor: Flavor, component: Option<Component<'t>>) -> Summary {
        let mut lowering = Self {
            tree,
            flavor,
            component,
            out: Summary { lines: tree.lines.count(), ..blank() },
            scopes: Scopes::new(),
            cx: Context { is_ambient: flavor.is_declaration, ..Context::default() },
            is_owned: vec![false; tree.node_count()],
            lowered: vec![None; tree.node_count()],
            holder: None,
            methods: FxHashMap::default(),
            assigned_members: Vec::new(),
            const_casts: Vec::new(),
            suites: Vec::new(),
            has_misplaced_await: false,
            has_jsx: false,
            inferred: Vec::new(),
            tests: FxHashMap::default(),
            assumed: Vec::new(),
        };
        lowering.program(tree.root());
        lowering.sort_members();
        lowering.bind_names();
        lowering.out.spaces.iter_mut().for_each(|space| space.exports.sort_by(|a, b| a.0.cmp(&b.0)));
        lowering.comments();
        lowering.operations();
        lowering.out.gaps = gaps::in_tree(tree);
        lowering.out
    }

    fn within<T>(&mut self, cx: Context, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.cx, cx);
        let result = lower(self);
        self.cx = outer;
        result
    }

    /// The context for what is written inside a declaration.
    fn inside(&self, decl: DeclId) -> Context {
        let host = if self.out[decl].is_item() { decl } else { self.cx.host };
        Context { host, parent: decl, ..self.cx }
    }

    /// The context of a new block scope.
    fn block(&mut self) -> Context {
        Context { scope: self.scopes.open(self.cx.scope, false), ..self.cx }
    }

    /// Whether the walk is directly in a module or a namespace.
    fn is_top_level(&self) -> bool {
        self.cx.scope == self.cx.space_scope
    }

    fn add_decl(&mut self, name: &str, pos: Pos, kind: DeclKind, role: Role) -> DeclId {
        let Context { parent, is_ambient, .. } = self.cx;
        self.out.add(Decl { name: name.into(), pos, kind, role, parent, is_ambient, ..Decl::default() })
    }

    fn add_expr(&mut self, kind: ExprKind, pos: Pos, slot: Slot) -> ExprId {
        self.out.add(Expr { kind, pos, slot, host: self.cx.host, is_asserted: false, view: View::Plain })
    }

    /// Adds an expression whose parts need its id.
    fn compound(&mut self, pos: Pos, slot: Slot, kind: impl FnOnce(&mut Self, ExprId) -> ExprKind) -> ExprId {
        let id = self.add_expr(ExprKind::Other, pos, slot);
        self.out[id].kind = kind(self, id);
        id
    }

    fn comments(&mut self) {
        let tree = self.tree;
        for range in &tree.comments {
            let follows_code = || !tree.lines.before(range.start).trim_end_matches('{').trim().is_empty();
            let mut offset = range.start;
            for line in tree.slice(range.clone()).split('\n') {
                if cfdb_core::comment::classify(line).is_some() {
                    let pos = tree.lines.pos(offset + line.len() - line.trim_start().len());
                    let next = (!follows_code()).then(|| self.next_code_line(range.end)).flatten();
                    let target_line = next.unwrap_or(pos.line);
                    self.out.comments.push(Comment { text: line.to_owned(), pos, target_line });
                }
                offset += line.len() + 1;
            }
        }
    }

    /// The brace that closes `{/* … */}` in JSX is not the code that the comment speaks of.
    fn next_code_line(&self, offset: usize) -> Option<u32> {
        self.tree.next_code_line(offset + usize::from(self.tree.slice(offset..offset + 1) == "}"))
    }
}

/// An expression without the parentheses, casts and assertions around it.
fn peel(mut node: Node<'_>) -> Node<'_> {
    loop {
        let inner = match node.kind() {
            "parenthesized_expression" | "as_expression" | "satisfies_expression" | "non_null_expression" => {
                node.first()
            }
            "type_assertion" => node.children().last(),
            _ => None,
        };
        match inner {
            Some(inner) => node = inner,
            None => return node,
        }
    }
}

fn is_function(node: Node<'_>) -> bool {
    matches!(node.kind(), "arrow_function" | "function_expression" | "generator_function")
}

/// The name that a key or a specifier gives: a string's value, or the text with any brackets.
fn key_name(key: Node<'_>) -> SmolStr {
    let literal = if key.is("computed_property_name") { key.first().unwrap_or(key) } else { key };
    literal.string().map_or_else(|| key.render(TEXT_LIMIT), SmolStr::from)
}
