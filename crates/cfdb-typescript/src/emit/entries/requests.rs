//! Calls that send requests: those of known clients, and of thin wrappers around them.

use cfdb_core::{Label as L, key};

use super::values::{Chain, HOLE, Link, Scoped, Value, Values};
use crate::emit::Emitter;
use crate::frameworks::{ALL, CLIENTS, Client, METHODS, PROCEDURES, RPC_CALLS};
use crate::standard::GLOBAL;
use crate::summary::{Call, CallKind, ExprId, ExprKind, Tables};

/// How many wrappers may lie between a call and its client.
const MAX_WRAPPERS: usize = 4;
/// A function with more calls is no thin wrapper.
const MAX_CALLS: usize = 32;

/// A method and a URL.
type Sent = (String, String);

impl Emitter<'_> {
    pub(super) fn request(&mut self, id: ExprId, call: &Call) {
        let summary = self.summary;
        let callee = summary.uncast(call.callee);
        let (name, host) = (summary.last_name(callee).unwrap_or_default(), summary[id].host);
        let given = call.args.iter().take(2).find_map(|argument| self.path_in(argument.expr));
        if call.kind == CallKind::Jsx || (given.is_none() && !may_name_client(name)) {
            return;
        }
        let (at, host_at, mut values) = (self.scoped(id), self.at(host), self.values());
        values.host = Some(host_at);
        let mut sent = sent_by(&mut values, &at, 0, given.as_deref());
        if sent.is_empty() {
            sent.extend(
                method_named(name).zip(self.url_option(call)).map(|(method, url)| (method.to_owned(), url)),
            );
        }
        sent.sort();
        sent.dedup();
        let pos = summary[if name.is_empty() { id } else { callee }].pos;
        for (method, url) in sent {
            let node = self.occurrence(L::REQUEST, &[&method, &url], pos, host);
            self.out.add(node.and(key::METHOD, method).and(key::URL, url));
        }
    }

    /// The path in `client.get({ url: "/users" })`, which is how generated SDKs call a client of their own.
    fn url_option(&self, call: &Call) -> Option<String> {
        let (summary, [only]) = (self.summary, &call.args[..]) else { return None };
        let ExprKind::Object(shape) = summary[summary.uncast(only.expr)].kind else { return None };
        let (_, text) = summary[summary[summary.members(shape, "url").next()?].init?].literal()?;
        (text.starts_with('/') && summary.members(shape, "handler").next().is_none())
            .then(|| text.to_string())
    }

    /// The longest part with a slash that an argument, or its `url`, spells out.
    fn path_in(&mut self, argument: ExprId) -> Option<String> {
        let summary = self.summary;
        let mut expr = summary.uncast(argument);
        if let ExprKind::Object(shape) = summary[expr].kind {
            expr = summary[summary.members(shape, "url").next()?].init?;
        }
        let is_constant = summary.last_name(expr).is_some_and(|name| {
            let name = name.to_ascii_lowercase();
            ["url", "path", "endpoint"].iter().any(|word| name.contains(word))
        });
        let is_written = summary[expr].literal().is_some_and(|(_, text)| text.contains('/'));
        if !is_constant && !is_written && summary.operands(expr).next().is_none() {
            return None;
        }
        let (at, mut values) = (self.scoped(expr), self.values());
        let value = values.of(&at);
        let texts = values.texts(value);
        let parts = texts.iter().flat_map(|text| text.split(HOLE)).filter(|part| part.contains('/'));
        parts.max_by_key(|part| part.len()).map(str::to_owned)
    }
}

fn may_name_client(name: &str) -> bool {
    let is_clients = |client: &Client| {
        client.package == name || client.names.iter().any(|own| own.rsplit('.').next() == Some(name))
    };
    name == "request"
        || method_named(name).is_some()
        || RPC_CALLS.contains(&name)
        || CLIENTS.iter().any(is_clients)
}

fn method_named(name: &str) -> Option<&'static str> {
    METHODS.into_iter().find(|&method| method != ALL && method.eq_ignore_ascii_case(name))
}

/// What a call sends. Of what the workspace's functions send, only URLs with the `given` part count.
fn sent_by(values: &mut Values<'_, '_>, at: &Scoped, depth: usize, given: Option<&str>) -> Vec<Sent> {
    let (program, mut sent) = (values.program, Vec::new());
    let summary = program.summary(at.expr.file);
    let Some(call) = summary.call(at.expr.id) else { return sent };
    for callee in values.of(&at.with(call.callee)).alternatives() {
        match (callee, given) {
            (Value::Outside(chain), _) => {
                sent.extend(procedure(&chain).map_or_else(|| by_client(values, &chain, at), |it| vec![it]))
            }
            (Value::Function(func, outer), Some(given)) if depth < MAX_WRAPPERS => {
                let (calls, scope) = (program.calls_in(func), outer.entering(func, at));
                for &call in calls.iter().filter(|_| calls.len() <= MAX_CALLS) {
                    let inner = Scoped { expr: func.file.at(call), scope: scope.clone() };
                    if passes_on(values, &inner, given) {
                        sent.extend(sent_by(values, &inner, depth + 1, Some(given)));
                    }
                }
                sent.retain(|(_, url)| url.contains(given));
            }
            // SvelteKit and others hand their own `fetch` to the functions that they call.
            (Value::Unknown | Value::Param(_), _)
                if summary.path(call.callee).trim_start_matches("event.") == "fetch" =>
            {
                let links = vec![Link { name: "fetch".into(), call: None }];
                sent.extend(by_client(values, &Chain { package: GLOBAL.into(), links }, at));
            }
            _ => {}
        }
    }
    sent
}

