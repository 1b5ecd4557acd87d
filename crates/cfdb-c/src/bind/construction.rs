//! Initialization: constructors, braced lists, and the conversions that the language makes unasked.

use cfdb_core::schema::CallKind;
use cfdb_extract::body::Entry;

use super::calls::Bound;
use super::conversions::Level;
use super::names::{Hit, Meaning, Want};
use super::outside::Extern;
use super::overloads::Given;
use super::ty::{Instance, Ty};
use super::{Binder, Mode, Value};
use crate::link::listed;
use crate::syntax::{DeclKind, Expr, ExprKind, Name, Pos, Type};

impl Binder<'_> {
    /// `Type{…}`, `(Type){…}`, or what `new` makes.
    pub(super) fn temporary(&mut self, at: Pos, written: &Type, values: &Expr) -> Value {
        let ty = self.ty(written, "");
        let name = written.path().map_or(Name { at, ..Name::default() }, |path| path.name().clone());
        let value = self.initialize(&ty, Some(&name), values);
        Value::new(ty, value.expr, at)
    }

    /// Walks the value that something of a type is given. A constructor's site stands at `name`, or else at the value.
    pub(super) fn initialize(&mut self, ty: &Ty, name: Option<&Name>, value: &Expr) -> Value {
        let unnamed = Name { at: value.span.start, ..Name::default() };
        match (&value.kind, ty.bare()) {
            (ExprKind::Arguments(args), _) => {
                self.construct(ty, name.unwrap_or(&unnamed), &Vec::from_iter(args), false)
            }
            (ExprKind::List(entries), Ty::Class(class))
                if !self.cx.is_c && !self.constructors(class).is_empty() =>
            {
                self.construct(
                    ty,
                    name.unwrap_or(&unnamed),
                    &Vec::from_iter(entries.iter().map(|(_, value)| value)),
                    true,
                )
            }
            (ExprKind::List(entries), _) => self.aggregate(value.span.start, ty, entries),
            _ => {
                let given = self.expr(value);
                self.convert(&given, ty);
                given
            }
        }
    }

    fn aggregate(&mut self, at: Pos, ty: &Ty, entries: &[(Vec<Expr>, Expr)]) -> Value {
        let element_of = |ty: &Ty| match ty.bare() {
            Ty::Pointer(element) => Ty::clone(element),
            Ty::Outside(outside) => outside.element().unwrap_or_default(),
            _ => Ty::Unknown,
        };
        let fields = if let Ty::Class(class) = ty.bare() { self.fields(class) } else { Vec::new() };
        let (mut rows, mut types) = (Vec::new(), Vec::new());
        for (position, (designators, value)) in entries.iter().enumerate() {
            let (mut expected, mut field) = (ty.clone(), None);
            if designators.is_empty() {
                let hit = fields.get(position).filter(|_| entries[0].0.is_empty());
                expected = hit.map_or_else(|| element_of(ty), |hit| self.declared_type(hit));
                let id = hit.map(|hit| {
                    (self.workspace.decl(hit.symbol).name().text.to_string(), self.id(hit.symbol))
                });
                field = id.map(|(name, id)| (name, self.offset(value.span.start), vec![id]));
            }
            for designator in designators {
                let ExprKind::Path(path) = &designator.kind else {
                    self.expr(designator);
                    expected = element_of(&expected);
                    continue;
                };
                let (name, meaning) = (path.name(), self.member(&expected, &path.name().text, Want::Any));
                let targets = self.reference(name, &meaning, "write", "key");
                let ids = targets.iter().filter(|target| target.id != target.item).map(|target| target.id);
                field = Some((name.text.to_string(), self.offset(name.at), ids.collect()));
                expected = meaning.hits.first().map(|hit| self.declared_type(hit)).unwrap_or_default();
            }
            let value = self.initialize(&expected, None, value);
            rows.push(Entry { key: None, field, value: value.expr });
            types.push(value.ty);
        }
        let offset = self.offset(at);
        let expr = match rows.iter().any(|row| row.field.is_some()) {
            true => self.body.object(offset, rows),
            false => self.body.array(offset, &Vec::from_iter(rows.iter().map(|row| row.value))),
        };
        Value::new(if *ty == Ty::Unknown { Ty::List(types.into()) } else { ty.clone() }, expr, at)
    }

    /// In order, if the class has no base to come before them.
    pub(super) fn fields(&mut self, class: &Instance) -> Vec<Hit> {
        let has_bases = !self.bases(class).is_empty();
        let own = self
            .declared_in(class.symbol, listed::FIELDS)
            .into_iter()
            .filter(|&it| !has_bases && self.workspace.parent(it) == Some(class.symbol));
        own.map(|symbol| Hit { symbol, env: class.env.clone() }).collect()
    }

    /// Makes a value of a type from arguments. There is a site if a constructor is known, or may be.
    pub(super) fn construct(&mut self, ty: &Ty, at: &Name, written: &[&Expr], is_braced: bool) -> Value {
        let mut meaning = Meaning::default();
        match ty.bare() {
            _ if self.cx.is_c || matches!(ty, Ty::Reference(..)) => {}
            Ty::Class(class) => meaning.hits = self.constructors(class),
            Ty::Outside(outside) if !written.is_empty() => {
                meaning = Meaning::outside(Extern::of_type(outside))
            }
            _ => {}
        }
        let name = match (meaning.hits.first(), &meaning.outside) {
            (Some(hit), _) => Name { text: self.workspace.decl(hit.symbol).name().text.clone(), at: at.at },
            (None, Some(item)) => {
                Name { text: cfdb_core::language::last_segment(&item.qname).into(), at: at.at }
            }
            (None, None) => at.clone(),
        };
        let args = self.arguments(written, &meaning, &name.text);
        if !meaning.hits.is_empty() {
            let has_spread = written.iter().any(|arg| matches!(arg.kind, ExprKind::Spread(_)));
            let whole = [Value::new(
                Ty::List(args.iter().map(|arg| arg.ty.clone()).collect()),
                Default::default(),
                at.at,
            )];
            let mut chosen = if is_braced && !args.is_empty() {
                self.best(&meaning.hits, &Given::of(&whole))
            } else {
                Vec::new()
            };
            chosen.retain(|it| {
                it.worst() == Level::Exact && matches!(it.params.first().map(Ty::bare), Some(Ty::Outside(_)))
            });
            if chosen.is_empty() {
                let given = Given { has_spread, ..Given::of(&args) };
                // The constructor that copies need not be declared.
                let may_copy = matches!(&args[..], [only] if only.ty.bare() == ty.bare()) || args.is_empty();
                chosen = if may_copy {
                    self.best(&meaning.hits, &given)
                } else {
                    self.choose(&meaning.hits, &given)
                };
                self.settle(&chosen, &args);
            }
            meaning.hits = chosen.into_iter().map(|it| it.hit).collect();
        }
        let expr = match &args[..] {
            _ if !meaning.is_empty() => self.write_call(&Bound {
                kind: CallKind::New,
                name: &name,
                path: &name.text,
                meaning: &meaning,
                receiver: None,
                written,
                args: &args,
                is_indirect: false,
            }),
            [only] => {
                self.convert(only, ty);
                self.body.same(self.offset(at.at), only.expr)
            }
            _ => self.body.computed(self.offset(at.at), &Vec::from_iter(args.iter().map(|arg| arg.expr))),
        };
        Value::new(ty.clone(), expr, at.at)
    }

    /// The constructor that `std::make_unique` and its like call.
    pub(super) fn forwarded(&mut self, ty: &Ty, at: Pos, args: &[Value]) {
        let Ty::Class(class) = ty.bare() else { return };
        let constructors = self.constructors(class);
        let chosen = self.best(&constructors, &Given::of(args));
        self.implicit_site(at, chosen.into_iter().map(|it| it.hit).collect());
    }

    /// Writes the call by which a value becomes one of another type, or is copied.
    pub(super) fn convert(&mut self, value: &Value, to: &Ty) {
        if self.cx.is_c || self.cx.mode == Mode::Quiet || value.is_type {
            return;
        }
        let is_class = |ty: &Ty| matches!(ty.bare(), Ty::Class(_));
        if !is_class(to) && !is_class(&value.ty) || value.ty.is_open() || to.is_open() {
            return;
        }
        let is_direct = self.rank(value, to.bare(), false).is_some();
        // A temporary becomes the object itself.
        if is_direct && (matches!(to, Ty::Reference(..)) || !value.is_lvalue) {
            return;
        }
        let mut hits = Vec::new();
        if let Ty::Class(class) = to.bare() {
            hits = self
                .converting(class, value)
                .filter(|(hits, level)| *level != Level::Unknown || hits.len() == 1 && !is_direct)
                .map(|(hits, _)| hits)
                .unwrap_or_default();
        }
        if let (Ty::Class(class), true) = (value.ty.bare(), hits.is_empty() && !is_direct) {
            hits.extend(self.conversions(class, to.bare()).into_iter().take(1).map(|(hit, _)| hit));
        }
        self.implicit_site(value.at, hits);
    }

    /// Writes the call by which a value is tested.
    pub(super) fn as_condition(&mut self, value: &Value) {
        let Ty::Class(class) = value.ty.bare() else { return };
        let hits = self.in_class(class, &"operator bool".into(), Want::Any).hits;
        if hits.is_empty() { self.convert(value, &Ty::BOOL) } else { self.implicit_site(value.at, hits) }
    }

    /// Writes the call of the destructor that `delete` makes.
    pub(super) fn destroy(&mut self, at: Pos, pointer: &Ty) {
        let Ty::Pointer(pointee) = pointer.bare() else { return };
        let Ty::Class(class) = pointee.bare() else { return };
        let name = format!("~{}", self.workspace.decl(class.symbol).name().text);
        let own = self
            .declared_in(class.symbol, &name)
            .into_iter()
            .filter(|&it| matches!(self.workspace.decl(it).kind, DeclKind::Function(..)));
        let hits = own.map(Hit::of).collect();
        self.implicit_site(at, hits);
    }
}
