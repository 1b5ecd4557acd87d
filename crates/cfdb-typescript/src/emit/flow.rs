//! Where values go: bindings, and the hops of each mention of one.

use std::collections::BTreeMap;

use cfdb_core::{EdgeLabel as E, Id, Label as L, Node, key};
use smol_str::SmolStr;

use super::Emitter;
use super::identity::{main_func, param_id};
use crate::check::Type;
use crate::program::At;
use crate::summary::{Call, Decl, DeclId, DeclKind, Expr, ExprId, ExprKind, Role, Row, Slot, Tables};
use crate::syntax::Pos;

/// The bindings of one file, kept until it is known which are consumed.
#[derive(Default)]
struct Bindings {
    variables: BTreeMap<DeclId, Node>,
    /// By the host, the field's name, and the field if it is known.
    fields: BTreeMap<(DeclId, SmolStr, Option<Id>), Node>,
}

/// Where the walk outward from a mention stops.
enum End {
    Hops(Vec<Hop>),
    Consumed,
}

struct Hop {
    kind: &'static str,
    confidence: &'static str,
    target: String,
    pos: Pos,
    variable: Option<DeclId>,
    fields: Vec<Id>,
    /// The call that it goes into, and as which argument; `None` for the receiver.
    call: Option<(ExprId, Option<u32>)>,
}

impl<'p> Emitter<'p> {
    pub(super) fn flow(&mut self) {
        let mut bindings = Bindings::default();
        self.declare_bindings(&mut bindings);
        for (id, expr) in Expr::all(self.summary) {
            match &expr.kind {
                ExprKind::Name { symbol: Some(symbol), .. } => {
                    let variable =
                        self.summary[*symbol].decls.iter().find(|decl| bindings.variables.contains_key(decl));
                    if let Some(variable) = variable {
                        let is_consumed = self.add_hops(bindings.variables[variable].id, id, &bindings);
                        bindings.variables.entry(*variable).and_modify(|node| consume(node, is_consumed));
                    }
                }
                ExprKind::Member { object, name, .. } => self.field_read(id, *object, name, &mut bindings),
                ExprKind::Call(_) => {
                    let End::Hops(hops) = self.walk(id) else { continue };
                    for variable in hops.iter().filter_map(|hop| bindings.variables.get(&hop.variable?)) {
                        self.link(self.sites[&id].id, E::FLOWS_TO, variable.id);
                    }
                }
                _ => {}
            }
        }
        for binding in bindings.variables.into_values().chain(bindings.fields.into_values()) {
            self.out.add(binding);
        }
        self.results();
        self.fallbacks();
    }

    fn declare_bindings(&mut self, bindings: &mut Bindings) {
        let summary = self.summary;
        let from_params: BTreeMap<DeclId, DeclId> = (summary.patterns.iter())
            .filter_map(|pattern| match summary[pattern.source].kind {
                ExprKind::Declared(param) => Some(pattern.decls.iter().map(move |&decl| (decl, param))),
                _ => None,
            })
            .flatten()
            .collect();
        for (id, decl) in Decl::all(summary) {
            let param = match decl.kind {
                DeclKind::Variable if decl.funcs.is_empty() => from_params.get(&id).copied(),
                // A destructured parameter is named by its position.
                DeclKind::Param { func, .. }
                    if summary[func].has_body && decl.name.parse::<u32>().is_err() =>
                {
                    Some(id)
                }
                _ => continue,
            };
            let host = summary.item_around(decl.parent);
            let mut node =
                self.binding(if param.is_some() { "param" } else { "local" }, &decl.name, decl.pos, host);
            consume(&mut node, decl.is_exported);
            let own_params =
                main_func(self.program, self.at(host)).map_or(&[][..], |func| &summary[func].params);
            if let Some(param) = param.filter(|param| own_params.contains(param)) {
                self.link(param_id(self.program, self.at(host), param), E::FLOWS_TO, node.id);
            }
            // A parameter that declares a property goes into it.
            let mut members =
                summary[host].owner.into_iter().flat_map(|class| summary.members(class, &decl.name));
            if let Some(field) = members.find(|&member| summary[member].pos == decl.pos && member != id) {
                let hop =
                    Hop { fields: vec![self.id(field)], ..Hop::new("assignment", &decl.name, decl.pos) };
                self.add_hop(node.id, host, hop, bindings);
            }
            bindings.variables.insert(id, node);
        }
    }

    fn binding(&mut self, kind: &str, name: &str, pos: Pos, host: DeclId) -> Node {
        let node =
            self.occurrence(L::BINDING, &[kind, name], pos, host).and(key::KIND, kind).and(key::NAME, name);
        self.link(self.id(host), E::HAS_BINDING, node.id);
        node.and(key::ENCLOSING, self.qname(host))
    }

