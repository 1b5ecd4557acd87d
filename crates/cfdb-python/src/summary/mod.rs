//! What is kept of one file: its declarations and expressions, with each name joined to the assignments
//! that can reach it. It depends on no other file, so it is cached by the file's content.

mod code;
mod decls;
mod exprs;

pub(crate) use cfdb_extract::driver::Aside;
use cfdb_extract::driver::{self, Row};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

pub(crate) use self::code::*;
pub(crate) use self::decls::*;
pub(crate) use self::exprs::*;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Summary {
    pub decls: Vec<Decl>,
    pub exprs: Vec<Expr>,
    pub flows: Vec<Flow>,
    pub symbols: Vec<Symbol>,
    pub funcs: Vec<Func>,
    pub classes: Vec<Class>,
    pub imports: Vec<Import>,
    /// The names of the module.
    pub globals: Names,
    /// The star imports that are in force at the end of the module.
    pub stars: FlowId,
    pub all: Option<All>,
    /// What only the file's own facts need.
    pub code: Code,
}

/// The content of `__all__`.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct All {
    pub names: Vec<SmolStr>,
    /// Some of it is computed.
    pub is_open: bool,
}

/// The symbols of a module or a class, sorted by name.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Names(pub Vec<(SmolStr, SymbolId)>);

#[derive(Serialize, Deserialize)]
pub(crate) struct Outline {
    pub lines: u32,
    pub size: usize,
    /// The first segment of each absolute import, sorted.
    pub imported: Vec<SmolStr>,
}

cfdb_extract::tables! {
    Summary:
    0: DeclId => decls: Decl,
    1: ExprId => exprs: Expr,
    2: FlowId => flows: Flow,
    3: SymbolId => symbols: Symbol,
    4: FuncId => funcs: Func,
    5: ClassId => classes: Class,
    6: ImportId => imports: Import,
}

impl Summary {
    pub fn all_decls(&self) -> impl Iterator<Item = (DeclId, &Decl)> {
        Decl::all(self)
    }

    pub fn all_exprs(&self) -> impl Iterator<Item = (ExprId, &Expr)> {
        Expr::all(self)
    }

    pub fn lists_all(&self) -> bool {
        self.all.as_ref().is_some_and(|all| !all.is_open)
    }

    /// Whether a star import takes a name, if the module has it.
    pub fn offers(&self, name: &str) -> bool {
        let is_listed = |all: &All| all.names.iter().any(|listed| listed == name);
        let is_public = !name.starts_with('_');
        self.all.as_ref().map_or(is_public, |all| is_listed(all) || (all.is_open && is_public))
    }

    /// A chain of names and calls as it is written, without the arguments.
    pub fn path(&self, expr: ExprId) -> String {
        const MAX_SEGMENTS: usize = 12;
        let (mut parts, mut next) = (Vec::new(), Some(expr));
        while let Some(expr) = next.take().filter(|_| parts.len() < 2 * MAX_SEGMENTS) {
            match &self[expr].kind {
                ExprKind::Name { name, .. } => parts.push(name.as_str()),
                ExprKind::Attribute { object, name, .. } => {
                    parts.extend([name.as_str(), "."]);
                    next = Some(*object);
                }
                ExprKind::Reflected(reflected) => {
                    parts.extend([reflected.name.as_str(), "."]);
                    next = Some(reflected.object);
                }
                ExprKind::Call { callee, .. } => {
                    parts.push("()");
                    next = Some(*callee);
                }
                ExprKind::Super { written, .. } => next = Some(*written),
                ExprKind::Subscript { object, .. } => {
                    parts.push("[]");
                    next = Some(*object);
                }
                _ => {}
            }
        }
        parts.reverse();
        parts.concat().trim_start_matches('.').to_owned()
    }
}

impl driver::Summary for Summary {
    type Outline = Outline;

    fn outline(&self) -> Outline {
        let absolute = self.imports.iter().filter(|import| import.level == 0);
        let mut imported: Vec<SmolStr> =
            absolute.map(|import| import.module.split('.').next().unwrap_or_default().into()).collect();
        imported.sort();
        imported.dedup();
        Outline { lines: self.code.lines, size: self.exprs.len(), imported }
    }
}

impl Names {
    pub fn get(&self, name: &str) -> Option<SymbolId> {
        self.0.binary_search_by(|entry| entry.0.as_str().cmp(name)).ok().map(|at| self.0[at].1)
    }
}
