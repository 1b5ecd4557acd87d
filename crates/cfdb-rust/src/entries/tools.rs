//! MCP tools that are types: rmcp's `SyncTool` and `AsyncTool`, and those of a server's own `Tool` trait.

use rustc_hash::{FxHashMap, FxHashSet};

use super::frameworks::Framework;
use super::plan::{Plan, Term};
use super::{Entry, arms, grouped};
use crate::emit::Emitter;
use crate::model::{DefId, DefKind};

/// An item of an impl of a trait that has `Tool` in its name.
struct Implemented<'p> {
    plan: &'p Plan,
    of: DefId,
    /// None in a blanket impl.
    ty: Option<DefId>,
}

/// A tool's name is its type's `NAME` or `name()`; its handlers are those of its methods that a call is dispatched to.
pub(super) fn typed(emitter: &mut Emitter<'_>, plans: &[Plan]) -> Vec<Entry> {
    let world = emitter.world;
    let implemented = Vec::from_iter(plans.iter().filter_map(|plan| {
        let holder = Some(world.parent(plan.spot.def)).filter(|&it| world.def(it).kind == DefKind::Impl)?;
        let of = emitter.types.implemented_trait(holder).filter(|&it| world.def(it).name.contains("Tool"))?;
        Some(Implemented { plan, of, ty: emitter.types.type_of(holder).head() })
    }));
    let by_def: FxHashMap<DefId, &Plan> = plans.iter().map(|plan| (plan.spot.def, plan)).collect();
    let name_of = |item: &Implemented<'_>| &*world.def(item.plan.spot.def).name;
    let is_name = |item: &&Implemented<'_>| name_of(item).eq_ignore_ascii_case("name");
    let names: FxHashMap<DefId, &str> = implemented
        .iter()
        .filter(is_name)
        .filter_map(|item| Some((item.ty?, literal(&item.plan.body, &by_def)?)))
        .collect();
    let methods = grouped(implemented.iter().map(|item| ((item.of, name_of(item)), item.plan.spot.def)));

    let mut pending = Vec::from_iter(
        plans.iter().map(|plan| plan.spot.def).filter(|&def| arms::is_tool_dispatcher(world, def)),
    );
    let mut reached = FxHashSet::default();
    while let Some(def) = pending.pop() {
        if reached.insert(def) {
            pending.extend(by_def.get(&def).into_iter().flat_map(|plan| &plan.uses));
            pending.extend(methods.get(&(world.parent(def), &*world.def(def).name)).into_iter().flatten());
        }
    }

    let is_handler = |item: &&Implemented<'_>| match Framework::of(world, item.of) {
        Some(framework) => framework == Framework::Rmcp && name_of(item) == "invoke",
        None => reached.contains(&item.plan.spot.def) && item.plan.params.len() > 1,
    };
    let mut first_spots = FxHashMap::default();
    let tool = |item: &Implemented<'_>| {
        let (name, handler) = (*names.get(&item.ty?)?, vec![item.plan.spot.def]);
        let spot = *first_spots.entry(item.ty).or_insert(item.plan.spot);
        Some(Entry {
            handlers: handler.clone(),
            takers: handler,
            ..Entry::new("mcp_tool", name, Some(Framework::Rmcp), spot)
        })
    };
    implemented.iter().filter(is_handler).filter_map(tool).collect()
}

/// The string that a body gives, seen through conversions and one constant.
fn literal<'p>(term: &'p Term, plans: &FxHashMap<DefId, &'p Plan>) -> Option<&'p str> {
    match term {
        Term::Text(text) => Some(text),
        Term::Steps(steps) => literal(steps.last()?, plans),
        Term::Call(call) if call.arguments.len() == 1 => literal(&call.arguments[0], plans),
        Term::Constant(def) => literal(&plans.get(def)?.body, &FxHashMap::default()),
        _ => None,
    }
}
