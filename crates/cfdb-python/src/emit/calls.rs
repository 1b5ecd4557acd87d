//! Call sites.

use cfdb_core::schema::{CallKind, OperationKind};
use cfdb_core::{EdgeLabel as E, Id, Label as L, Layer, Node, key};
use cfdb_extract::body::{self, Argument, Call, Callee, Param, Sink};

use super::mentions::{Slot, is_property, with_unbound};
use super::{Emitter, param_id};
use crate::check::{Cause, Target, Ty, Unbound, is_class_name};
use crate::program::At;
use crate::summary::{Arg, DeclId, DeclKind, ExprId, ExprKind, Flavor, Home, ParamForm};

/// The value of `CallSite.resolver`.
pub(crate) const RESOLVER: &str = "ruff";

/// The calls that end a value's trace: the start of a qname, and its last names.
#[rustfmt::skip]
const SINKS: &[(Sink, &[&str], &[&str])] = &[
    (Sink::Mutation, &["builtins.", "collections."], &["append", "appendleft", "extend", "insert", "add", "update", "setdefault"]),
    (Sink::Write, &[""], &["write", "writelines", "write_text", "write_bytes", "dump", "print", "put", "put_nowait", "sendall"]),
    (Sink::ApiCall, &["requests.", "httpx.", "aiohttp.", "urllib.request.", "sqlite3.", "psycopg", "asyncpg.", "sqlalchemy.", "sqlmodel.", "django.db.", "redis.", "boto3."], &[]),
];

#[derive(Default)]
struct Callees {
    ids: Vec<Id>,
    /// Those that are the workspace's functions and classes.
    own: Vec<At<DeclId>>,
    has_class: bool,
    /// A name leads to it, and not only a value's type.
    is_direct: bool,
    counts_receiver: bool,
    unbound: Option<Unbound>,
}

