//! What `object.name` stands for.

use std::rc::Rc;

use smol_str::{SmolStr, format_smolstr};

use super::{Args, Cause, Checker, Found, Hit, Solution, Target, Ty, Type, Via};
use crate::program::At;
use crate::standard::BUILTINS;
use crate::summary::{ClassForm, DeclId, DeclKind, ExprId, Flavor, Flow, Home, SymbolId};

impl Checker<'_> {
    pub(super) fn member_of(&mut self, object: At<ExprId>, name: &SmolStr, is_stored: bool) -> Found {
        let ty = self.type_of(object);
        let mut found = self.member(&ty, name, is_stored);
        if found.is_empty() && !ty.parts().is_empty() {
            found.doubt(Cause::Member);
        }
        // A member of a library's object is also known by its path, as `os.environ.get` is.
        let holders =
            if self.program[object].kind.name().is_some() { self.follow(object) } else { Rc::default() };
        for hit in &holders.hits {
            let is_object = match hit.target {
                Target::Decl(it) => {
                    self.program[it].home() == Some(Home::Module) && self.aliased(it).is_none()
                }
                Target::Extern(_) => {
                    ty.parts().iter().all(|part| matches!(part, Ty::Instance(..) | Ty::Unknown))
                }
                _ => false,
            };
            if let Some(path) = self.outside_qname(hit).filter(|_| is_object) {
                found.add(&Found::typed(Target::Extern(format_smolstr!("{path}.{name}")), Type::default()));
            }
        }
        found
    }

    pub fn member(&mut self, object: &Type, name: &SmolStr, is_stored: bool) -> Found {
        let mut found = Found::default();
        // In a union, a test before the use rules out the classes that lack the member.
        let mut is_lacking = false;
        for part in object.parts() {
            match self.member_of_part(part, name, is_stored) {
                Some(own) => found.add(&own),
                None => {
                    is_lacking |= part.declaration().is_some_and(|class| !self.program.is_library(class.file))
                }
            }
        }
        if is_lacking {
            found.doubt(Cause::Member);
        }
        found
    }

    /// A member that a class gets from the bases after itself.
    pub fn inherited(&mut self, class: At<DeclId>, name: &SmolStr) -> Found {
        self.member_of_part(&Ty::Super(class), name, false).unwrap_or_default()
    }

    /// `None` if the type is known, and lacks it.
    fn member_of_part(&mut self, part: &Ty, name: &SmolStr, is_stored: bool) -> Option<Found> {
        match part {
            Ty::Unknown | Ty::SelfType => Some(Found::unbound(Cause::Member, "")),
            Ty::None => None,
            Ty::Missing(path) => Some(Found::unbound(Cause::Name, format_smolstr!("{path}.{name}"))),
            Ty::Module(module) => Some(self.member_of_module(*module, name)),
            Ty::Extern { path, is_sure } => Some(self.member_of_package(path, name, *is_sure)),
            Ty::Made(class) => self.member_of_made(class, name, is_stored),
            Ty::Rows(model, None) => Some(self.member_of_rows(*model, name)),
            Ty::Var(var) | Ty::ClassOf(var) => {
                let bound = self.bound_of(*var);
                let bound = if matches!(part, Ty::Var(_)) { bound } else { bound.map(Ty::class) };
                Some(self.member(&bound, name, is_stored))
            }
            Ty::Function(..) | Ty::Lambda(_) | Ty::Callable(_) | Ty::Rows(..) => {
                let function = self.standard_instance("types", "FunctionType", []);
                let plain = self.member(&function, name, is_stored);
                let Ty::Function(decl, _) = part else { return Some(plain).filter(|it| !it.is_empty()) };
                let decorated = if plain.is_empty() { self.decorated(*decl) } else { return Some(plain) };
                Some(self.member(&decorated, name, is_stored))
            }
            Ty::Super(class) => {
                let receiver = Ty::This { class: *class, is_class: false };
                self.search(&receiver, 1, name, is_stored)
            }
            _ if name == "__class__" && !part.is_class() => {
                Some(Found::typed(Target::Nameless, part.class()))
            }
            Ty::Class(class, _) | Ty::This { class, is_class: true } => {
                if matches!(name.as_str(), "objects" | "_default_manager") && self.is_django_model(*class) {
                    return Some(self.manager(part, *class, name));
                }
                let own = self.search(part, 0, name, is_stored);
                own.or_else(|| {
                    let metaclass = self.metaclass(*class);
                    Some(self.member(&metaclass, name, is_stored)).filter(|found| !found.is_empty())
                })
            }
            Ty::Instance(..) | Ty::This { .. } | Ty::Tuple(_) | Ty::Text(_) => {
                self.search(part, 0, name, is_stored)
            }
        }
    }

    /// Searches a receiver's classes, of which the first `skipped` are left out.
    fn search(&mut self, receiver: &Ty, skipped: usize, name: &SmolStr, is_stored: bool) -> Option<Found> {
        let (program, start) = (self.program, self.nominal(receiver));
        let [Ty::Instance(class, args) | Ty::Class(class, args)] = start.parts() else { return None };
        let (bases, mut found, mut supposed) = (self.bases(*class), Found::default(), None);
        let object =
            self.standard_class(BUILTINS, "object").map(|object| Ty::Instance(object, Args::default()));
        for base in bases.order.iter().skip(skipped).chain(&object) {
            let Ty::Instance(owner, owner_args) = base else {
                match base {
                    _ if !found.is_empty() => {}
                    Ty::Made(path) if self.installed_classes(path).is_some() => {
                        if let Some(installed) = self.member_of_made(path, name, is_stored) {
                            return Some(installed);
                        }
                    }
                    Ty::Made(path) if supposed.is_none() => {
                        supposed = self.member_of_made(path, name, is_stored)
                    }
                    _ => _ = supposed.get_or_insert_default(),
                }
                continue;
            };
            let symbol = program[*owner].class().and_then(|it| program.member(owner.file.at(it), name));
            let Some(symbol) = symbol.filter(|_| supposed.is_none() || Some(base) != object.as_ref()) else {
                continue;
            };
            let decls = self.class_decls(symbol, is_stored);
            let solution = self.solution(*class, args);
            let owner_args = owner_args.iter().map(|arg| arg.with(&solution)).collect();
            let via = Some(Rc::new(Via { receiver: receiver.clone(), owner: (*owner, owner_args) }));
            if self.add_members(&mut found, &decls, via) {
                break;
            }
        }
        // A class need not name a protocol to be used as one, and a base that is not known may come first.
        if found.hits.iter().any(|hit| self.is_of_protocol(hit)) {
            found.doubt(Cause::Member);
        }
        if let Some(supposed) = supposed {
            found = if found.is_empty() { supposed } else { found };
            found.doubt(Cause::Member);
        }
        Some(found).filter(|found| !found.is_empty())
    }

    /// Adds what one class has for a name, and says whether the search ends there. It goes on after an attribute
    /// without a type, since a base may declare the same one.
    fn add_members(&mut self, found: &mut Found, decls: &[At<DeclId>], via: Option<Rc<Via>>) -> bool {
        let program = self.program;
        let is_variable = |decl: &At<DeclId>| program[*decl].home().is_some();
        let is_hidden = found.decls().any(|decl| program[decl].home() == Some(Home::Class));
        if is_hidden && !decls.iter().all(is_variable) {
            return true;
        }
        let annotated = decls.iter().find(|&decl| is_variable(decl) && program[*decl].annotation.is_some());
        if annotated.is_some() && !is_hidden {
            found.hits.iter_mut().for_each(|hit| hit.ty = Some(Type::default()));
        }
        // What a class assigns to its own variable hides the value that a base gives it.
        let ty = (is_hidden && annotated.is_none()).then(Type::default);
        for &decl in annotated.map_or(decls, std::slice::from_ref) {
            match program[decl].kind {
                DeclKind::Import(import) => found.add(&self.imported(decl.file.at(import), false)),
                _ => {
                    let ty = ty.clone().filter(|_| program[decl].home() == Some(Home::Class));
                    found.hits.push(Hit { target: Target::Decl(decl), via: via.clone(), ty });
                }
            }
        }
        annotated.is_some() || !decls.iter().all(is_variable)
    }

    /// The declarations of one name in one class. Of a property, a read gets the getter and a write the setter.
    pub fn class_decls(&self, symbol: At<SymbolId>, is_stored: bool) -> Vec<At<DeclId>> {
        let (program, file) = (self.program, symbol.file);
        let (mut decls, mut pending, mut seen) = (Vec::new(), vec![program[symbol].end], Vec::new());
        while let Some(flow) = pending.pop() {
            match &program[file.at(flow)] {
                Flow::Decl(decl) if !decls.contains(&file.at(*decl)) => decls.push(file.at(*decl)),
                Flow::Either(flows) if !seen.contains(&flow) => pending.extend(flows.iter().rev()),
                Flow::Narrowed { of, .. } => pending.push(*of),
                _ => {}
            }
            seen.push(flow);
        }
        let func = |decl: At<DeclId>| program[decl].func().map(|func| &program[file.at(func)]);
        let is_setter = |decl: At<DeclId>| func(decl).is_some_and(|func| func.flavor == Flavor::Setter);
        if let [last] = decls[..]
            && is_setter(last)
        {
            decls.splice(
                0..0,
                func(last).into_iter().flat_map(|func| &func.earlier).map(|&decl| file.at(decl)),
            );
            if decls.iter().any(|&decl| !is_setter(decl)) {
                decls.retain(|&decl| is_setter(decl) == is_stored);
            }
        }
        let is_property = decls
            .iter()
            .any(|&decl| func(decl).is_some_and(|it| matches!(it.flavor, Flavor::Getter | Flavor::Setter)));
        decls.extend(program[symbol].foreign.iter().filter(|_| !is_property).map(|&decl| file.at(decl)));
        decls
    }

    pub(super) fn is_of_protocol(&self, hit: &Hit) -> bool {
        let (program, Some(via)) = (self.program, &hit.via) else { return false };
        let class = via.receiver.declaration().filter(|class| !program.is_library(class.file));
        class.is_some_and(|class| self.form(class) == ClassForm::Protocol)
    }

    pub fn form(&self, class: At<DeclId>) -> ClassForm {
        self.program[class].class().map_or(ClassForm::Plain, |id| self.program[class.file.at(id)].form)
    }

    pub(super) fn type_of_hit(&mut self, hit: &Hit) -> Type {
        let program = self.program;
        let (decl, via) = match (&hit.ty, &hit.target, &hit.via) {
            (Some(ty), ..) => return ty.clone(),
            (_, Target::Module(module), _) => return Ty::Module(*module).into(),
            (_, Target::Decl(decl), None) => return self.decl_type(*decl),
            (_, Target::Decl(decl), Some(via)) => (*decl, via),
            _ => return Type::unknown(),
        };
        if let Some(func) = program[decl].func() {
            return match program[decl.file.at(func)].flavor {
                Flavor::Getter | Flavor::Setter => self.call_function(decl, Some(via), None),
                _ => Ty::Function(decl, Some(Rc::clone(via))).into(),
            };
        } else if self.is_variant(decl) {
            return Ty::Instance(via.owner.0, Args::default()).into();
        }
        let (is_shared, solution) = (program[decl].home() == Some(Home::Class), self.solution_via(via));
        let is_declared = program[decl].annotation.is_some();
        self.decl_type(decl).with(&solution).map(|part| match part {
            Ty::Function(function, None) if is_shared => Ty::Function(*function, Some(Rc::clone(via))).into(),
            Ty::Instance(..) if is_shared => self.through_descriptor(part, &via.receiver),
            // It may be a descriptor.
            Ty::Made(_) if is_shared && !is_declared && !via.receiver.is_class() => self.related(decl),
            _ => part.clone().into(),
        })
    }

    /// Whether a declaration is a member of an enum.
    pub fn is_variant(&self, decl: At<DeclId>) -> bool {
        let row = &self.program[decl];
        let is_plain = row.home() == Some(Home::Class) && row.value().is_some() && !row.name.starts_with('_');
        is_plain && self.form(decl.file.at(row.parent)) == ClassForm::Enum
    }

    pub(super) fn solution_via(&mut self, via: &Via) -> Solution {
        Solution { receiver: Some(via.receiver.clone()), ..self.solution(via.owner.0, &via.owner.1) }
    }

    fn through_descriptor(&mut self, value: &Ty, receiver: &Ty) -> Type {
        match self.search(value, 0, &"__get__".into(), false).filter(|found| found.decls().next().is_some()) {
            Some(getter) => {
                let instance = if receiver.is_class() { Ty::None } else { receiver.clone() };
                let getter = self.type_of_found(&getter);
                self.call_with(&getter, &[instance.into(), Type::unknown()])
            }
            None => value.clone().into(),
        }
    }

    /// The row that a Django model's field leads to.
    fn related(&mut self, field: At<DeclId>) -> Type {
        let program = self.program;
        let call = program[field].value().and_then(|value| program[field.file.at(value)].kind.call());
        let Some((callee, [first, ..])) = call else { return Type::unknown() };
        match program[field.file.at(callee)].kind.name().map(SmolStr::as_str) {
            Some("ForeignKey" | "OneToOneField") => self.instances(field.file.at(first.value)),
            _ => Type::unknown(),
        }
    }

    /// `Model.objects`, which is a query set, and the model's own manager if it has one.
    fn manager(&mut self, receiver: &Ty, model: At<DeclId>, name: &SmolStr) -> Found {
        let own = self.search(receiver, 0, name, false).unwrap_or_default();
        let mut hits = Vec::from_iter(
            own.hits
                .into_iter()
                .filter(|hit| matches!(hit.target, Target::Decl(it) if !self.program.is_library(it.file))),
        );
        let rows = Type::from(Ty::Rows(model, None));
        for hit in &mut hits {
            let Target::Decl(decl) = hit.target else { continue };
            let manager = self.decl_type(decl);
            let is_own = manager
                .parts()
                .iter()
                .filter_map(Ty::declaration)
                .any(|it| !self.program.is_library(it.file));
            hit.ty = Some(if is_own { manager.or(&rows) } else { rows.clone() });
        }
        if hits.is_empty() {
            Found::typed(Target::Extern("django.db.models.Model.objects".into()), rows)
        } else {
            Found { hits, unbound: None }
        }
    }

    fn metaclass(&mut self, class: At<DeclId>) -> Type {
        let (program, bases) = (self.program, self.bases(class));
        let named = bases.order.iter().filter_map(Ty::declaration).find_map(|base| {
            let keywords = &program[base.file.at(program[base].class()?)].keywords;
            keywords.iter().find(|(name, _)| name == "metaclass").map(|(_, value)| base.file.at(*value))
        });
        match named {
            Some(metaclass) => self.instances(metaclass),
            None => self.built_in("type", []),
        }
    }
}
