//! Functions that a name or an attribute makes an entry point.

use super::frameworks::{self, Framework};
use super::plan::{HTTP_METHODS, MarkedRoute};
use super::{Entry, Spot, Tool};
use crate::cargo::TargetKind;
use crate::emit::Emitter;
use crate::model::{DefId, DefKind, UnitId, World};
use crate::resolve::Namespace;
use crate::syntax::attrs::{self, Meta};
use crate::syntax::signature::{Anchor, Path, Type};
use crate::syntax::{Name, Token, Tokens, split};
use crate::types::Ty;

/// By the last segment, so that `test` stands for `tokio::test`, `sqlx::test` and their kin.
const TESTS: &[&str] = &[
    "test",
    "bench",
    "rstest",
    "test_case",
    "test_matrix",
    "quickcheck",
    "proptest",
    "parameterized",
    "async_test",
    "wasm_bindgen_test",
    "pg_test",
    "gtest",
];

/// A test goes by the name that `cargo test` prints.
pub(super) fn test(emitter: &mut Emitter<'_>, spot: Spot) -> Option<Entry> {
    let marks = attributes(emitter.world, spot.def);
    let has = |names: &[&str]| marks.iter().any(|meta| names.contains(&meta.name()));
    // A template only lends its cases to other tests.
    let qname = (has(TESTS) && !has(&["template"])).then(|| emitter.qname(spot.def))?;
    Some(Entry::new("test", qname.split_once("::").map_or(&*qname, |(_, path)| path), None, spot))
}

/// The `cfg` alternatives of a program's `main`, be it defined at the root or imported there.
pub(super) fn mains(emitter: &mut Emitter<'_>, unit: UnitId) -> Vec<Entry> {
    let (world, path) = (emitter.world, Path::of(Anchor::Relative, &["self", "main"]));
    if world.info(unit).kind == TargetKind::Lib {
        return Vec::new();
    }
    let named = emitter.types.resolver.path(DefId::root(unit), &path, Namespace::Value);
    let functions =
        named.hits.found.iter().map(|it| it.def).filter(|&def| named.consumed == 2 && world.is_member(def));
    let spots = functions.filter_map(|def| Spot::of(world, def, emitter.id_of(def)?));
    spots.map(|spot| Entry::new("main", "main", None, spot)).collect()
}

pub(super) fn tool(emitter: &mut Emitter<'_>, spot: Spot) -> Option<Tool> {
    let (world, id) = (emitter.world, spot.def);
    let mut is_tool = |meta: &Meta<'_>| {
        frameworks::of_attribute(&mut emitter.types, id, meta)
            .is_some_and(|it| it == (Framework::Rmcp, "tool".into()))
    };
    let mark = attributes(world, id).into_iter().find(|meta| meta.name() != "doc" && is_tool(meta))?;
    let name = mark.argument("name").unwrap_or_else(|| world.def(id).name.to_string());
    Some(Tool { name, framework: Framework::Rmcp, spot, handlers: Vec::new(), takers: vec![id] })
}

/// The function under Rocket's `#[launch]`, which stands for `main`.
pub(super) fn launcher(emitter: &mut Emitter<'_>, spot: Spot) -> Option<Tool> {
    let mark = attributes(emitter.world, spot.def).into_iter().find(|meta| meta.name() == "launch")?;
    let (framework, _) = frameworks::of_attribute(&mut emitter.types, spot.def, &mark)?;
    Some(Tool { name: "main".to_owned(), framework, spot, handlers: Vec::new(), takers: Vec::new() })
}

/// A method of a tonic service. Its trait is generated, so it is known by the request that it takes.
pub(super) fn procedure(emitter: &mut Emitter<'_>, spot: Spot) -> Option<Tool> {
    let (world, def) = (emitter.world, emitter.world.def(spot.def));
    let holder = Some(world.def(world.parent(spot.def))).filter(|it| it.kind == DefKind::Impl)?;
    let (service, [_, request]) = (holder.signature.paths.first()?, &*def.signature.inputs) else {
        return None;
    };
    let (Type::Path(written), true) = (&request.ty, def.signature.is_async && def.signature.has_self) else {
        return None;
    };
    let module = world.module(spot.def);
    let framework = match emitter.types.inputs(spot.def).get(1).and_then(Ty::head) {
        Some(ty) => Framework::of(world, ty)?,
        None => {
            frameworks::by_import(
                world,
                module,
                &Vec::from_iter(written.segments.iter().map(|it| &*it.name)),
            )?
            .0
        }
    };
    let imported =
        frameworks::imported(world, module, service.name()).filter(|_| service.segments.len() == 1);
    let service = imported
        .filter(|it| it.kind == DefKind::Import)
        .and_then(|import| import.signature.paths.first())
        .unwrap_or(service);
    let name = format!("{}/{}", service.name(), def.name);
    (framework == Framework::Tonic).then(|| Tool {
        name,
        framework,
        spot,
        handlers: Vec::new(),
        takers: vec![spot.def],
    })
}