/// Whether one of a call's first arguments, or its `url`, holds a text.
fn passes_on(values: &mut Values<'_, '_>, call: &Scoped, text: &str) -> bool {
    (0..2).any(|position| {
        let argument = values.argument(call, position);
        let url = values.member(argument.clone(), "url");
        [argument, url].into_iter().any(|value| values.texts(value).iter().any(|it| it.contains(text)))
    })
}

/// The procedure that a tRPC client's call names.
fn procedure(chain: &Chain) -> Option<Sent> {
    let (last, links) = chain.links.split_last()?;
    let made = links.iter().rposition(|link| link.call.is_some())?;
    let names = Vec::from_iter(links[made + 1..].iter().map(|link| link.name.as_str()));
    let is_client = chain.package.starts_with("@trpc/") && !chain.package.starts_with(PROCEDURES.package);
    (is_client && RPC_CALLS.contains(&last.name.as_str()) && !names.is_empty())
        .then(|| ("RPC".to_owned(), names.join(".")))
}

fn by_client(values: &mut Values<'_, '_>, chain: &Chain, call: &Scoped) -> Vec<Sent> {
    let mut clients = CLIENTS.iter().filter(|client| client.package == chain.package);
    let fitting = |client: &'static Client| {
        client.names.iter().find_map(|name| {
            let names = Vec::from_iter(name.split('.').filter(|name| !name.is_empty()));
            let (own, rest) = chain.links.split_at_checked(names.len())?;
            let made = rest
                .iter()
                .take_while(|it| it.call.is_some() && client.factories.contains(&it.name.as_str()));
            let (factories, rest) = rest.split_at(made.count());
            let method = match rest {
                _ if !own.iter().map(|link| link.name.as_str()).eq(names)
                    || own.iter().any(|it| it.call.is_some()) =>
                {
                    None
                }
                [] => (!client.method.is_empty()).then_some(None),
                [Link { name, call: None }] if name == "request" || name == "raw" => Some(None),
                [Link { name, call: None }] => method_named(name).map(Some),
                _ => None,
            };
            Some((client, factories, method?))
        })
    };
    let Some((client, factories, method)) = clients.find_map(fitting) else { return Vec::new() };

    let first = values.argument(call, 0);
    let is_config =
        matches!(&first, Value::Written(at) if matches!(values.program[at.expr].kind, ExprKind::Object(_)));
    let (url, options) = match first {
        config if is_config => (values.member(config.clone(), "url"), config),
        Value::Outside(ref request) if let Some(("Request", made)) = request.last_call() => {
            (values.argument(made, 0), values.argument(made, 1))
        }
        url => (url, values.argument(call, 1)),
    };
    let methods = match method.map_or_else(|| Err(values.member(options.clone(), "method")), Ok) {
        Ok(method) => vec![method.to_owned()],
        Err(Value::Absent) => vec![client.method.to_owned()],
        Err(value) => values.texts(value).iter().map(|text| spelled_method(text)).collect(),
    };
    // The second argument of a function for a method may be the body.
    let mut settings = Vec::from_iter(method.is_none().then_some(options));
    settings.extend(factories.iter().rev().flat_map(|link| &link.call).map(|call| values.argument(call, 0)));
    let bases = settings.into_iter().find_map(|settings| {
        let mut bases = client.bases.iter().map(|name| values.member(settings.clone(), name));
        bases.find(|base| !matches!(base, Value::Absent))
    });
    // A client that is only known by its type may have any base.
    let is_typed = !client.bases.is_empty()
        && chain
            .links
            .first()
            .is_some_and(|it| it.name.starts_with(char::is_uppercase) && method_named(&it.name).is_none());
    let bases =
        bases.map_or_else(|| vec![if is_typed { HOLE } else { "" }.to_owned()], |base| values.texts(base));
    let mut sent = Vec::new();
    for url in values.texts(url) {
        for base in &bases {
            let url = match base.is_empty() || url.contains("://") {
                true => url.clone(),
                false => format!("{}/{}", base.trim_end_matches('/'), url.trim_start_matches('/')),
            };
            sent.extend(methods.iter().map(|method| (method.clone(), url.clone())));
        }
    }
    sent
}

/// A method in upper case, a parameter as it is, and nothing for what is not known.
fn spelled_method(text: &str) -> String {
    match method_named(text) {
        Some(method) => method.to_owned(),
        None if text != HOLE && text.starts_with("${") => text.to_owned(),
        None => String::new(),
    }
}