    fn field_read(&mut self, id: ExprId, object: ExprId, name: &SmolStr, bindings: &mut Bindings) {
        let expr = &self.summary[id];
        let slot = self.summary.slot(id);
        if matches!(slot, Slot::Written | Slot::Type(_) | Slot::Qualifier | Slot::ClosingTag) {
            return;
        }
        let mut fields: Vec<Option<Id>> = self.fields_named(id).into_iter().map(Some).collect();
        if !matches!(slot, Slot::Callee(_)) && self.checker.type_of(self.at(object)).is_unknown() {
            fields.push(None);
        }
        for field in fields {
            let key = (expr.host, name.clone(), field);
            let mut node = bindings.fields.remove(&key).unwrap_or_else(|| {
                let node = self.binding("field", name, expr.pos, expr.host);
                field.into_iter().for_each(|field| self.link(field, E::PASSED_TO, node.id));
                node
            });
            let is_consumed = self.add_hops(node.id, id, bindings);
            consume(&mut node, is_consumed);
            bindings.fields.insert(key, node);
        }
    }

    pub(super) fn fields_named(&mut self, expr: ExprId) -> Vec<Id> {
        let found = self.checker.find(self.at(expr));
        let fields = found
            .entities()
            .filter_map(|entity| self.node_of(entity))
            .filter(|&decl| self.program[decl].role == Role::Field);
        fields.map(|field| self.program.decl_id(field)).collect()
    }

    /// Adds the hops of one mention, and says whether it is consumed instead.
    fn add_hops(&mut self, binding: Id, mention: ExprId, bindings: &Bindings) -> bool {
        let End::Hops(hops) = self.walk(mention) else { return true };
        hops.into_iter().for_each(|hop| self.add_hop(binding, self.summary[mention].host, hop, bindings));
        false
    }

    fn add_hop(&mut self, binding: Id, host: DeclId, hop: Hop, bindings: &Bindings) {
        let id = self.out.next_id(binding, L::FLOW, &[hop.kind, &hop.target]);
        let position = hop.call.map_or(0, |(_, position)| position.map_or(-1, i64::from));
        let node = self
            .placed(L::FLOW, id, hop.pos, host)
            .and(key::KIND, hop.kind)
            .and(key::CONFIDENCE, hop.confidence)
            .and(key::TARGET, hop.target)
            .and(key::POSITION, position)
            .and(key::ENCLOSING, self.qname(host));
        self.attach(binding, E::FLOWS_TO, node);
        let variable = hop.variable.and_then(|variable| bindings.variables.get(&variable));
        variable
            .map(|node| node.id)
            .into_iter()
            .chain(hop.fields)
            .for_each(|receiver| self.link(id, E::FLOWS_TO, receiver));
        let Some((call, position)) = hop.call else { return };
        let (site, items) = (self.sites[&call].id, self.sites[&call].items.clone());
        self.link(id, E::AT_CALL, site);
        for item in items.into_iter().filter(|_| hop.kind == "argument") {
            let summary = self.program.summary(item.file);
            let constructor =
                summary[item.id].shape.and_then(|shape| summary.members(shape, "constructor").next());
            let item = item
                .file
                .at(constructor.filter(|&constructor| summary[constructor].is_item()).unwrap_or(item.id));
            let func = main_func(self.program, item).zip(position);
            if let Some(param) =
                func.and_then(|(func, position)| self.checker.param_at(item.file.at(func), position as usize))
            {
                self.link(id, E::PASSED_TO, param_id(self.program, item, param.id));
            }
        }
    }

    /// Walks outward from a mention through whatever carries its value on.
    fn walk(&mut self, mention: ExprId) -> End {
        let summary = self.summary;
        let (mut expr, mut is_computed) = (mention, false);
        let into = |kind, decl: DeclId| Hop {
            variable: Some(decl),
            ..Hop::new(kind, &summary[decl].name, summary[decl].pos)
        };
        let mut hops = loop {
            expr = match summary[expr].slot {
                Slot::Object(outer) => match summary[outer].slot {
                    Slot::Callee(call) => break self.call_hop(call, None),
                    Slot::Written => return End::Consumed,
                    _ => {
                        is_computed |= matches!(summary[outer].kind, ExprKind::Index { index, .. } if !matches!(summary[index].kind, ExprKind::Literal { .. }));
                        outer
                    }
                },
                Slot::Inner(outer) if !matches!(summary[outer].kind, ExprKind::Markup | ExprKind::Other) => {
                    outer
                }
                Slot::Init(decl) | Slot::Default(decl) => {
                    match summary[decl].owner.map(|owner| summary[owner].expr) {
                        Some(Some(object)) => object,
                        Some(None) if summary[decl].role == Role::Field => {
                            break vec![Hop { fields: vec![self.id(decl)], ..into("assignment", decl) }];
                        }
                        Some(None) => return End::Consumed,
                        None if matches!(summary[expr].kind, ExprKind::Member { is_pattern: true, .. }) => {
                            break vec![into("destructure", decl)];
                        }
                        None => break vec![into("assignment", decl)],
                    }
                }
                Slot::Pattern(pattern) => {
                    break summary[pattern].decls.iter().map(|&decl| into("destructure", decl)).collect();
                }
                Slot::Assigned(target) => {
                    let Some(hop) = self.assignment_hop(target) else { return End::Consumed };
                    break vec![hop];
                }
                Slot::Argument(call, position) => break self.call_hop(call, Some(position)),
                Slot::Returned(_, pos) => break vec![Hop::new("return", "", pos)],
                Slot::Spread(_) => {
                    break vec![Hop {
                        confidence: "wildcard",
                        ..Hop::new("spread", "", summary[mention].pos)
                    }];
                }
                Slot::Discarded | Slot::Written | Slot::Type(_) => break Vec::new(),
                _ => return End::Consumed,
            };
        };
        hops.iter_mut().filter(|_| is_computed).for_each(|hop| hop.confidence = "indirect");
        End::Hops(hops)
    }

