//! The dependences that code itself shows.

use cfdb_core::language::{AttributeRole, Callees, last_segment};
use cfdb_core::schema::{CallKind, ImplicitUse, ItemKind};
use cfdb_core::{EdgeLabel as E, Label as L, key};

use super::dependencies::{DependencyGraph, Source};
use super::index::Index;
use super::suite::{Test, has_attribute};
use crate::graph::{At, Graph};

pub(super) fn add(dependencies: &mut DependencyGraph, tests: &[Test]) {
    let (index, graph) = (dependencies.index, dependencies.index.graph);
    let mut object_methods = Vec::new();
    for item in graph.own(L::ITEM) {
        for needed in named_by(index, item).filter(|&needed| !graph[needed].get(key::IS_EXTERN)) {
            dependencies.link(item, needed, Source::Core);
        }
        match ItemKind::of(&graph[item]) {
            Some(ItemKind::Impl) => implementation(dependencies, item),
            Some(ItemKind::Method) if !index.language(item).has_impl_blocks() => {
                match graph.owner(item).filter(|&owner| {
                    matches!(
                        ItemKind::of(&graph[owner]),
                        Some(ItemKind::Class | ItemKind::Interface | ItemKind::Struct)
                    )
                }) {
                    Some(class) => class_method(dependencies, class, item),
                    None => object_methods.push(item),
                }
            }
            Some(ItemKind::TopLevel) if index.is_script(item) => top_level(dependencies, item),
            Some(ItemKind::TopLevel) => macro_call(dependencies, item),
            Some(ItemKind::Test) => {
                if let Some(top_level) = index.top_level(index.file(item)) {
                    dependencies.link(item, top_level, Source::Core);
                }
            }
            _ => {}
        }
        let maker = last_segment(graph[item].get(key::EXPANDED_FROM));
        if let Some(macros) = dependencies.named(item, maker, "macro", |it| graph.kind(it) == ItemKind::Macro)
        {
            dependencies.link(item, macros, Source::Core);
        }
    }
    // A method of an object literal goes wherever the object does.
    let span =
        |item: At| Some((index.line(item), (graph.kind(item) != ItemKind::TopLevel, index.line(item))));
    for (method, holder) in index.enclosing(object_methods, span) {
        dependencies.link(holder, method, Source::Core);
    }
    packages(dependencies, tests);
    super::folders::add(dependencies, tests);
    unresolved_calls(dependencies);
}

/// Whether this is an impl of a trait from outside, whose methods code without facts may call:
/// `Display`, `Drop`, an operator, `From` behind `?`.
pub(super) fn is_implicit(graph: &Graph, block: At) -> bool {
    let is_of_trait = || {
        graph.out(block, E::IMPLEMENTS).next().is_some()
            || graph.out(block, E::HAS_METHOD).any(|method| graph[method].get(key::IN_TRAIT_IMPL))
    };
    graph.kind(block) == ItemKind::Impl
        && is_of_trait()
        && graph.out(block, E::IMPLEMENTS).all(|it| graph[it].get(key::IS_EXTERN))
}

/// The workspace types of which a value must exist for an impl to be used.
pub(super) fn holders(graph: &Graph, block: At) -> Vec<At> {
    let is_own = |at: &At| !graph[*at].get(key::IS_EXTERN);
    let own: Vec<At> = graph.out(block, E::IMPLEMENTS_FOR).filter(is_own).collect();
    // `impl From<Mine> for io::Error` has its type elsewhere in the header.
    if own.is_empty() { graph.out(block, E::USES).filter(is_own).collect() } else { own }
}

