//! The constructs, operators and written types of a file, found in one sweep after the rest is lowered.

use smol_str::SmolStr;

use super::Lowering;
use crate::summary::{
    Annotation, ExprId, Operator, OperatorKind, Region, RegionKind, Role, TyId, TypeRole, WrittenType,
};
use crate::syntax::Node;

impl Lowering<'_> {
    /// Notes a type whose parts are those from `first` on. It replaces the types that were noted inside it.
    pub(super) fn note_written(&mut self, node: Node<'_>, ty: TyId, first: u32, role: TypeRole) {
        let written = &mut self.out.operations.types;
        written.truncate(written.partition_point(|it| it.annotation.parts.start < first));
        let annotation =
            Annotation { ty, parts: first..self.out.types.len() as u32, text: SmolStr::default() };
        let is_bare_base =
            matches!(role, TypeRole::Extends | TypeRole::Implements) && annotation.parts.len() == 1;
        if !is_bare_base {
            written.push(WrittenType {
                annotation,
                bytes: node.start()..node.end(),
                pos: node.pos(),
                host: self.cx.host,
                is_cast: role == TypeRole::Cast,
            });
        }
    }

    pub(super) fn operations(&mut self) {
        if self.flavor.is_installed {
            return self.out.operations.types.clear();
        }
        self.drop_declared_types();
        if self.component.is_some() {
            let tokens = self.tree.named_nodes().filter(|node| node.parts().next().is_none());
            let mut places =
                Vec::from_iter(tokens.map(|node| (node.pos(), self.tree.lines.own_pos(node.start()))));
            places.sort();
            places.dedup_by_key(|(in_file, _)| *in_file);
            self.out.operations.places = places;
        }
        let mut open = Vec::<(usize, u32)>::new();
        let mut waiting = Vec::<(usize, usize, RegionKind)>::new();
        for node in self.tree.named_nodes() {
            // The parts of a construct become regions as the sweep reaches them, which keeps all in order.
            while let Some((start, end, kind)) = waiting.pop_if(|(start, ..)| *start <= node.start()) {
                open.truncate(open.partition_point(|&(open_end, _)| open_end > start));
                let (lines, regions) = (&self.tree.lines, &mut self.out.operations.regions);
                let around = open.last().map(|&(_, at)| at);
                open.push((end, regions.len() as u32));
                regions.push(Region { start: lines.own_pos(start), end: lines.own_pos(end), around, kind });
            }
            self.note_construct(node, &mut waiting);
            self.note_operator(node);
        }
    }

    /// Adds the stretch that a construct governs to `waiting`, whose last is the first to start.
    fn note_construct(&self, node: Node<'_>, waiting: &mut Vec<(usize, usize, RegionKind)>) {
        let (first, kind) = match node.kind() {
            "arrow_function"
            | "function_expression"
            | "generator_function"
            | "function_declaration"
            | "generator_function_declaration"
            | "method_definition" => {
                let expr = self.lowered[node.index];
                let first = node.field("parameters").or_else(|| node.field("parameter"));
                (first, RegionKind::Function { is_async: node.has("async"), expr })
            }
            "for_in_statement" | "for_statement" if is_batched(node) => {
                (node.field("body"), RegionKind::While)
            }
            "for_in_statement" => (node.field("body"), RegionKind::For),
            "for_statement" => match node.field("condition").filter(|it| !it.is("empty_statement")) {
                Some(condition) => (Some(condition), RegionKind::For),
                None => (node.field("body"), RegionKind::While),
            },
            "while_statement" | "do_statement" => (node.first(), RegionKind::While),
            "try_statement" => (node.field("body"), RegionKind::Try),
            "if_statement" | "ternary_expression" => (node.field("consequence"), RegionKind::Branch),
            "switch_statement" | "catch_clause" => (node.field("body"), RegionKind::Branch),
            "binary_expression" if matches!(node.operator(), "&&" | "||" | "??") => {
                (node.field("right"), RegionKind::Branch)
            }
            _ => return,
        };
        if let Some(first) = first {
            let end = if matches!(kind, RegionKind::Try) { first.end() } else { node.end() };
            // Of two that start together, the outer was met first, and must leave the list first.
            let at = waiting.partition_point(|&(start, ..)| start > first.start());
            waiting.insert(at, (first.start(), end, kind));
        }
    }

    fn note_operator(&mut self, node: Node<'_>) {
        let kind = match node.kind() {
            "binary_expression" | "augmented_assignment_expression" => OperatorKind::Binary,
            "unary_expression" | "update_expression" => OperatorKind::Unary,
            "subscript_expression" => OperatorKind::Index,
            "await_expression" => OperatorKind::Await,
            "throw_statement" => OperatorKind::Throw,
            "non_null_expression" => OperatorKind::NonNull,
            _ => return,
        };
        let operands: Vec<ExprId> = node.children().filter_map(|part| self.lowered[part.index]).collect();
        let Some(mark) = node.parts().find(|part| !part.is_named()).filter(|_| !operands.is_empty()) else {
            return;
        };
        let text = if kind == OperatorKind::Index { "[]" } else { mark.text() };
        let result = self.lowered[node.index];
        self.out.operations.operators.push(Operator {
            kind,
            text: text.into(),
            pos: mark.pos(),
            operands,
            result,
        });
    }

    /// The types of items, fields and parameters are facts of those.
    fn drop_declared_types(&mut self) {
        let out = &self.out;
        let mut is_declared = vec![false; out.types.len()];
        for decl in out.decls.iter().filter(|decl| decl.role != Role::None) {
            let funcs = decl.funcs.iter().filter(|_| decl.is_item()).map(|&func| &out[func]);
            let of_funcs = funcs
                .flat_map(|func| func.params.iter().map(|&it| &out[it].annotation).chain([&func.returns]));
            for annotation in of_funcs.chain([&decl.annotation]).flatten() {
                is_declared[annotation.ty.0 as usize] = true;
            }
        }
        self.out.operations.types.retain(|it| !is_declared[it.annotation.ty.0 as usize]);
        for written in &mut self.out.operations.types {
            let words = self.tree.slice(written.bytes.clone()).split_whitespace();
            written.annotation.text = Vec::from_iter(words).join(" ").into();
        }
    }
}

/// Whether a `for` takes batches: those of a `chunk(…)`, or by a step such as `i += SIZE`.
fn is_batched(node: Node<'_>) -> bool {
    let callee = node.field("right").and_then(|source| source.field("function"));
    let step =
        node.field("increment").filter(|step| step.text().contains("+=")).and_then(|it| it.field("right"));
    callee.is_some_and(|callee| callee.text().rsplit('.').next() == Some("chunk"))
        || step.is_some_and(|step| step.text().len() > 1)
}
