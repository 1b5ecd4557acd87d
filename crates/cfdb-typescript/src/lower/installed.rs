//! What is lowered differently in an installed package: less of its declarations, and more of its types.

use super::details::{Parts, doc_text};
use super::{Context, Lowering};
use crate::summary::{Computation, DeclId, Meaning, Slot, Ty};
use crate::syntax::Node;

impl Lowering<'_> {
    /// Keeps of a declaration only the note that deprecates it. All its overloads must have one.
    pub(super) fn note_deprecation(&mut self, decl: DeclId, parts: Parts<'_>) {
        let doc = self.tree.doc_before(parts.outer.start()).map(|doc| self.tree.slice(doc));
        let doc = doc.filter(|doc| doc.contains("@deprecated")).map(doc_text).unwrap_or_default();
        let note = doc.find("@deprecated").and_then(|at| doc[at..].lines().next()).unwrap_or_default();
        let is_first = self.out[decl].funcs.len() <= 1;
        if note.is_empty() {
            self.out[decl].details = None;
        } else if is_first {
            self.out[decl].details.get_or_insert_default().doc = note.to_owned();
        }
    }

    /// A conditional type that infers something, an `infer` in one, or a mapped type that changes its members.
    pub(super) fn computed_type(&mut self, node: Node<'_>) -> Option<Ty> {
        match node.kind() {
            "conditional_type" if node.field("right")?.text().contains("infer ") => {
                let block = self.block();
                self.inferred.push((block.scope, Vec::new()));
                let parts = self.within(block, |this| node.children().map(|part| this.ty(part)).collect());
                let params = self.inferred.pop()?.1;
                Some(Ty::Computed { computation: Computation::Conditional, parts, params })
            }
            "infer_type" => {
                let (name, scope) = (node.first()?, self.inferred.last()?.0);
                let decl = self.within(Context { scope, ..self.cx }, |this| this.type_param(name, None));
                self.inferred.last_mut()?.1.push(decl);
                let name = self.mention(name, Meaning::Type, Slot::Type(self.cx.type_role));
                Some(Ty::Named { name, args: Vec::new() })
            }
            "object_type" => self.mapped_type(node.first()?),
            _ => None,
        }
    }

    fn mapped_type(&mut self, member: Node<'_>) -> Option<Ty> {
        let (clause, value) = (member.child("mapped_type_clause")?, member.field("type")?.first()?);
        let (name, keys) = (clause.field("name")?, clause.field("type")?);
        let source = keys.first().filter(|_| keys.is("index_type_query"));
        if source.is_some_and(|source| value.text() == format!("{}[{}]", source.text(), name.text())) {
            return None;
        }
        let computation = if source.is_some() { Computation::MappedMembers } else { Computation::MappedKeys };
        let block = self.block();
        self.within(block, |this| {
            let params = vec![this.type_param(name, None)];
            let parts = vec![this.ty(source.unwrap_or(keys)), this.ty(value)];
            Some(Ty::Computed { computation, parts, params })
        })
    }
}
