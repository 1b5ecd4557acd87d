//! The requests that reqwest, and clients like it, are asked to send.

use cfdb_core::{Label, key};
use cfdb_extract::Ordinals;
use rustc_hash::FxHashMap;

use super::Spot;
use super::frameworks::Framework;
use super::plan::{Call, HTTP_METHODS, Pattern, Plan, Term};
use super::run::CONVERSIONS;
use crate::emit::Emitter;
use crate::model::DefId;

const HOLE: &str = "${}";
/// How deep small functions and constants are followed, and how many for one function.
const MAX_DEPTH: usize = 4;
const FUEL: usize = 2000;
const MAX_TEXT: usize = 500;

/// Runs one body, keeping track of nothing but strings.
struct Strings<'p> {
    plans: &'p FxHashMap<DefId, &'p Plan>,
    locals: FxHashMap<usize, String>,
    depth: usize,
    fuel: usize,
    sent: Vec<(Spot, String, String)>,
}

pub(super) fn emit(emitter: &mut Emitter<'_>, plans: &[Plan], by_def: &FxHashMap<DefId, &Plan>) {
    let mut ordinals = Ordinals::default();
    for plan in plans.iter().filter(|plan| plan.sends_requests) {
        let mut run =
            Strings { plans: by_def, locals: FxHashMap::default(), depth: 0, fuel: FUEL, sent: Vec::new() };
        let names =
            plan.param_names.iter().map(|name| Some(format!("${{{name}}}")).filter(|_| name != "self"));
        run.enter(plan, names.collect());
        for (spot, method, url) in run.sent {
            let id = ordinals.next(spot.owner, &["request", &method, &url]);
            let node = emitter.in_code(Label::REQUEST, id, spot.def.unit, spot.place, spot.is_test);
            emitter.out.facts.add(node.and(key::METHOD, method).and(key::URL, url));
        }
    }
}

impl Strings<'_> {
    fn enter(&mut self, plan: &Plan, arguments: Vec<Option<String>>) -> Option<String> {
        let bound = plan.params.iter().zip(arguments).filter_map(|pair| match pair {
            (Pattern::Local(at), Some(text)) => Some((*at, text)),
            _ => None,
        });
        let outer = std::mem::replace(&mut self.locals, bound.collect());
        let text = self.text(&plan.body);
        self.locals = outer;
        text
    }

    fn follow(&mut self, def: DefId, arguments: Vec<Option<String>>) -> Option<String> {
        let plan = self.plans.get(&def).filter(|plan| plan.is_cheap && self.depth < MAX_DEPTH)?;
        self.fuel = self.fuel.checked_sub(1)?;
        self.depth += 1;
        let text = self.enter(plan, arguments);
        self.depth -= 1;
        text
    }

    fn text(&mut self, term: &Term) -> Option<String> {
        match term {
            Term::Unknown | Term::Function(_) => None,
            Term::Text(text) => Some(text.clone()),
            Term::Local(at) => self.locals.get(at).cloned(),
            Term::Constant(def) => self.follow(*def, Vec::new()),
            Term::Joined(parts) => self.joined(parts.iter().map(|(part, _)| part), ""),
            Term::List(elements) => self.joined(elements.iter().map(|(_, element)| element), "/"),
            Term::Call(call) => self.call(call),
            Term::Steps(steps) => steps.iter().fold(None, |_, step| self.text(step)),
            Term::Either(_, branches, _) => {
                let texts = Vec::from_iter(branches.iter().map(|branch| self.text(branch)));
                texts.iter().all(|text| *text == texts[0]).then(|| texts.into_iter().next())??
            }
            Term::Bind(pattern, value) => {
                match (pattern, self.text(value)) {
                    (Pattern::Local(at), Some(text)) => self.locals.insert(*at, text),
                    (Pattern::Local(at), None) => self.locals.remove(at),
                    _ => None,
                };
                None
            }
            Term::Field(inner, _) | Term::Return(inner) => self.text(inner).and(None),
            Term::Closure(closure) => self.text(&closure.body).and(None),
            Term::Each(_, parts) => self.joined(parts.iter(), "").and(None),
        }
    }

    fn joined<'t>(&mut self, parts: impl Iterator<Item = &'t Term>, separator: &str) -> Option<String> {
        let texts = Vec::from_iter(parts.map(|part| self.text(part)));
        let is_known = texts.iter().any(Option::is_some);
        let text = Vec::from_iter(texts.iter().map(|text| text.as_deref().unwrap_or(HOLE))).join(separator);
        (is_known && text.len() < MAX_TEXT).then_some(text)
    }

    fn call(&mut self, call: &Call) -> Option<String> {
        let texts = Vec::from_iter(call.arguments.iter().map(|argument| self.text(argument)));
        if call.framework == Some(Framework::Reqwest) {
            let method = call.name.to_uppercase();
            let sent = match &texts[usize::from(call.is_method).min(texts.len())..] {
                [url] if HTTP_METHODS.contains(&method.as_str()) => Some((method, url)),
                [method, url] if call.name == "request" => Some((method.clone().unwrap_or_default(), url)),
                _ => None,
            };
            let sent = sent.filter(|_| self.depth == 0);
            self.sent.extend(
                sent.map(|(method, url)| (call.spot, method, url.clone().unwrap_or(HOLE.to_owned()))),
            );
            return None;
        }
        if CONVERSIONS.contains(&&*call.name) {
            return texts.into_iter().next()?;
        }
        if let Term::Function(defs) = &call.callee
            && let Some(text) = self.follow(*defs.first()?, texts.clone()).filter(|text| text.contains('/'))
        {
            return Some(text);
        }
        // What cannot be followed, and is given a path or its segments, is taken to put that after a base.
        let (Some(Some(path)), true) = (texts.last(), texts.len() > 1) else { return None };
        let is_list = matches!(call.arguments.last(), Some(Term::List(_)));
        let base = texts[0].as_deref().filter(|base| base.contains('/')).unwrap_or(HOLE);
        let url = format!("{}/{}", base.trim_end_matches('/'), path.trim_start_matches('/'));
        ((is_list || path.contains('/') || call.name == "join") && url.len() < MAX_TEXT).then_some(url)
    }
}
