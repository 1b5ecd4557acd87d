//! The uses whose target is not certain.

use cfdb_core::key::{Key, Text};
use cfdb_core::shard::Row;
use cfdb_core::{Label, Node, Result, key};

use super::packages::Packages;
use crate::snapshot::Snapshot;
use crate::workspace::languages::{self, Language, Target, Viewpoint};

/// An unbound `CallSite`, `Reference` or `Import`.
pub(super) struct Use {
    pub node: Node,
    pub family: String,
    /// The item around it, or the module of an import, if that has been looked up.
    pub owner: Option<Node>,
}

impl Use {
    /// Those of these labels that seek a wanted name; all of them without `is_wanted`.
    pub fn read(
        snapshot: &Snapshot<'_>,
        packages: &Packages,
        labels: &[Label],
        is_wanted: Option<&(dyn Fn(&str) -> bool + Sync)>,
    ) -> Result<Vec<Self>> {
        let mut nodes = Vec::new();
        for &label in labels {
            let Some(is_wanted) = is_wanted else {
                nodes.extend(snapshot.unbound_uses(label)?.nodes.iter().cloned());
                continue;
            };
            // A row without a file is a patch, which need not have the name.
            let could_be_wanted = |row: Row<'_>| {
                row.text(key::FILE).is_none()
                    || is_wanted(sought_name(label, |key| row.text(key).unwrap_or_default()))
            };
            let found = snapshot.unbound_uses_where(label, could_be_wanted)?;
            nodes.extend(found.into_iter().filter(|node| is_wanted(sought_name(label, |key| node.get(key)))));
        }
        let used = |node: Node| Self { family: packages.family(&node).to_owned(), node, owner: None };
        Ok(nodes.into_iter().map(used).collect())
    }

    pub fn language(&self) -> &'static dyn Language {
        languages::named(&self.family)
    }

    pub fn written_name(&self) -> &str {
        self.node.get(name_key(self.node.label))
    }

    /// The name of what it uses; `*` if it takes all of a module.
    pub fn name(&self) -> &str {
        sought_name(self.node.label, |key| self.node.get(key))
    }

    pub fn is_computed(&self) -> bool {
        is_computed(&self.node)
    }

    pub fn viewpoint(&self) -> Viewpoint<'_> {
        let module = self.owner.as_ref().map_or("", |owner| {
            owner.str(if owner.label == Label::MODULE { "qname" } else { "module_qpath" })
        });
        Viewpoint { file: self.node.get(key::FILE), package: self.node.get(key::CRATE), module }
    }

    /// The labels that it would have as a use of the target, whose name it is taken to have.
    /// `shape` is the target as far as its form is known.
    pub fn roles(&self, target: &Target<'_>, shape: &Node, packages: &Packages) -> &'static [Label] {
        let language = self.language();
        let is_reachable = || {
            !language.spec().needs_declared_dependencies
                || packages.may_depend(&self.family, self.node.get(key::CRATE), target.node.get(key::CRATE))
        };
        let is_possible = languages::could_be_kin(&self.family, packages.family(target.node))
            && language.is_visible(target, &self.viewpoint())
            && is_reachable();
        if is_possible { language.roles(&self.node, shape) } else { &[] }
    }
}

/// The names by which a use can ask for something: its own, and those that re-exports give it.
pub(super) fn names_of(target: &Node) -> Vec<&str> {
    let paths = target.get(key::PATHS).iter().map(String::as_str).chain([target.get(key::QNAME)]);
    let mut names: Vec<&str> = paths.map(languages::last_segment).chain([target.get(key::NAME)]).collect();
    names.retain(|name| !name.is_empty());
    names.sort();
    names.dedup();
    names
}

/// Whether an import's module is chosen as the code runs.
pub(super) fn is_computed(import: &Node) -> bool {
    import.get(key::SOUGHT) == "*" && matches!(import.get(key::KIND), "dynamic" | "require")
}

/// The attribute that holds a use's name as it is written.
fn name_key(label: Label) -> Key<Text> {
    if label == Label::CALL_SITE { key::CALLEE_NAME } else { key::NAME }
}

/// `text` gives the attributes of a use with this label.
fn sought_name<'a>(label: Label, text: impl Fn(Key<Text>) -> &'a str) -> &'a str {
    match text(key::SOUGHT) {
        "" if text(key::KIND) == "glob" => "*",
        "" if text(name_key(label)).is_empty() => languages::last_segment(text(key::CALLEE_PATH)),
        "" => text(name_key(label)),
        sought => languages::last_segment(sought),
    }
}
