//! What runs before a route's handler: layers, middleware, fairings and extractors.

use std::ops::Range;

use super::frameworks::Framework;
use super::marked;
use super::plan::Plan;
use crate::body::Site;
use crate::emit::{Emitter, Walked};
use crate::model::{DefId, DefKind, World};
use crate::syntax::Tokens;
use crate::types::Ty;

/// The methods that put their argument around a router or a stack of layers.
const LAYERING: &[&str] = &["layer", "route_layer", "option_layer", "wrap", "wrap_fn", "attach"];
/// What only turns other things into a layer, or joins layers.
const ADAPTERS: &[&str] = &[
    "from_fn",
    "from_fn_with_state",
    "map_request",
    "map_request_with_state",
    "from_extractor",
    "from_extractor_with_state",
    "option_layer",
    "layer_fn",
    "ServiceBuilder",
    "Condition",
    "Compat",
    "AdHoc",
];
/// Their types are parts of a request, and refuse none.
const PLAIN_PACKAGES: &[&str] = &["http", "bytes", "axum-core", "actix-http", "rocket_http", "hyper"];
/// How many locals are followed for one layer.
const MAX_LOCALS: usize = 16;

/// What a call such as `layer(…)` is given: the functions and types that it names, and the functions that
/// make the layers. It reads tokens, and follows a local to its `let`.
pub(super) fn layered(world: &World<'_>, walked: &Walked<'_>, site: &Site) -> Vec<DefId> {
    if site.kind != "method" || !LAYERING.contains(&&*site.name) {
        return Vec::new();
    }
    let (body, mut guards, mut locals) = (walked.body, Vec::new(), 0);
    // With each range, whether it holds layers, and not merely what one is made from.
    let mut pending: Vec<(Range<usize>, bool)> =
        site.arguments.iter().map(|it| (it.tokens.clone(), true)).collect();
    while let Some((range, holds_layers)) = pending.pop() {
        let mut next = range.start;
        while next < range.end.min(body.tokens.len()) {
            let at = next;
            next += 1;
            let Some(&(_, site)) = walked.sites.get(&at) else {
                let declared = body.locals.get(&at).filter(|_| holds_layers && locals < MAX_LOCALS);
                if let Some(value) = declared.and_then(|&declared| initializer(walked, declared)) {
                    locals += 1;
                    pending.push((value, true));
                }
                let named =
                    body.references.iter().filter(|it| holds_layers && it.at == at && it.field.is_none());
                let types =
                    named.map(|it| it.targets[0]).filter(|&def| world.def(def).kind == DefKind::Struct);
                // A type before `::` only holds the function that is called.
                guards.extend(
                    types.filter(|_| {
                        !body.tokens.is_path_separator(at + 1) && body.tokens.word(at + 1) != ":"
                    }),
                );
                continue;
            };
            let mut names = site.path.split("::").chain([&*site.name]);
            let is_adapter = names.any(|name| ADAPTERS.contains(&name)) || LAYERING.contains(&&*site.name);
            match site.kind {
                "fn_ptr" => guards.extend(&site.callees),
                "call" | "macro" if holds_layers && !is_adapter => guards.extend(&site.callees),
                _ => {}
            }
            let (Some(first), Some(last)) = (site.arguments.first(), site.arguments.last()) else { continue };
            // A function of the workspace may pass on a layer, as may `Some` and `then`.
            let passes_on = |&def: &DefId| {
                world.is_std(def)
                    || (world.is_member(def) && world.def(world.parent(def)).kind == DefKind::Module)
            };
            let holds_layers = holds_layers && (is_adapter || site.callees.iter().any(passes_on));
            let states = usize::from(site.name.ends_with("_with_state"));
            if first.tokens.start > at {
                // A turbofish stands between the name and the arguments.
                pending.push((at + 1..first.tokens.start, holds_layers));
                pending
                    .extend(site.arguments.iter().skip(states).map(|it| (it.tokens.clone(), holds_layers)));
                next = next.max(last.tokens.end);
            }
        }
    }
    guards.retain(|&def| !world.is_std(def) && world.def(def).derive.is_none());
    guards
}

/// The types of a handler's parameters that may refuse a request: all that are not its framework's own.
pub(super) fn extractors(emitter: &mut Emitter<'_>, plan: &Plan) -> Vec<DefId> {
    let (world, handler) = (emitter.world, plan.spot.def);
    let parsed = marked::parsed_params(world, handler, &plan.param_names);
    let types = emitter.types.inputs(handler);
    let is_guard = |&def: &DefId| {
        matches!(world.def(def).kind, DefKind::Struct | DefKind::Enum)
            && !world.is_std(def)
            && (world.is_member(def) || !PLAIN_PACKAGES.contains(&world.package_name(def.unit)))
            && Framework::of(world, def).is_none()
    };
    let mut guards = Vec::new();
    for (_, ty) in types.iter().enumerate().filter(|(position, _)| !parsed.contains(position)) {
        let Ty::App(head, arguments) = ty else { continue };
        // A reference, and a header of axum-extra, stand for the type in them.
        let is_wrapper = world.def(*head).kind != DefKind::Enum && world.is_std(*head)
            || world.def(*head).name == "TypedHeader";
        let inner = if is_wrapper { arguments.first().and_then(Ty::head) } else { Some(*head) };
        guards.extend(inner.filter(is_guard));
    }
    guards
}

/// The tokens after the `=` of the `let` that declares a local.
fn initializer(walked: &Walked<'_>, declared: usize) -> Option<Range<usize>> {
    let tokens = &walked.body.tokens;
    let is_let = matches!(tokens.word(declared.checked_sub(1)?), "let" | "mut");
    let end = tokens.trees(declared).filter(|_| is_let).find(|&at| tokens.word(at) == ";")?;
    let start = tokens.trees(declared).take_while(|&at| at < end).find(|&at| tokens.word(at) == "=")?;
    Some(start + 1..end)
}
