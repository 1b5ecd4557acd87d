//! The operations layer.

use cfdb_core::Id;
use cfdb_core::schema::{Construct, OperationKind};
use cfdb_extract::nesting::{Nesting, Operation};
use cfdb_extract::writer::Position;

use super::Emitter;
use super::identity::primitive_id;
use crate::check::{Entity, Type};
use crate::program::At;
use crate::summary::{
    DeclId, Expr, ExprId, ExprKind, OperatorKind, Region, RegionKind, Role, Row, Slot, Tables, Ty, TyId,
};
use crate::syntax::Pos;

/// The types that an operand may have though no code names them.
const SCALARS: [&str; 4] = ["bigint", "boolean", "number", "string"];

impl Emitter<'_> {
    /// Enters in the base layer each primitive that an operation may point to.
    pub(super) fn note_primitives(&mut self) {
        let (operations, known) = (&self.summary.operations, &mut self.output.outside.primitives);
        if !operations.operators.is_empty() || operations.types.iter().any(|it| it.is_cast) {
            known.extend(SCALARS.map(Into::into));
        }
        for part in operations.types.iter().flat_map(|it| it.annotation.parts.clone()) {
            if let Ty::Primitive(name) = &self.summary[TyId(part)] {
                known.insert(name.clone());
            }
        }
    }

    pub(super) fn operations(&mut self) {
        // Looking at a written type notes its items again, which must not change what the base says of them.
        let outside = std::mem::take(&mut self.output.outside);
        self.nest_sites();
        self.operators();
        self.written_types();
        self.output.outside = outside;
    }

    fn nest_sites(&mut self) {
        for (id, expr) in Expr::all(self.summary) {
            let Some(site) = self.sites.get(&id).map(|site| site.id) else { continue };
            let mut nesting = self.nesting(expr.pos, expr.host);
            if !matches!(expr.kind, ExprKind::Call(_)) {
                let (callee, is_bound) = self.taker_of(Some(id));
                nesting = nesting.as_argument_of(&callee);
                nesting = if is_bound { nesting } else { nesting.unbound() };
            }
            self.out.add_nesting(site, &nesting);
        }
    }

    fn operators(&mut self) {
        let summary = self.summary;
        for operator in &summary.operations.operators {
            let kind = match operator.kind {
                OperatorKind::Binary => OperationKind::Binary,
                OperatorKind::Unary => OperationKind::Unary,
                OperatorKind::Index => OperationKind::Index,
                OperatorKind::Await => OperationKind::Await,
                OperatorKind::Throw => OperationKind::Throw,
                OperatorKind::NonNull => OperationKind::NonNull,
            };
            let mut operation = Operation { operator: &operator.text, ..Operation::new(kind) };
            for &operand in &operator.operands {
                let text = self.inferred(operand, &mut operation.types);
                operation.operand_types.push(text);
            }
            if let Some(result) = operator.result {
                operation.result_type = self.inferred(result, &mut operation.types);
            }
            self.add_operation(operator.pos, summary[operator.operands[0]].host, operation);
        }
    }

    fn written_types(&mut self) {
        let summary = self.summary;
        let mut casts = Vec::from_iter(summary.exprs.iter().filter_map(|expr| match expr.kind {
            ExprKind::Cast { inner, ty: Some(ty), .. } => Some((ty, inner)),
            _ => None,
        }));
        casts.sort();
        for written in &summary.operations.types {
            let mut operation = Operation {
                result_type: self.normalized(&written.annotation),
                type_text: &written.annotation.text,
                types: self.types_inside(&written.annotation),
                ..Operation::new(OperationKind::Annotation)
            };
            if written.is_cast {
                let inner = casts.binary_search_by_key(&written.annotation.ty, |cast| cast.0);
                let operand = inner.map(|at| self.inferred(casts[at].1, &mut operation.types));
                (operation.kind, operation.operator) = (OperationKind::Cast, "as");
                operation.operand_types.push(operand.unwrap_or_default());
            }
            self.add_operation(written.pos, written.host, operation);
        }
    }

    fn add_operation(&mut self, pos: Pos, host: DeclId, operation: Operation<'_>) {
        let at = Position { line: pos.line, col: pos.col, is_test: self.is_test(host) };
        let nesting = self.nesting(pos, host);
        self.out.add_operation(self.id(host), at, &nesting, operation);
    }

    /// The text of an expression's type. Its scalars and workspace items are added to `items`.
    fn inferred(&mut self, expr: ExprId, items: &mut Vec<Id>) -> String {
        let ty = self.checker.type_of(self.at(expr));
        for part in ty.parts() {
            items.extend(match part {
                Type::Primitive(name) if SCALARS.contains(&name.as_str()) => Some(primitive_id(name)),
                Type::Text(_) => Some(primitive_id("string")),
                Type::Instance(decl, _) => (self.node_of(&Entity::Decl(*decl)))
                    .filter(|&decl| self.program[decl].is_item())
                    .map(|decl| self.program.decl_id(decl)),
                _ => None,
            });
        }
        self.type_text(&ty, 0)
    }

    /// What stands around a place, inside the item that holds it.
    fn nesting(&mut self, pos: Pos, host: DeclId) -> Nesting {
        let (regions, item) = (&self.summary.operations.regions, &self.summary[host]);
        let [pos, start] = [pos, item.pos].map(|pos| self.summary.operations.among_regions(pos));
        let last = regions.partition_point(|region| region.start <= pos).checked_sub(1);
        let outward = std::iter::successors(last.map(|at| &regions[at]), |region| {
            region.around.map(|at| &regions[at as usize])
        });
        let mut around: Vec<&Region> =
            outward.filter(|region| pos < region.end).take_while(|region| region.start >= start).collect();
        let mut nesting = Nesting::default();
        if matches!(item.role, Role::Item(kind) if kind.is_function() && !item.is_component)
            && let Some(own) = around.iter().rposition(|it| matches!(it.kind, RegionKind::Function { .. }))
        {
            nesting =
                Nesting::of_item(matches!(around[own].kind, RegionKind::Function { is_async: true, .. }));
            around.truncate(own);
        }
        for region in around.into_iter().rev() {
            nesting = match region.kind {
                RegionKind::Function { is_async, expr } => {
                    let (callee, is_bound) = self.taker_of(expr);
                    let inside = nesting.in_closure(is_async, &callee);
                    if is_bound { inside } else { inside.unbound() }
                }
                RegionKind::For => nesting.inside(Construct::Loop),
                RegionKind::While => nesting.inside_while(),
                RegionKind::Try => nesting.inside(Construct::Try),
                RegionKind::Branch => nesting.inside(Construct::Branch),
            };
        }
        nesting
    }

    /// The qname of what an expression is an argument of, or else that callee's bare name; and whether it is bound.
    fn taker_of(&mut self, argument: Option<ExprId>) -> (String, bool) {
        let summary = self.summary;
        let call = argument.and_then(|argument| match summary.slot(argument) {
            Slot::Argument(call, _) => summary.call(call),
            _ => None,
        });
        let Some(callee) = call.map(|call| summary.uncast(call.callee)) else { return (String::new(), true) };
        let entities = self.checker.trace(self.at(callee)).entities;
        let qname = entities.iter().find_map(|entity| match self.node_of(entity) {
            Some(decl) => Some(self.qname_at(decl)),
            None => self.extern_of(entity).map(|path| path.qname()),
        });
        qname.map_or_else(
            || (summary.last_name(callee).unwrap_or_default().to_owned(), false),
            |it| (it, true),
        )
    }

    /// The qname of a declaration in any file.
    fn qname_at(&self, decl: At<DeclId>) -> String {
        let outer =
            |&id: &DeclId| Some(self.program[decl.file.at(id)].parent).filter(|it| *it != DeclId::TOP_LEVEL);
        let chain = std::iter::successors(Some(decl.id), outer);
        let mut names = Vec::from_iter(chain.map(|id| self.program[decl.file.at(id)].name.as_str()));
        names.reverse();
        format!("{}:{}", self.program[decl.file].path, names.join("."))
    }
}
