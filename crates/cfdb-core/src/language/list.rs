//! Finds the language of a name, a file or a node.

use std::path::Path;

use super::{Binding, Impact, Job, Language, Naming, Packaging, Spec};
use crate::extract::Sharded;
use crate::schema::{ExportScope, ImplicitUse, ItemKind};
use crate::{Label, Node, Result, key};

/// The languages that a program was built with.
#[derive(Clone, Copy, Default)]
pub struct Languages(pub &'static [&'static dyn Language]);

/// A language that cfdb does not read, whose facts another extractor may have given.
pub struct Unknown;

impl Languages {
    pub fn iter(self) -> impl Iterator<Item = &'static dyn Language> + Clone {
        self.0.iter().copied()
    }

    /// By a value of `language`, or by a family's name.
    pub fn named(self, name: &str) -> &'static dyn Language {
        self.iter().find(|language| language.spec().names.contains(&name)).unwrap_or(&Unknown)
    }

    /// By a source file's extension.
    pub fn of_file(self, path: impl AsRef<Path>) -> Option<&'static dyn Language> {
        self.iter().find(|language| language.spec().language_of(&path).is_some())
    }

    /// By its `language`, or else by its file, or by who bound it.
    pub fn of_node(self, node: &Node) -> &'static dyn Language {
        match node.get(key::LANGUAGE) {
            "" => (self.of_file(node.get(key::FILE)))
                .or_else(|| self.iter().find(|it| it.spec().resolvers.contains(&node.get(key::RESOLVER))))
                .unwrap_or(&Unknown),
            name => self.named(name),
        }
    }
}

impl Naming for Unknown {}

impl Binding for Unknown {}

impl Packaging for Unknown {}

impl Impact for Unknown {}

impl Language for Unknown {
    fn spec(&self) -> &'static Spec {
        &Spec::UNKNOWN
    }

    fn extract(&self, _: &Job<'_>) -> Result<Sharded> {
        Ok(Sharded::default())
    }

    /// What holds in a language without static types, in which the least can be ruled out.
    fn complete(&self, node: &mut Node) {
        let name = node.get(key::NAME);
        match node.label {
            Label::ITEM => {
                let kind = ItemKind::of(node);
                node.put(key::IS_CONSTRUCTOR, kind == Some(ItemKind::Method) && name == "constructor");
                match kind {
                    Some(ItemKind::TopLevel) => node.put(key::IMPLICIT_USE, ImplicitUse::Runtime),
                    Some(ItemKind::Method) => node.put(key::IMPLICIT_USE, ImplicitUse::Object),
                    _ => {}
                }
                node.put(key::ACCEPTS_METHOD_CALL, true);
                node.put(key::EXPORT_SCOPE, ExportScope::File);
                node.put(key::IS_STRUCTURAL, true);
                node.put(key::MAY_THROW, true);
            }
            Label::PARAM => {
                node.put(key::IS_RECEIVER, matches!(name, "self" | "this"));
                node.put(key::MAY_BE_ABSENT, true);
            }
            Label::IMPORT => {
                let is_reexport = node.get(key::IS_REEXPORT);
                node.put(key::EXPORTS_MODULE, is_reexport && node.get(key::KIND) == "namespace");
                node.put(key::HAS_REFERENCE, is_reexport || node.get(key::IS_TYPE_ONLY));
            }
            _ => {}
        }
    }
}
