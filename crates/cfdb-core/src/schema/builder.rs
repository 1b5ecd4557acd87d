//! The short forms in which the table is written.

use super::{Attribute, EdgeType, NodeType, Pair, Schema};
use crate::key::{Key, ValueType};
use crate::{EdgeLabel, Label, Layer, Props, key};

type Text = &'static str;

/// Adds attributes of one layer to one label.
pub(super) struct Attributes<'a> {
    node: &'a mut NodeType,
    layer: Layer,
}

impl Schema {
    pub(super) fn declare(&mut self, label: Label, layer: Layer, doc: Text) -> Attributes<'_> {
        let provenance = layer.provenance();
        let (attributes, blank) = (Vec::new(), Props::default());
        self.nodes.push(NodeType { label, doc, layer, provenance, attributes, blank });
        self.extend(label, layer)
    }

    /// Attributes that `layer` adds to a label declared earlier.
    pub(super) fn extend(&mut self, label: Label, layer: Layer) -> Attributes<'_> {
        let node = self.nodes.iter_mut().find(|node| node.label == label);
        Attributes { node: node.expect("a label is declared before it is extended"), layer }
    }

    /// An edge from each of `from` to each of `to`. For further pairs, call it again with no `doc`.
    pub(super) fn connect(
        &mut self,
        label: EdgeLabel,
        layer: Layer,
        from: &[Label],
        to: &[Label],
        doc: Text,
    ) {
        let pair = |from, to| Pair { from, to, layer, provenance: layer.provenance() };
        let pairs = from.iter().flat_map(|&from| to.iter().map(move |&to| pair(from, to)));
        match self.edges.iter_mut().find(|edge| edge.label == label) {
            Some(edge) => edge.pairs.extend(pairs),
            None => self.edges.push(EdgeType { label, doc, pairs: pairs.collect() }),
        }
    }
}

impl Attributes<'_> {
    pub(super) fn string(self, name: Key<key::Text>, doc: Text) -> Self {
        self.add(name, doc, &[], false)
    }

    pub(super) fn one_of(self, name: Key<key::Text>, values: &'static [Text], doc: Text) -> Self {
        self.add(name, doc, values, false)
    }

    pub(super) fn int(self, name: Key<key::Int>, doc: Text) -> Self {
        self.add(name, doc, &[], false)
    }

    /// An integer that changes when code merely moves.
    pub(super) fn position(self, name: Key<key::Int>, doc: Text) -> Self {
        self.add(name, doc, &[], true)
    }

    pub(super) fn float(self, name: Key<key::Float>, doc: Text) -> Self {
        self.add(name, doc, &[], false)
    }

    pub(super) fn flag(self, name: Key<key::Flag>, doc: Text) -> Self {
        self.add(name, doc, &[], false)
    }

    pub(super) fn list(self, name: Key<key::List>, doc: Text) -> Self {
        self.add(name, doc, &[], false)
    }

    pub(super) fn language(self) -> Self {
        self.string(
            key::LANGUAGE,
            "`rust`, `typescript`, `javascript`, `python`, `go`, `c`, `cpp` or `csharp`, or what an outside extractor gives.",
        )
    }

    /// A hash of bytes, which any edit changes, so that it counts as positional.
    pub(super) fn checksum(self, doc: Text) -> Self {
        self.add(key::CHECKSUM, doc, &[], true)
    }

    pub(super) fn placed(self) -> Self {
        self.add(key::FILE, "The path, relative to the workspace.", &[], true)
            .position(key::LINE, "The 1-based line.")
            .position(key::COL, "The 1-based column, in characters.")
    }

    /// What everything that sits in code has.
    pub(super) fn in_code(self) -> Self {
        self.placed()
            .string(key::CRATE, "The package's name, as in its manifest.")
            .flag(key::IS_TEST, "It is compiled or run only for tests.")
    }

    /// What every use of a name has, to say that its target is not certain.
    pub(super) fn maybe_unbound(self) -> Self {
        self.one_of(
            key::UNBOUND,
            &["member", "name", "supposed"],
            "Why its target is not certain; `''` if it is. It is a `member` of something whose type is unknown, a `name` or path that leads nowhere known, or it is bound to an outside name that is only `supposed`.",
        )
        .string(
            key::SOUGHT,
            "For an unbound use, what it stands for if that is more than the name as written: the name at its source, or a qname whose start is known.",
        )
    }

    pub(super) fn add<T: ValueType>(
        self,
        key: Key<T>,
        doc: Text,
        values: &'static [Text],
        is_positional: bool,
    ) -> Self {
        let (name, ty) = (key.name(), T::TYPE);
        let (layer, provenance) = (self.layer, self.layer.provenance());
        self.node.attributes.push(Attribute { name, ty, doc, layer, provenance, values, is_positional });
        if layer == self.node.layer {
            self.node.blank.insert(name, ty.empty());
        }
        self
    }
}
