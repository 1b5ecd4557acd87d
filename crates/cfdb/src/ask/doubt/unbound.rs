//! The uses whose target is not certain.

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
    /// Those of these labels that seek a wanted name.
    pub fn read(
        snapshot: &Snapshot<'_>,
        packages: &Packages,
        labels: &[Label],
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<Self>> {
        let mut found = Vec::new();
        for &label in labels {
            let nodes = snapshot.unbound_uses(label)?;
            let uses = nodes.nodes.iter().filter(|node| is_wanted(sought_name(node))).map(|node| Self {
                node: node.clone(),
                family: packages.family(node).to_owned(),
                owner: None,
            });
            found.extend(uses);
        }
        Ok(found)
    }

    pub fn language(&self) -> &'static dyn Language {
        languages::named(&self.family)
    }

    pub fn written_name(&self) -> &str {
        written_name(&self.node)
    }

    /// The name of what it uses; `*` if it takes all of a module.
    pub fn name(&self) -> &str {
        sought_name(&self.node)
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

fn written_name(used: &Node) -> &str {
    used.str(if used.label == Label::CALL_SITE { "callee_name" } else { "name" })
}

fn sought_name(used: &Node) -> &str {
    match used.get(key::SOUGHT) {
        "" if used.get(key::KIND) == "glob" => "*",
        "" if written_name(used).is_empty() => languages::last_segment(used.get(key::CALLEE_PATH)),
        "" => written_name(used),
        sought => languages::last_segment(sought),
    }
}
