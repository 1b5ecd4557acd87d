//! What a component takes from outside, and what Vue's options give to its template.

use super::Lowering;
use crate::component::{Framework, camel_case};
use crate::summary::{
    Annotation, DeclId, DeclKind, Expr, ExprId, ExprKind, Receiver, Role, Row, Shape, ShapeId, Slot, Tables,
    Ty, TyId,
};

/// The options whose members are members of the instance, or names in the template.
const GROUPS: [&str; 8] =
    ["props", "data", "setup", "computed", "methods", "inject", "components", "filters"];
/// How many calls and names may stand between an option and its object.
const MAX_STEPS: usize = 8;

impl Lowering<'_> {
    /// Gives the component its parameter, and declares in the current scope the names that only its template has.
    /// Returns the value whose members Vue's template sees as well.
    pub(super) fn declare_interface(
        &mut self,
        framework: Framework,
        options: Option<ExprId>,
    ) -> Option<ExprId> {
        if let Some(options) = options.and_then(|options| self.shape_behind(options)) {
            self.declare_options(options);
        }
        let function = if framework == Framework::Vue { "defineProps" } else { "$props" };
        let props = Expr::all(&self.out).find(|(id, _)| {
            self.out.call(*id).is_some_and(|call| self.out.last_name(call.callee) == Some(function))
        });
        let props = props.map(|(id, _)| id);
        let ty = match (framework, props.and_then(|props| self.out.call(props))) {
            (Framework::Astro, _) => self.astro_props(),
            (Framework::Vue, Some(call)) => {
                let (ty, listed) =
                    (call.type_args.first().copied(), call.args.first().map(|names| names.expr));
                listed.into_iter().for_each(|names| _ = self.declare_listed(names));
                ty
            }
            _ => props.and_then(|props| self.declared_type(props)),
        };
        if let Some((ty, func)) = ty.zip(self.cx.func) {
            let kind = DeclKind::Param { func, is_rest: false, is_optional: true };
            let param = self.add_decl("props", self.out[self.cx.host].pos, kind, Role::None);
            self.out[param].annotation =
                Some(Annotation { ty, parts: ty.0..ty.0 + 1, text: Default::default() });
            self.out[func].params.push(param);
        }
        props
    }

    /// Casts each `Astro.props` to the file's `Props`.
    pub(super) fn type_astro_props(&mut self) {
        let param = self.out[DeclId::COMPONENT].funcs.first().and_then(|&func| self.out[func].params.first());
        let Some(ty) = param.and_then(|&param| Some(self.out[param].annotation.as_ref()?.ty)) else { return };
        for id in (0..self.out.exprs.len() as u32).map(ExprId) {
            let Expr { kind: ExprKind::Member { object, .. }, pos, host, .. } = self.out[id] else {
                continue;
            };
            if self.out.last_name(id) == Some("props") && self.out.path(object) == "Astro" {
                let member = std::mem::replace(&mut self.out[id].kind, ExprKind::Other);
                let inner = self.add_expr(member, pos, Slot::Inner(id));
                (self.out[inner].host, self.out[object].slot) = (host, Slot::Object(inner));
                self.out[id].kind = ExprKind::Cast { inner, ty: Some(ty), is_check: false };
            }
        }
    }

    fn astro_props(&mut self) -> Option<TyId> {
        let module = super::Context { scope: Default::default(), ..self.cx };
        let decl = self.within(module, |this| this.declared_here("Props").first().copied())?;
        match self.out[decl].kind {
            DeclKind::Interface => Some(self.out.add(Ty::This(Receiver::Instance(decl)))),
            _ => Some(self.out[decl].annotation.as_ref()?.ty),
        }
    }

    /// The type that is written on the variable or the pattern that takes a value.
    fn declared_type(&self, value: ExprId) -> Option<TyId> {
        match self.out[value].slot {
            Slot::Init(decl) => Some(self.out[decl].annotation.as_ref()?.ty),
            Slot::Inner(outer) => match self.out[outer].kind {
                ExprKind::Cast { ty, .. } => ty,
                _ => None,
            },
            _ => None,
        }
    }

    /// Declares what the options of a Vue component define, and makes `this` in them have it all.
    fn declare_options(&mut self, options: ShapeId) {
        let (mut members, mut shapes) = (Vec::new(), vec![options]);
        for option in self.out[options].members.clone() {
            let is_group = GROUPS.contains(&self.out[option].name.as_str());
            let results = self.out[option].funcs.iter().flat_map(|&func| self.out[func].results.clone());
            for value in results.chain(self.out[option].init).collect::<Vec<_>>() {
                let shape = self.shape_behind(value);
                shapes.extend(shape.filter(|_| self.out[option].funcs.is_empty()));
                if is_group {
                    members.extend(shape.iter().flat_map(|&shape| &self.out[shape].members));
                    members.extend(self.declare_listed(value));
                }
            }
        }
        // The members of a class are those of the component.
        if self.out[options].expr.is_none() {
            members = self.out[options].members.clone();
        }
        for &member in &members {
            if self.declared_here(&self.out[member].name).is_empty() {
                self.bind(self.cx.scope, member);
            }
        }
        let instance = self.out.add(Shape { members, ..Shape::default() });
        for expr in &mut self.out.exprs {
            if matches!(expr.kind, ExprKind::This(Receiver::Object(shape)) if shapes.contains(&shape)) {
                expr.kind = ExprKind::This(Receiver::Object(instance));
            }
        }
    }

    /// Declares a variable for each string in an array, as in `props: ["title"]`.
    fn declare_listed(&mut self, list: ExprId) -> Vec<DeclId> {
        let ExprKind::Array(elements) = &self.out[self.out.uncast(list)].kind else { return Vec::new() };
        let names =
            elements.iter().filter_map(|&it| Some((camel_case(self.out[it].literal()?.1), self.out[it].pos)));
        let names: Vec<_> = names.collect();
        let declare = |(name, pos): (String, _)| {
            let decl = self.add_decl(&name, pos, DeclKind::Variable, Role::None);
            self.bind(self.cx.scope, decl);
            decl
        };
        names.into_iter().map(declare).collect()
    }

    /// The object or the class that a value is, through a call such as `defineComponent(…)` or a constant.
    fn shape_behind(&self, mut value: ExprId) -> Option<ShapeId> {
        for _ in 0..MAX_STEPS {
            let decl = match &self.out[self.out.uncast(value)].kind {
                ExprKind::Object(shape) => return Some(*shape),
                ExprKind::Call(call) => {
                    value = call.args.first()?.expr;
                    continue;
                }
                ExprKind::Name { name, .. } => self.visible_value(name)?,
                ExprKind::Declared(decl) => *decl,
                _ => return None,
            };
            if self.out[decl].kind == DeclKind::Class {
                return self.out[decl].shape;
            }
            value = self.out[decl].init?;
        }
        None
    }
}