fn named_by<'a>(index: &Index<'a>, item: At) -> impl Iterator<Item = At> + use<'a> {
    let graph = index.graph;
    let edges: &[E] = match ItemKind::of(&graph[item]) {
        _ if index.is_script(item) => &[E::CALLS, E::USES],
        Some(ItemKind::Impl) => &[E::USES, E::IMPLEMENTS, E::IMPLEMENTS_FOR],
        _ => &[E::CALLS, E::DISPATCHES_TO, E::USES, E::RETURNS, E::TYPE_OF, E::SUPERTRAIT, E::ALIAS_OF],
    };
    let parts = graph.members(item).chain(graph.out(item, E::HAS_PARAM));
    let parts = parts.flat_map(|part| graph.out(part, E::HAS_FIELD).chain([part]));
    let direct = edges.iter().flat_map(move |&edge| graph.out(item, edge));
    direct.chain(parts.flat_map(|part| graph.out(part, E::TYPE_OF))).chain(graph.sources(item, E::HAS_METHOD))
}

fn implementation(dependencies: &mut DependencyGraph, block: At) {
    let (index, graph) = (dependencies.index, dependencies.index.graph);
    let is_associated = |&item: &At| {
        matches!(ItemKind::of(&graph[item]), Some(ItemKind::Const | ItemKind::TypeAlias))
            && graph[item].get(key::IN_TRAIT_IMPL)
    };
    // Generic code reaches a constant or a type through the trait, with no call to dispatch.
    // The impls that one macro call makes all have its lines.
    let place = format!("{}:{:?}", index.file(block), index.lines(block));
    let associated =
        |_: &mut DependencyGraph| index.items_within(block).iter().copied().filter(is_associated).collect();
    let mut hidden = vec![dependencies.group("associated", place, associated)];
    let mut users = holders(graph, block);
    if is_implicit(graph, block) {
        hidden.extend(graph.out(block, E::HAS_METHOD).chain([block]));
    } else {
        users.extend(graph.out(block, E::IMPLEMENTS));
    }
    if users.is_empty() {
        users.extend(index.package(block));
    }
    for &user in &users {
        hidden.iter().for_each(|&member| dependencies.link(user, member, Source::Core));
    }
}

/// A class depends on the methods that a runtime, a framework or an outside base class may call.
fn class_method(dependencies: &mut DependencyGraph, class: At, method: At) {
    let (index, graph) = (dependencies.index, dependencies.index.graph);
    // A runner calls a test, and no other test of its class does.
    let is_of_test =
        |mark: At| index.language(method).attribute_role(graph.name(mark)) == Some(AttributeRole::Test);
    let is_decorated = |at: At| graph.out(at, E::HAS_ATTRIBUTE).any(|mark| !is_of_test(mark));
    let mut bases = graph.out(class, E::SUPERTRAIT).chain(graph.out(class, E::IMPLEMENTS));
    if index.language(method).is_called_by_runtime(&graph[method])
        || is_decorated(method)
        || is_decorated(class)
        // A struct implements interfaces by chance, and its methods say themselves who may call them.
        || graph.kind(class) != ItemKind::Struct && bases.any(|base| graph[base].get(key::IS_EXTERN))
    {
        dependencies.link(class, method, Source::Core);
    }
}

/// The items that a macro call makes stand for it. If it shows none, anything may use what it does make.
fn macro_call(dependencies: &mut DependencyGraph, call: At) {
    let (index, graph) = (dependencies.index, dependencies.index.graph);
    let is_expanded = graph.out(call, E::CALLS).any(|called| !graph[called].get(key::IS_EXTERN))
        || index.items_within(call).iter().any(|&item| item != call);
    if let Some(package) = index.package(call).filter(|_| !is_expanded) {
        let user = dependencies.part_of(package, graph[call].get(key::IS_TEST));
        dependencies.link(user, call, Source::Gap);
    }
}

