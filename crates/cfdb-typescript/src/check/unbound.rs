//! Why a use of a name is not certainly bound.

use smol_str::{SmolStr, format_smolstr};

use super::Checker;
use super::names::{Entity, Found};
use super::ty::Type;
use crate::program::At;
use crate::summary::{ExprId, ExprKind, ImportId, Tables};

/// The extensions of the assets that may export code.
const CODE_EXTENSIONS: [&str; 3] = ["md", "node", "wasm"];

/// The values of `unbound` and `sought`.
#[derive(Debug, Clone)]
pub(crate) struct Unbound {
    pub cause: Cause,
    pub sought: SmolStr,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    Member,
    Name,
    Supposed,
}

impl Cause {
    pub fn name(self) -> &'static str {
        match self {
            Self::Member => "member",
            Self::Name => "name",
            Self::Supposed => "supposed",
        }
    }
}

impl Found {
    /// What is in doubt of an import, or of an export that was looked up.
    pub fn unbound(&self) -> Option<Unbound> {
        if self.hits.is_empty() {
            return self.sought.clone().map(|sought| Unbound { cause: Cause::Name, sought });
        }
        // A declaration of the workspace confirms a global of its name.
        if self.entities().any(|entity| matches!(entity, Entity::Decl(_))) {
            return None;
        }
        self.entities().find_map(|entity| match entity {
            Entity::Extern(path) if path.is_supposed => {
                Some(Unbound { cause: Cause::Supposed, sought: path.qname().into() })
            }
            _ => None,
        })
    }
}

impl Checker<'_> {
    /// What is in doubt of a name or a member. Any other expression has no name to bind.
    pub fn unbound(&mut self, expr: At<ExprId>) -> Option<Unbound> {
        let (found, file) = (self.find(expr), expr.file);
        if found.is_data {
            return None;
        }
        if !self.with_meaning(&found, self.meaning(expr)).is_empty() || found.sought.is_some() {
            return found.unbound();
        }
        let (cause, sought) = match &self.program[expr].kind {
            ExprKind::Name { .. } => (Cause::Name, SmolStr::default()),
            // A pattern's computed key, and the one member that every class has.
            ExprKind::Member { name, .. } if name.starts_with('[') || name == "prototype" => return None,
            ExprKind::Member { .. } => (Cause::Member, SmolStr::default()),
            ExprKind::Index { index, .. } => match self.type_of(file.at(*index)) {
                // In `sought`, a star would stand for any name.
                Type::Text(key) if key.parse::<u32>().is_err() && !key.ends_with('*') => (Cause::Member, key),
                _ => return None,
            },
            ExprKind::Super(receiver) => {
                let base = self.base_of(file, *receiver)?;
                (self.unbound(base)?.cause, self.program.summary(file).last_name(base.id)?.into())
            }
            _ => return None,
        };
        Some(Unbound { cause, sought })
    }

    /// What stands for a name, or for all the names, of a module that was not read.
    pub(super) fn unread(&self, import: At<ImportId>, name: Option<&str>) -> Found {
        let specifier = &self.program[import].specifier;
        if is_data(specifier) {
            return Found { is_data: true, ..Found::default() };
        }
        let mut path: Vec<&str> = Vec::new();
        if specifier.starts_with('.') {
            path.extend(self.program[import.file].path.split('/'));
            path.pop();
        }
        for segment in specifier.split('/').filter(|segment| *segment != ".") {
            match path.last() {
                Some(&last) if segment == ".." && last != ".." => _ = path.pop(),
                _ => path.push(segment),
            }
        }
        Found::missing(format_smolstr!("{}:{}", path.join("/"), name.unwrap_or("*")))
    }
}

/// Whether a specifier names a style sheet, an image or the like, whose exports are no code.
pub(crate) fn is_data(specifier: &str) -> bool {
    let (path, query) = specifier.split_once('?').unwrap_or((specifier, ""));
    let is_code = path.rsplit_once('.').is_some_and(|(_, extension)| CODE_EXTENSIONS.contains(&extension));
    matches!(query, "raw" | "url" | "inline") || (!is_code && crate::project::is_asset(path))
}