    fn assignment_hop(&mut self, target: ExprId) -> Option<Hop> {
        let expr = &self.summary[target];
        match &expr.kind {
            ExprKind::Name { name, symbol } => {
                let variable = self.summary[(*symbol)?].decls.first().copied();
                Some(Hop { variable, ..Hop::new("assignment", name, expr.pos) })
            }
            ExprKind::Member { name, .. } => {
                Some(Hop { fields: self.fields_named(target), ..Hop::new("assignment", name, expr.pos) })
            }
            ExprKind::Index { object, .. } => Some(Hop {
                confidence: "indirect",
                ..Hop::new("assignment", &self.summary.path(*object), expr.pos)
            }),
            _ => None,
        }
    }

    fn call_hop(&mut self, id: ExprId, position: Option<u32>) -> Vec<Hop> {
        let summary = self.summary;
        let Some(call) = summary.call(id) else { return Vec::new() };
        let sink = self.sink(id, call);
        let is_spread = position.is_some_and(|position| call.args[position as usize].is_spread);
        let confidence = match sink {
            _ if is_spread => "wildcard",
            _ if self.sites[&id].is_resolved => "exact",
            Some(_) if !self.chain_root(call).1.is_unknown() => "exact",
            _ => "indirect",
        };
        let hop = Hop::new(
            sink.unwrap_or("argument"),
            &summary.path(call.callee),
            summary[summary.uncast(call.callee)].pos,
        );
        vec![Hop { confidence, call: Some((id, position)), ..hop }]
    }

    /// The kind of a call that ends a trace.
    fn sink(&mut self, id: ExprId, call: &Call) -> Option<&'static str> {
        const MUTATIONS: &str =
            "push unshift splice add set append delete clear sort reverse fill pop shift assign";
        const WRITES: &str = "writeFile writeFileSync appendFile appendFileSync writeSync write writeTextFile outputFile \
            writeJson setItem postMessage publish enqueue sendMessage sendToQueue";
        const BUILDERS: &str = "from rpc table collection";
        const CLIENTS: &str = "axios ky got superagent node-fetch undici http https pg mysql2 mongodb mongoose knex \
            redis ioredis @prisma/client @supabase/supabase-js @supabase/ssr";
        let is_in = |list: &str, name: &str| list.split(' ').any(|known| known == name);
        let name = self.summary.last_name(call.callee)?;
        let is_method =
            matches!(self.summary[self.summary.uncast(call.callee)].kind, ExprKind::Member { .. });
        let (methods, root) = self.chain_root(call);
        let is_client = root.parts().iter().any(|part| {
            matches!(part, Type::Extern(path, _) | Type::Made(path, _) if is_in(CLIENTS, &path.package))
        });
        let is_query = methods.iter().skip(1).any(|method| is_in(BUILDERS, method))
            && !matches!(root, Type::Static(_) | Type::Space(_));
        let has_body = |&item: &At<DeclId>| {
            main_func(self.program, item).is_some_and(|func| self.program[item.file.at(func)].has_body)
        };
        match name {
            _ if is_client || is_query || (is_method && name == "rpc") => Some("apiCall"),
            _ if self.sites[&id].items.iter().any(has_body) => None,
            "fetch" | "sendBeacon" => Some("apiCall"),
            _ if is_in(WRITES, name) => Some("write"),
            _ if is_method && is_in(MUTATIONS, name) => Some("mutation"),
            _ => None,
        }
    }

    /// The names in a chain of calls, last first, and the type of what it starts from.
    fn chain_root(&mut self, call: &Call) -> (Vec<&'p str>, Type) {
        let summary = self.summary;
        let (mut names, mut expr) = (Vec::new(), summary.uncast(call.callee));
        while let ExprKind::Member { object, name, .. } = &summary[expr].kind {
            names.push(name.as_str());
            expr = summary.uncast(*object);
            match summary.call(expr) {
                Some(inner) if matches!(summary[inner.callee].kind, ExprKind::Member { .. }) => {
                    expr = inner.callee
                }
                _ => break,
            }
        }
        (names, self.checker.type_of(self.at(expr)))
    }
}

impl Hop {
    fn new(kind: &'static str, target: &str, pos: Pos) -> Self {
        Self {
            kind,
            confidence: "exact",
            target: target.to_owned(),
            pos,
            variable: None,
            fields: Vec::new(),
            call: None,
        }
    }
}

fn consume(binding: &mut Node, is_consumed: bool) {
    if is_consumed {
        binding.put(key::IS_CONSUMED, true);
    }
}