/// The positions of the parameters that Rocket fills from a handler's path, query or body.
pub(super) fn parsed_params(world: &World<'_>, handler: DefId, names: &[Name]) -> Vec<usize> {
    let marks = attributes(world, handler);
    let texts = Vec::from_iter(marks.iter().flat_map(|meta| meta.arguments()).filter_map(Token::string));
    let is_parsed = |name: &Name| {
        texts.iter().any(|text| text.contains(&format!("<{name}>")) || text.contains(&format!("<{name}..>")))
    };
    (0..names.len()).filter(|&at| is_parsed(&names[at])).collect()
}

/// The routes that a handler's attributes give it.
pub(super) fn routes(emitter: &mut Emitter<'_>, id: DefId) -> Vec<MarkedRoute> {
    let world = emitter.world;
    let mut routes = Vec::new();
    for meta in attributes(world, id).iter().filter(|meta| !meta.arguments().is_empty()) {
        let arguments = meta.arguments();
        // `#[routes]` reads the attributes below it by their names, so that they need no import.
        let is_listed = || {
            attributes(world, id)
                .iter()
                .any(|it| it.name() == "routes")
                .then(|| (Framework::Actix, meta.name().into()))
        };
        let Some((framework, name)) =
            frameworks::of_attribute(&mut emitter.types, id, meta).or_else(is_listed)
        else {
            continue;
        };
        let (path, methods) = match (framework, &*name) {
            (Framework::Actix, "route") => {
                (first_string(arguments), settings(arguments, "method").filter_map(first_string).collect())
            }
            (Framework::Actix, name) => (first_string(arguments), Vec::from_iter(http_method(name))),
            (Framework::Rocket, name) => {
                let words = arguments.iter().map(|it| it.string().unwrap_or_else(|| it.word().to_owned()));
                let methods = match name {
                    "route" => Vec::from_iter(words.filter(|it| HTTP_METHODS.contains(&it.as_str()))),
                    name => Vec::from_iter(http_method(name)),
                };
                let path = first_string(arguments).or_else(|| meta.argument("uri"));
                (path.map(|path| path.split('?').next().unwrap_or_default().to_owned()), methods)
            }
            (Framework::Utoipa, "path") => {
                let listed = arguments
                    .trees(0)
                    .filter(|&at| arguments.word(at) == "method")
                    .flat_map(|at| arguments.inside(at + 1));
                let words = arguments.trees(0).map(|at| &arguments[at]).chain(listed);
                (meta.argument("path"), words.filter_map(|word| http_method(word.word())).collect())
            }
            _ => continue,
        };
        let Some(path) = path else { continue };
        let path = if framework == Framework::Actix { scope_around(emitter, id) + &path } else { path };
        routes.extend(methods.into_iter().map(|method| MarkedRoute {
            framework,
            method,
            path: path.clone(),
        }));
    }
    routes
}

/// The path of the `#[typed_path("…")]` on the type of a handler's first parameter.
pub(super) fn typed_path(emitter: &mut Emitter<'_>, handler: DefId) -> Option<String> {
    emitter.world.def(handler).signature.inputs.first()?;
    let ty = emitter.types.inputs(handler).first()?.head()?;
    first_string(attributes(emitter.world, ty).iter().find(|meta| meta.name() == "typed_path")?.arguments())
}

pub(super) fn attributes<'w>(world: &'w World<'w>, id: DefId) -> Vec<Meta<'w>> {
    let source = world.def(id).source.as_ref();
    source
        .map(|it| attrs::flattened(&it.header.attributes, 0..it.header.attributes.len()))
        .unwrap_or_default()
}

/// What follows each `key` in a list such as `key = value, key(value), key`.
pub(super) fn settings<'t>(list: &'t [Token], key: &'t str) -> impl Iterator<Item = &'t [Token]> {
    let own =
        split::commas(list, 0..list.len()).into_iter().filter(move |range| list.word(range.start) == key);
    own.map(|range| &list[range.start + 1..range.end])
}

/// The string that these tokens start with, after any `=` or delimiter.
pub(super) fn first_string(tokens: &[Token]) -> Option<String> {
    tokens.iter().find(|token| !token.is_open() && !token.is("="))?.string()
}

fn http_method(name: &str) -> Option<String> {
    Some(name.to_uppercase()).filter(|method| HTTP_METHODS.contains(&method.as_str()))
}

/// The prefix that `#[scope("…")]` on its module gives a handler.
fn scope_around(emitter: &mut Emitter<'_>, handler: DefId) -> String {
    let (world, module) = (emitter.world, emitter.world.module(handler));
    let marks = attributes(world, module);
    let is_scope = |meta: &&Meta<'_>| {
        meta.name() == "scope" && frameworks::of_attribute(&mut emitter.types, module, meta).is_some()
    };
    marks.iter().find(is_scope).and_then(|meta| first_string(meta.arguments())).unwrap_or_default()
}
