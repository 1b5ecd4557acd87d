//! The order in which a class's bases are searched.

use std::rc::Rc;

use smol_str::SmolStr;

use super::{Answer, Args, Checker, Question, Solution, Ty, Type};
use crate::program::At;
use crate::standard::BUILTINS;
use crate::summary::{DeclId, ExprKind};

/// How many classes one may derive from.
const MAX_BASES: usize = 200;

#[derive(Default)]
pub(crate) struct Bases {
    pub params: Vec<At<DeclId>>,
    /// The class and all that it derives from but `object`, with their type arguments in terms of `params`.
    /// Each is an instance, or is unknown.
    pub order: Vec<Ty>,
}

impl Checker<'_> {
    pub fn bases(&mut self, class: At<DeclId>) -> Rc<Bases> {
        match self.once(Question::Bases(class), &|this| Answer::Bases(Rc::new(this.linearize(class)))) {
            Ok(Some(Answer::Bases(bases))) => bases,
            _ => Rc::new(Bases { params: Vec::new(), order: vec![Ty::Instance(class, Args::default())] }),
        }
    }

    /// The qnames of the classes outside the workspace that a class derives from.
    pub fn outside_bases(&mut self, class: At<DeclId>) -> Vec<SmolStr> {
        let bases = self.bases(class);
        let name = |base: &Ty| match base {
            Ty::Made(path) => Some(path.clone()),
            Ty::Instance(class, _) if self.program.is_library(class.file) => Some(self.qname(*class)),
            _ => None,
        };
        bases.order.iter().filter_map(name).collect()
    }

    /// The classes that a class names as its bases.
    pub fn direct_bases(&mut self, class: At<DeclId>) -> Vec<Ty> {
        let Some(row) = self.program[class].class().map(|id| &self.program[class.file.at(id)]) else {
            return Vec::new();
        };
        let mut bases = Vec::new();
        for base in row.bases.iter().map(|&base| class.file.at(base)) {
            if self.special_base(base).is_some() {
                continue;
            }
            let ty = match self.program[base].kind {
                ExprKind::Call { .. } => {
                    self.type_of(base).map(|it| if it.is_class() { it.instance() } else { Type::unknown() })
                }
                _ => self.annotation(base),
            };
            let parts = ty.parts().iter().flat_map(|part| self.nominal(part).parts().to_vec());
            bases.extend(
                parts.map(
                    |part| if matches!(part, Ty::Instance(..) | Ty::Made(_)) { part } else { Ty::Unknown },
                ),
            );
        }
        bases
    }

    /// What a class's type parameters stand for.
    pub(super) fn solution(&mut self, class: At<DeclId>, args: &[Type]) -> Solution {
        let params = self.bases(class).params.clone();
        let args = args.iter().cloned().chain(std::iter::repeat_with(Type::unknown));
        Solution { vars: params.into_iter().zip(args).collect(), ..Solution::default() }
    }

    /// The type arguments that an instance gives to one of its bases.
    pub(super) fn as_base(&mut self, instance: &Ty, base: At<DeclId>) -> Option<Args> {
        let nominal = self.nominal(instance);
        let [Ty::Instance(class, args)] = nominal.parts() else { return None };
        if *class == base {
            return Some(Rc::clone(args));
        }
        let (bases, solution) = (self.bases(*class), self.solution(*class, args));
        bases.order.iter().find_map(|ty| match ty {
            Ty::Instance(class, args) if *class == base => {
                Some(args.iter().map(|arg| arg.with(&solution)).collect())
            }
            _ => None,
        })
    }

    /// Whether an instance is one of another's class.
    pub(super) fn is_subclass(&mut self, instance: &Ty, of: &Ty) -> bool {
        match of {
            Ty::Made(_) => {
                instance == of || instance.declaration().is_some_and(|it| self.bases(it).order.contains(of))
            }
            _ => self.nominal(of).parts().iter().filter_map(Ty::declaration).any(|base| {
                self.standard_name(base) == Some((BUILTINS, "object"))
                    || self.as_base(instance, base).is_some()
            }),
        }
    }

    /// A type as an instance of a class, if it is one in some other form.
    pub(super) fn nominal(&mut self, ty: &Ty) -> Type {
        match ty {
            Ty::Tuple(elements) => self.built_in("tuple", [elements.iter().cloned().collect()]),
            Ty::Text(_) => self.built_in("str", []),
            Ty::This { class, is_class } => {
                let args = self.bases(*class).params.iter().map(|&var| Ty::Var(var).into()).collect();
                if *is_class { Ty::Class(*class, args) } else { Ty::Instance(*class, args) }.into()
            }
            _ => ty.clone().into(),
        }
    }

    fn linearize(&mut self, class: At<DeclId>) -> Bases {
        let (program, mut params) = (self.program, Vec::new());
        let Some(row) = program[class].class().map(|id| &program[class.file.at(id)]) else {
            return Bases::default();
        };
        params.extend(row.type_params.iter().map(|&param| class.file.at(param)));
        for base in row.bases.iter().map(|&base| class.file.at(base)) {
            self.special_base(base).iter().flatten().for_each(|arg| arg.add_vars(&mut params));
        }
        let mut direct = self.direct_bases(class);
        direct.retain(|base| {
            base.declaration()
                .is_none_or(|it| it != class && self.standard_name(it) != Some((BUILTINS, "object")))
        });
        direct.iter().for_each(|base| Type::from(base.clone()).add_vars(&mut params));

        let mut lists: Vec<Vec<Ty>> = direct.iter().map(|base| self.order_of(base)).collect();
        lists.push(direct);
        let mut order = vec![Ty::Instance(class, params.iter().map(|&var| Ty::Var(var).into()).collect())];
        let is_same =
            |a: &Ty, b: &Ty| a == b || (a.declaration().is_some() && a.declaration() == b.declaration());
        while let Some(first) = lists.iter().find_map(|list| list.first()).filter(|_| order.len() < MAX_BASES)
        {
            let is_free =
                |head: &&Ty| !lists.iter().any(|list| list.iter().skip(1).any(|later| is_same(later, head)));
            // Python refuses a class whose bases have no consistent order.
            let next = lists.iter().filter_map(|list| list.first()).find(is_free).unwrap_or(first).clone();
            lists.iter_mut().for_each(|list| list.retain(|base| !is_same(base, &next)));
            if !is_same(&next, &order[0]) {
                order.push(next);
            }
        }
        Bases { params, order }
    }

    fn order_of(&mut self, base: &Ty) -> Vec<Ty> {
        let Ty::Instance(class, args) = base else { return vec![base.clone()] };
        let (bases, solution) = (self.bases(*class), self.solution(*class, args));
        bases.order.iter().flat_map(|ty| Type::from(ty.clone()).with(&solution).parts().to_vec()).collect()
    }
}