impl Emitter<'_> {
    pub(super) fn call(&mut self, id: ExprId, written: ExprId, args: &[Arg]) -> body::ExprId {
        let summary = self.summary;
        let callee = self.without_type_arguments(written);
        let is_named = summary[callee].kind.name().is_some();
        let object = if is_named { self.object(callee, Slot::Callee) } else { None };
        _ = if is_named {
            self.mention_of(callee, Slot::Callee, object)
        } else {
            self.expr(callee, Slot::Callee)
        };
        let receiver = summary[callee].kind.object().filter(|&it| is_named && !self.is_module(it));
        let callees = self.callees(callee, true);
        let special = self.special_callee(callee, args);

        let slot = |position: usize| match (special, position) {
            ("cast", 0) => Slot::Type("cast"),
            ("isinstance" | "issubclass", 1) => Slot::Type(""),
            ("getattr" | "hasattr" | "isinstance" | "vars", 0) => Slot::Plain,
            _ => Slot::Argument(callee),
        };
        let values: Vec<body::ExprId> =
            args.iter().enumerate().map(|(at, arg)| self.expr(arg.value, slot(at))).collect();
        self.keywords(&callees, args);
        self.dynamic_import(id);

        let kind = match receiver {
            _ if callees.has_class && callees.is_direct => CallKind::New,
            Some(_) => CallKind::Method,
            None => CallKind::Call,
        };
        let receiver_type =
            receiver.map(|it| self.checker.type_of(self.at(it))).map(|ty| self.type_text(&ty));
        let site =
            (self.site(if is_named { callee } else { id }, kind, &callees.ids, callees.unbound.as_ref()))
                .and(key::ARG_COUNT, args.len())
                .and(key::HAS_SPREAD, args.iter().any(|arg| arg.is_spread))
                .and(key::RECEIVER_TYPE, receiver_type.unwrap_or_default());
        let site = self.add_site(site, &callees);

        let at = *summary[if is_named { callee } else { id }].at as usize;
        let described = self.body.keeps_expressions().then(|| {
            let arguments = args.iter().zip(&values).map(|(arg, &value)| Argument {
                value,
                span: arg.span.range(),
                keyword: arg.keyword.as_ref().map(ToString::to_string),
                is_spread: arg.is_spread,
            });
            let (path, receiver, sink) = (summary.path(callee), receiver.and(object), self.sink(callee));
            let own = callees
                .own
                .iter()
                .filter_map(|&callee| self.parameters(callee, callees.counts_receiver))
                .collect();
            Call {
                site,
                path,
                receiver,
                arguments: arguments.collect(),
                callees: own,
                is_resolved: !callees.ids.is_empty(),
                sink,
            }
        });
        let call = match described {
            Some(described) => self.body.call(at, site, || described),
            None => {
                self.body.site(site);
                self.body.other(at)
            }
        };
        match (special, args, &values[..]) {
            ("cast", [ty, _], _) => self.written_type(OperationKind::Cast, ty.value),
            ("get" | "getenv" | "pop" | "setdefault", [key, default], [_, value])
            | ("getattr", [_, key, default], [_, _, value]) => {
                if let ExprKind::String(key) = &summary[key.value].kind {
                    self.body.default_for(key, &[], *value, default.span.range(), false);
                }
            }
            _ => {}
        }
        call
    }

    /// A decorator is a call of what it evaluates to, which has a site of its own only if it is a name.
    pub(super) fn decorator(&mut self, value: ExprId) {
        self.expr(value, Slot::Callee);
        if self.summary[value].kind.name().is_some() {
            let callees = self.callees(value, true);
            let is_method = self.summary[value].kind.object().is_some_and(|object| !self.is_module(object));
            let kind = if is_method { CallKind::Method } else { CallKind::Call };
            let site =
                self.site(value, kind, &callees.ids, callees.unbound.as_ref()).and(key::ARG_COUNT, 1u32);
            self.add_site(site, &callees);
        }
    }

    /// Adds the site of a function that is handed on without being called.
    pub(super) fn function_value(&mut self, id: ExprId, slot: Slot) {
        let callees = self.callees(id, false);
        let site = self.site(id, CallKind::FnPtr, &callees.ids, callees.unbound.as_ref());
        let site = self.out.add_site(self.id(self.host), site, &callees.ids);
        let (callee, is_bound) = self.passed_to(slot);
        let outer = self.body.enter_with(|nesting| match (callee.as_str(), is_bound) {
            ("", _) => nesting.clone(),
            (_, true) => nesting.as_argument_of(&callee),
            (_, false) => nesting.as_argument_of(&callee).unbound(),
        });
        self.body.site(site);
        self.body.leave(outer);
    }

    /// The qname of what something is an argument of, or else its bare name; and which of the two that is.
    pub(super) fn passed_to(&mut self, slot: Slot) -> (String, bool) {
        let (Slot::Argument(callee), true) = (slot, self.body.wants(Layer::Operations)) else {
            return (String::new(), true);
        };
        let found = self.checker.follow(self.at(callee));
        let qname = found.hits.iter().find_map(|hit| match &hit.target {
            Target::Decl(decl)
                if self.program[*decl].home().is_none() && self.program[*decl].node.is_some() =>
            {
                Some(self.checker.qname(*decl))
            }
            Target::Extern(path) => Some(path.clone()),
            _ => None,
        });
        let is_bound = qname.is_some();
        (
            qname.or_else(|| self.summary[callee].kind.name().cloned()).unwrap_or_default().to_string(),
            is_bound,
        )
    }

    /// `name` is the callee if that has a name, and else the call.
    pub(super) fn site(
        &mut self,
        name: ExprId,
        kind: CallKind,
        callees: &[Id],
        unbound: Option<&Unbound>,
    ) -> Node {
        let expr = &self.summary[name];
        let path = self.summary.path(expr.kind.call().map_or(name, |(callee, _)| callee));
        let node = (self.occurrence(L::CALL_SITE, &[kind.as_str(), &path], *expr.at))
            .and(key::KIND, kind)
            .and(key::CALLEE_NAME, expr.kind.name().map_or("", |name| name))
            .and(key::CALLEE_PATH, path)
            .and(key::LANGUAGE, &self.source.language)
            .and(key::RESOLVER, if callees.is_empty() { "" } else { RESOLVER });
        with_unbound(node, unbound)
    }

    fn add_site(&mut self, site: Node, callees: &Callees) -> Id {
        if self.is_import_time && self.host != DeclId::TOP_LEVEL {
            for callee in callees.own.iter().filter_map(|&callee| self.program.node_id(callee)) {
                self.out.link(self.id(DeclId::TOP_LEVEL), E::CALLS, callee);
            }
        }
        let is_indirect = !callees.is_direct && callees.unbound.is_none();
        let site = site.and(key::IS_INDIRECT, is_indirect).and(key::COUNTS_RECEIVER, callees.counts_receiver);
        self.out.add_site(self.id(self.host), site, &callees.ids)
    }

    /// `Stack` in `Stack[int]()`, whose arguments are walked here.
    fn without_type_arguments(&mut self, callee: ExprId) -> ExprId {
        let ExprKind::Subscript { object, index } = self.summary[callee].kind else { return callee };
        if !self.checker.find(self.at(object)).decls().any(|decl| self.program[decl].class().is_some()) {
            return callee;
        }
        self.expr(index, Slot::Type("generic"));
        object
    }

    /// A function that is only held in a value had its site where it was stored. If a value `is_called`, its
    /// type may still name a class or a `__call__`.
    fn callees(&mut self, callee: ExprId, is_called: bool) -> Callees {
        let (program, found) = (self.program, self.checker.follow(self.at(callee)));
        let mut callees = Callees { unbound: found.unbound.clone(), ..Callees::default() };
        let mut is_held = found.is_empty();
        for hit in &found.hits {
            let is_callee = match hit.target {
                Target::Decl(decl) => match program[decl].kind {
                    DeclKind::Function(func) if !is_property(program, decl) => {
                        let is_plain = program[decl.file.at(func)].flavor == Flavor::Plain
                            || program[decl].name == "__new__";
                        callees.counts_receiver |= is_plain
                            && hit
                                .via
                                .as_ref()
                                .is_none_or(|via| via.receiver.is_class() || program[decl].name == "__new__")
                            && program[decl.file.at(func)].is_method;
                        callees.own.extend((!program.is_library(decl.file)).then_some(decl));
                        callees.is_direct = true;
                        true
                    }
                    DeclKind::Class(_) => {
                        callees.own.extend((!program.is_library(decl.file)).then_some(decl));
                        (callees.has_class, callees.is_direct) = (true, true);
                        true
                    }
                    DeclKind::Variable { value, home } => {
                        is_held |= self.checker.aliased(decl).is_none();
                        let is_none = value
                            .is_some_and(|value| matches!(program[decl.file.at(value)].kind, ExprKind::None));
                        (home == Home::Module && !is_none) || program.is_library(decl.file)
                    }
                    _ => {
                        is_held = true;
                        false
                    }
                },
                Target::Extern(ref path) => {
                    (callees.has_class, callees.is_direct) = (callees.has_class || is_class_name(path), true);
                    true
                }
                Target::Module(_) | Target::Nameless => {
                    is_held = true;
                    false
                }
            };
            callees
                .ids
                .extend(is_callee.then(|| self.node_of(hit, is_called)).flatten().map(|named| named.id));
        }
        if is_held && is_called {
            self.add_by_type(callee, &mut callees);
        }
        callees.ids.sort();
        callees.ids.dedup();
        // To call a module is an error, unless it has put something else in its place.
        if callees.ids.is_empty() && found.hits.iter().any(|hit| matches!(hit.target, Target::Module(_))) {
            callees.unbound.get_or_insert(Unbound { cause: Cause::Name, sought: Default::default() });
        }
        callees
    }

    fn add_by_type(&mut self, callee: ExprId, callees: &mut Callees) {
        let program = self.program;
        for part in self.checker.type_of(self.at(callee)).parts() {
            let called: Vec<At<DeclId>> = match (part, part.declaration()) {
                (Ty::Extern { path, is_sure: true }, _) if is_class_name(path) => {
                    callees.ids.push(self.note_extern(path, true));
                    continue;
                }
                (_, Some(class)) if part.is_class() => vec![class],
                (_, Some(class)) if !program.is_library(class.file) => {
                    let found = self.checker.member(&part.clone().into(), &"__call__".into(), false);
                    found.decls().filter(|&it| program[it].func().is_some()).collect()
                }
                _ => continue,
            };
            callees
                .ids
                .extend(called.iter().filter_map(|&decl| self.node_of_decl(decl)).map(|named| named.id));
            callees.own.extend(called.into_iter().filter(|decl| !program.is_library(decl.file)));
        }
    }

    /// The last name of a callee whose arguments have a meaning of their own.
    fn special_callee(&mut self, callee: ExprId, args: &[Arg]) -> &'static str {
        const NAMES: [&str; 10] = [
            "cast",
            "isinstance",
            "issubclass",
            "getattr",
            "hasattr",
            "vars",
            "get",
            "getenv",
            "pop",
            "setdefault",
        ];
        let name = self.summary[callee].kind.name().filter(|_| args.iter().all(|arg| !arg.is_spread));
        let Some(name) = NAMES.into_iter().find(|special| name.is_some_and(|name| name == special)) else {
            return "";
        };
        let found = self.checker.find(self.at(callee));
        let is_standard = found.decls().any(|decl| self.program.linked.stub(decl.file).is_some());
        if is_standard || (name == "get" && found.hits.is_empty()) { name } else { "" }
    }

    /// A keyword of a constructor that a decorator or a base writes, as for a dataclass, names a field.
    fn keywords(&mut self, callees: &Callees, args: &[Arg]) {
        let program = self.program;
        let classes = callees.own.iter().filter(|&&it| program[it].class().is_some());
        for instance in classes.map(|&class| crate::check::Type::from(Ty::This { class, is_class: false })) {
            if self
                .checker
                .member(&instance, &"__init__".into(), false)
                .decls()
                .any(|it| !program.is_library(it.file))
            {
                continue;
            }
            for (arg, keyword) in args.iter().filter_map(|arg| Some((arg, arg.keyword.as_ref()?))) {
                let found = self.checker.member(&instance, keyword, true);
                let fields = found
                    .decls()
                    .filter(|&it| program[it].home() == Some(Home::Class) && !program.is_library(it.file));
                let fields: Vec<_> = fields.filter_map(|field| self.node_of_decl(field)).collect();
                if !fields.is_empty() {
                    self.reference(["write", "key", keyword], arg.span.0.0, &fields, None);
                }
            }
        }
    }

    fn parameters(&mut self, callee: At<DeclId>, counts_receiver: bool) -> Option<Callee> {
        let program = self.program;
        let function = match program[callee].class() {
            Some(_) => self
                .checker
                .member(&Ty::This { class: callee, is_class: false }.into(), &"__init__".into(), false)
                .decls()
                .next()?,
            None => callee,
        };
        let mut described = Callee::default();
        for param in
            program[function.file.at(program[function].func()?)].params.iter().map(|&it| function.file.at(it))
        {
            let (DeclKind::Param { form, is_receiver, .. }, Some(id)) =
                (program[param].kind, param_id(program, param))
            else {
                continue;
            };
            match form {
                _ if is_receiver && !counts_receiver => {}
                ParamForm::Rest => described.rest = Some(id),
                ParamForm::RestKeywords => described.rest_keywords = Some(id),
                _ => described.params.push(Param {
                    id,
                    name: program[param].name.to_string(),
                    is_keyword_only: form == ParamForm::KeywordOnly,
                }),
            }
        }
        Some(described).filter(|_| !program.is_library(function.file))
    }

    fn sink(&mut self, callee: ExprId) -> Option<Sink> {
        let qnames = self.checker.outside_names(self.at(callee));
        let fits = |qname: &str, starts: &[&str], names: &[&str]| {
            starts.iter().any(|start| qname.starts_with(start))
                && (names.is_empty() || names.contains(&qname.rsplit('.').next().unwrap_or_default()))
        };
        SINKS
            .iter()
            .rev()
            .find(|(_, starts, names)| qnames.iter().any(|it| fits(it, starts, names)))
            .map(|sink| sink.0)
    }
}