/// A file's own statements run when it is imported, after those of what it imports.
fn top_level(dependencies: &mut DependencyGraph, top: At) {
    let (index, graph) = (dependencies.index, dependencies.index.graph);
    let imports = graph.out(top, E::IN_MODULE).flat_map(|module| graph.out(module, E::HAS_IMPORT));
    // A module may have test files too, whose imports its other files do not run.
    let imports = imports.filter(|&import| graph[top].get(key::IS_TEST) || !graph[import].get(key::IS_TEST));
    for import in imports.filter(|&import| !graph[import].get(key::IS_TYPE_ONLY)) {
        let module = graph.out(import, E::IMPORTED_FROM).next();
        if let Some(imported) = module.and_then(|module| index.top_level(index.file(module))) {
            dependencies.link(top, imported, Source::Core);
            // Whoever imports a file only so that it runs may rely on what its initialisers do.
            if graph.kind(import) == "side_effect" {
                let items = index.items_in(index.file(imported)).iter().copied();
                let values = items.filter(|&item| {
                    matches!(ItemKind::of(&graph[item]), Some(ItemKind::Const | ItemKind::Static))
                });
                values.for_each(|value| dependencies.link(top, value, Source::Core));
            }
        }
    }
}

/// Code depends on its package, which is how a whole package comes to count as changed.
fn packages(dependencies: &mut DependencyGraph, tests: &[Test]) {
    let (index, graph) = (dependencies.index, dependencies.index.graph);
    for item in graph.own(L::ITEM) {
        let Some(package) = index.package(item) else { continue };
        dependencies.link(item, package, Source::Passing);
        if index.target_kind(item) == "build" && index.language(item).program_of(&graph[item]).is_some() {
            dependencies.link(package, item, Source::Build);
        } else if has_attribute(index, item, AttributeRole::Ambient) || is_made_at_start(&graph[item]) {
            let user = dependencies.part_of(package, graph[item].get(key::IS_TEST));
            dependencies.link(user, item, Source::Core);
        }
    }
    for package in graph.own(L::CRATE) {
        let its_tests = dependencies.tests_of(package);
        dependencies.link(its_tests, package, Source::Passing);
        for (edge, user) in
            [(E::DEPENDS_ON, package), (E::BUILD_DEPENDS_ON, package), (E::DEV_DEPENDS_ON, its_tests)]
        {
            graph.out(package, edge).for_each(|needed| dependencies.link(user, needed, Source::Passing));
        }
    }
    for test in tests {
        if let Some(package) = index.package(test.holder) {
            let its_tests = dependencies.tests_of(package);
            dependencies.link(test.at, its_tests, Source::Passing);
        }
    }
}

/// Whether it is a variable whose initializer runs code of the workspace in every program that holds it.
fn is_made_at_start(item: &cfdb_core::Node) -> bool {
    matches!(ItemKind::of(item), Some(ItemKind::Static | ItemKind::Const)) && item.get(key::IMPLICIT_USE) == ImplicitUse::Runtime
        // One without a name is only checked by the compiler.
        && item.get(key::NAME) != "_"
}

fn unresolved_calls(dependencies: &mut DependencyGraph) {
    let (index, graph) = (dependencies.index, dependencies.index.graph);
    for at in graph.all(L::CALL_SITE) {
        let site = &graph[at];
        let is_open = !site.get(key::CALLEE_RESOLVED) || !site.get(key::UNBOUND).is_empty();
        // Whoever has a value of a type already depends on the impls that the language calls for it.
        let matters = is_open && site.get(key::KIND) != CallKind::Implicit;
        let Some(caller) = graph.sources(at, E::INVOKES_AT).next().filter(|_| matters) else { continue };
        let name = match last_segment(site.get(key::SOUGHT)) {
            "" | "default" => site.get(key::CALLEE_NAME),
            sought => sought,
        };
        let callees = match index.language(caller).callees(site) {
            Callees::None => None,
            Callees::Methods => {
                dependencies.named(caller, name, "method", |item| graph[item].get(key::HAS_SELF))
            }
            Callees::Any => dependencies.named(caller, name, "any", |_| true),
        };
        let is_loaded_elsewhere =
            site.get(key::UNBOUND) == "member" && index.language(caller).runs_only_what_it_loads();
        let source = if is_loaded_elsewhere { Source::UnresolvedMember } else { Source::Unresolved };
        callees.into_iter().for_each(|callees| dependencies.link(caller, callees, source));
    }
}
