//! The short forms in which the table is written.

use super::{Attribute, EdgeType, NodeType, Pair, Schema, Type};
use crate::{EdgeLabel, Label, Layer, Props};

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
    pub(super) fn string(self, name: Text, doc: Text) -> Self {
        self.add(name, Type::String, doc, &[], false)
    }

    pub(super) fn one_of(self, name: Text, values: &'static [Text], doc: Text) -> Self {
        self.add(name, Type::String, doc, values, false)
    }

    pub(super) fn int(self, name: Text, doc: Text) -> Self {
        self.add(name, Type::Int, doc, &[], false)
    }

    /// An integer that changes when code merely moves.
    pub(super) fn position(self, name: Text, doc: Text) -> Self {
        self.add(name, Type::Int, doc, &[], true)
    }

    pub(super) fn float(self, name: Text, doc: Text) -> Self {
        self.add(name, Type::Float, doc, &[], false)
    }

    pub(super) fn flag(self, name: Text, doc: Text) -> Self {
        self.add(name, Type::Bool, doc, &[], false)
    }

    pub(super) fn list(self, name: Text, doc: Text) -> Self {
        self.add(name, Type::StringList, doc, &[], false)
    }

    pub(super) fn language(self) -> Self {
        self.string("language", "`rust`, `typescript` or `javascript`, or what an outside extractor gives.")
    }

    /// A hash of bytes, which any edit changes, so that it counts as positional.
    pub(super) fn checksum(self, doc: Text) -> Self {
        self.add("checksum", Type::String, doc, &[], true)
    }

    pub(super) fn placed(self) -> Self {
        self.add("file", Type::String, "The path, relative to the workspace.", &[], true)
            .position("line", "The 1-based line.")
            .position("col", "The 1-based column, in characters.")
    }

    /// What everything that sits in code has.
    pub(super) fn in_code(self) -> Self {
        self.placed()
            .string("crate", "The package's name, as in its manifest.")
            .flag("is_test", "It is compiled or run only for tests.")
    }

    /// What every use of a name has, to say that its target is not certain.
    pub(super) fn maybe_unbound(self) -> Self {
        self.one_of(
            "unbound",
            &["member", "name", "supposed"],
            "Why its target is not certain; `''` if it is. It is a `member` of something whose type is unknown, a `name` or path that leads nowhere known, or it is bound to an outside name that is only `supposed`.",
        )
        .string(
            "sought",
            "For an unbound use, what it stands for if that is more than the name as written: the name at its source, or a qname whose start is known.",
        )
    }

    pub(super) fn add(
        self,
        name: Text,
        ty: Type,
        doc: Text,
        values: &'static [Text],
        is_positional: bool,
    ) -> Self {
        let (layer, provenance) = (self.layer, self.layer.provenance());
        self.node.attributes.push(Attribute { name, ty, doc, layer, provenance, values, is_positional });
        if layer == self.node.layer {
            self.node.blank.insert(name, ty.empty());
        }
        self
    }
}
