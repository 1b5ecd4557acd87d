//! The names that the facts hold.

use std::borrow::Cow;
use std::sync::Arc;

use cfdb_core::{Facts, Label, Node, Result, key};

use crate::snapshot::Snapshot;
use crate::workspace::languages;

const LABELS: [Label; 4] = [Label::ITEM, Label::MODULE, Label::FIELD, Label::VARIANT];

/// Everything that has a qname, apart from parameters.
pub(super) struct Names {
    pub items: Arc<Facts>,
    pub modules: Arc<Facts>,
    fields: Arc<Facts>,
    variants: Arc<Facts>,
}

impl Names {
    pub fn read(snapshot: &Snapshot<'_>) -> Result<Self> {
        let [items, modules, fields, variants] = LABELS.map(|label| snapshot.nodes(label));
        Ok(Self { items: items?, modules: modules?, fields: fields?, variants: variants? })
    }

    /// Those with one qname, for which no table is unpacked.
    pub fn with_qname(snapshot: &Snapshot<'_>, qname: &str) -> Result<Vec<Node>> {
        Ok(LABELS.iter().map(|&label| snapshot.named(label, qname)).collect::<Result<Vec<_>>>()?.concat())
    }

    pub fn all(&self) -> impl Iterator<Item = &Node> {
        [&self.items, &self.modules, &self.fields, &self.variants].into_iter().flat_map(|table| &table.nodes)
    }

    pub fn qnames(&self) -> impl Iterator<Item = &str> {
        self.all().map(|node| node.get(key::QNAME))
    }
}

/// A node's qname and other paths, and the shorter name that people know it by.
pub(super) fn spellings(node: &Node) -> impl Iterator<Item = Cow<'_, str>> {
    let qname = node.get(key::QNAME);
    let plain = languages::all().find_map(|language| language.short_name(qname)).map(Cow::from);
    std::iter::once(qname).chain(node.get(key::PATHS).iter().map(String::as_str)).map(Into::into).chain(plain)
}

/// Whether a path ends in these segments.
pub(super) fn ends_with(path: &str, suffix: &str) -> bool {
    !suffix.is_empty()
        && path.strip_suffix(suffix).is_some_and(|rest| rest.is_empty() || rest.ends_with([':', '.', '/']))
}
