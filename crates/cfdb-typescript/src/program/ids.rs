//! The ids of what other files may point to. None depends on where a thing stands in its file: things
//! that are alike are told apart by their order.

use std::sync::OnceLock;

use cfdb_core::{Id, Label};
use cfdb_extract::Ordinals;
use rustc_hash::FxHashMap;

use crate::summary::{Decl, DeclId, DeclKind, Expr, ExprId, ItemKind, Role, Row, Summary};

/// Keeps these ids apart from those of other extractors.
pub(crate) const LANGUAGE: &str = "typescript";

/// The ids in one file, worked out when the first is asked for.
pub(super) struct Ids {
    top_level: Id,
    decls: OnceLock<Vec<Numbered>>,
    literals: OnceLock<FxHashMap<ExprId, Id>>,
}

#[derive(Default)]
struct Numbered {
    /// How many like it its parent has before it.
    ordinal: u32,
    /// Kept if it has a node.
    id: Option<Id>,
}

impl Ids {
    pub fn new(path: &str) -> Self {
        Self {
            top_level: Id::of(&[LANGUAGE, "TopLevel", path]),
            decls: OnceLock::new(),
            literals: OnceLock::new(),
        }
    }

    pub fn decl(&self, summary: &Summary, decl: DeclId) -> Id {
        self.decl_among(summary, self.decls.get_or_init(|| self.number(summary)), decl)
    }

    pub fn literal(&self, summary: &Summary, expr: ExprId) -> Option<Id> {
        summary[expr].literal()?;
        let literals = self.literals.get_or_init(|| {
            let mut ordinals = Ordinals::default();
            let literals = Expr::all(summary).filter_map(|(id, expr)| {
                let (kind, text) = expr.literal()?;
                Some((
                    id,
                    ordinals.next(self.decl(summary, expr.host), &[Label::LITERAL.as_str(), kind, text]),
                ))
            });
            literals.collect()
        });
        literals.get(&expr).copied()
    }

    fn number(&self, summary: &Summary) -> Vec<Numbered> {
        let mut counts = FxHashMap::<_, u32>::default();
        let mut decls = Vec::new();
        for (id, decl) in Decl::all(summary) {
            if matches!(decl.kind, DeclKind::TypeParam { .. } | DeclKind::Param { .. } | DeclKind::Import(_))
            {
                decls.push(Numbered::default());
                continue;
            }
            let count = counts.entry((decl.parent, kind_name(decl), decl.name.as_str())).or_default();
            decls.push(Numbered { ordinal: *count, id: None });
            *count += 1;
            if decl.role != Role::None {
                decls[id.0 as usize].id = Some(self.decl_among(summary, &decls, id));
            }
        }
        decls
    }

    fn decl_among(&self, summary: &Summary, known: &[Numbered], at: DeclId) -> Id {
        let (Numbered { ordinal, id }, decl) = (&known[at.0 as usize], &summary[at]);
        id.unwrap_or_else(|| match at {
            DeclId::TOP_LEVEL => self.top_level,
            _ => self.decl_among(summary, known, decl.parent).child(&[
                kind_name(decl),
                &decl.name,
                &ordinal.to_string(),
            ]),
        })
    }
}

fn kind_name(decl: &Decl) -> &'static str {
    match decl.role {
        Role::Item(ItemKind::Method) if decl.is_static => "static Method",
        Role::Item(kind) => kind.name(),
        Role::Field => "Field",
        Role::Variant => "Variant",
        Role::None if decl.owner.is_some() => "member",
        Role::None => "local",
    }
}
