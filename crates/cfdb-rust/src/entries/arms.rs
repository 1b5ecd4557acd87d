//! The branches that pick a handler: by a subcommand's variant, or by its name or a tool's.

use serde::{Deserialize, Serialize};
use syn::visit::{self, Visit};
use syn::{Expr, Pat};

use super::frameworks::Framework;
use super::{Found, Spot, Tool, commands};
use crate::body::tree::{bare, is_named, name_position, string};
use crate::body::{Access, position};
use crate::emit::Walked;
use crate::model::{DefId, DefKind, World};
use crate::syntax::signature::Type;

#[derive(Serialize, Deserialize)]
pub(super) struct Arm {
    pub key: Key,
    pub spot: Spot,
    /// The workspace's functions that it calls.
    pub calls: Vec<DefId>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) enum Key {
    Variant(DefId),
    /// The names that the arms around it match, and then its own.
    Names(Vec<String>),
}

pub(super) fn collect(world: &World<'_>, walked: &Walked<'_>, spot: Spot, found: &mut Found) {
    let body = walked.body;
    let Some(root) = &body.syntax.root else { return };
    for site in body.sites.iter().filter(|site| site.kind == "call" && is_parsing(&site.name)) {
        let written = body.references.iter().find(|it| it.at + 3 == site.at && it.access == Access::Type);
        found.parsed_in.extend(
            written
                .map(|ty| ty.targets[0])
                .filter(|&ty| commands::is_derived(world, ty))
                .map(|ty| (ty, spot)),
        );
    }

    let is_subcommand = |def: DefId| {
        world.def(def).kind == DefKind::Variant && commands::is_derived(world, world.parent(def))
    };
    let variants: Vec<(usize, DefId)> = body
        .references
        .iter()
        .filter(|it| it.field.is_none() && is_subcommand(it.targets[0]))
        .map(|it| (it.at, it.targets[0]))
        .collect();
    let picks_command = body.sites.iter().any(|site| {
        let is_clap =
            site.callees.first().is_none_or(|&callee| Framework::of(world, callee) == Some(Framework::Clap));
        is_clap
            && matches!(
                (&*site.name, site.arguments.len()),
                ("subcommand" | "subcommand_name" | "remove_subcommand", 0) | ("subcommand_matches", 1)
            )
    });
    let picks_tool = is_tool_dispatcher(world, spot.def);
    if variants.is_empty() && !picks_command && !picks_tool {
        return;
    }
    let mut finder =
        Finder { world, walked, spot, variants, picks_tool, around: Vec::new(), arms: Vec::new() };
    finder.visit_expr(root);
    for arm in finder.arms {
        match &arm.key {
            Key::Names(names) if picks_tool => {
                let [name] = &**names else { continue };
                found.tools.push(Tool {
                    framework: Framework::Rmcp,
                    name: name.clone(),
                    spot: arm.spot,
                    handlers: arm.calls,
                    takers: Vec::new(),
                });
            }
            Key::Names(_) if !picks_command => {}
            _ => found.arms.push(arm),
        }
    }
}

/// What these arms hand over to. One that calls nothing counts only if all do, and stands for the function around it.
pub(super) fn handlers<'a>(arms: impl IntoIterator<Item = &'a Arm>, is_test: bool) -> Vec<DefId> {
    let arms = Vec::from_iter(arms.into_iter().filter(|arm| is_test || !arm.spot.is_test));
    let calls = Vec::from_iter(arms.iter().flat_map(|arm| &arm.calls).copied());
    if calls.is_empty() { arms.iter().map(|arm| arm.spot.def).collect() } else { calls }
}

/// The workspace's functions that are called or named in the code that `visit` shows.
pub(super) fn called(
    world: &World<'_>,
    walked: &Walked<'_>,
    visit: impl FnOnce(&mut Calls<'_>),
) -> Vec<DefId> {
    let mut calls = Calls { walked, defs: Vec::new() };
    visit(&mut calls);
    calls.defs.retain(|&def| {
        world.is_member(def) && world.def(def).derive.is_none() && Framework::of(world, def).is_none()
    });
    calls.defs
}

pub(super) struct Calls<'a> {
    walked: &'a Walked<'a>,
    defs: Vec<DefId>,
}

impl Visit<'_> for Calls<'_> {
    fn visit_ident(&mut self, name: &syn::Ident) {
        let site = self.walked.sites.get(&position(name.span())).filter(|(_, site)| site.kind != "macro");
        self.defs.extend(site.into_iter().flat_map(|(_, site)| &site.callees));
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let walked = self.walked.body.syntax.macro_body(call);
        walked.into_iter().flat_map(|it| &*it.statements).for_each(|statement| self.visit_stmt(statement));
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}

fn is_parsing(name: &str) -> bool {
    name.contains("parse") || name.starts_with("from_arg") || name == "from_iter"
}

/// A hand-written `ServerHandler::call_tool`, or a method that it leaves the request to.
pub(super) fn is_tool_dispatcher(world: &World<'_>, id: DefId) -> bool {
    let is_call = |ty: &Type| matches!(ty, Type::Path(path) if path.name().starts_with("CallToolRequest"));
    let signature = &world.def(id).signature;
    signature.has_self
        && Framework::of(world, id).is_none()
        && signature.inputs.iter().any(|input| match &input.ty {
            Type::Ref { to, .. } => is_call(to),
            ty => is_call(ty),
        })
}

/// Whether a value is a field or a variable for a name, in whatever form.
fn is_name(value: &Expr) -> bool {
    match bare(value) {
        Expr::Field(syn::ExprField { member: syn::Member::Named(field), .. }) => field == "name",
        Expr::Path(path) => is_named(&path.path, &["name", "tool", "tool_name"]),
        Expr::MethodCall(syn::ExprMethodCall { receiver: inner, .. })
        | Expr::Reference(syn::ExprReference { expr: inner, .. })
        | Expr::Unary(syn::ExprUnary { expr: inner, .. }) => is_name(inner),
        _ => false,
    }
}

struct Finder<'a, 'w> {
    world: &'a World<'w>,
    walked: &'a Walked<'a>,
    spot: Spot,
    /// The subcommands' variants that the body names, with their positions.
    variants: Vec<(usize, DefId)>,
    /// Only the strings that the name of the request is matched against count.
    picks_tool: bool,
    around: Vec<String>,
    arms: Vec<Arm>,
}

/// What a pattern or a condition tests for.
#[derive(Default)]
struct Tested {
    paths: Vec<usize>,
    names: Vec<(usize, String)>,
}

impl Finder<'_, '_> {
    /// Notes an arm, then looks for more inside it.
    fn arm(&mut self, tested: Tested, code: impl Fn(&mut dyn for<'t> Visit<'t>)) {
        let variants = self
            .variants
            .iter()
            .filter(|(at, _)| tested.paths.contains(at))
            .map(|&(at, def)| (at, Key::Variant(def)));
        let names = tested
            .names
            .iter()
            .map(|(at, name)| (*at, Key::Names(self.around.iter().chain([name]).cloned().collect())));
        for (at, key) in variants.chain(names) {
            let calls = called(self.world, self.walked, |calls| code(calls));
            self.arms.push(Arm { key, spot: self.spot.at(self.walked.body.tokens[at].place), calls });
        }
        let depth = self.around.len();
        self.around.extend(tested.names.into_iter().next().map(|(_, name)| name));
        code(self);
        self.around.truncate(depth);
    }
}

impl Visit<'_> for Finder<'_, '_> {
    fn visit_expr_match(&mut self, choice: &syn::ExprMatch) {
        self.visit_expr(&choice.expr);
        for arm in &choice.arms {
            let mut tested = Tested::default();
            tested.visit_pat(&arm.pat);
            if self.picks_tool && !is_name(&choice.expr) {
                tested.names.clear();
            }
            self.arm(tested, |visitor| visitor.visit_expr(&arm.body));
        }
    }

    fn visit_expr_if(&mut self, choice: &syn::ExprIf) {
        let mut tested = Tested::default();
        tested.condition(&choice.cond);
        self.visit_expr(&choice.cond);
        self.arm(tested, |visitor| visitor.visit_block(&choice.then_branch));
        choice.else_branch.iter().for_each(|(_, otherwise)| self.visit_expr(otherwise));
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let walked = self.walked.body.syntax.macro_body(call);
        walked.into_iter().flat_map(|it| &*it.statements).for_each(|statement| self.visit_stmt(statement));
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}

impl Tested {
    fn condition(&mut self, condition: &Expr) {
        match condition {
            Expr::Let(test) => {
                self.visit_pat(&test.pat);
                self.condition(&test.expr);
            }
            Expr::Binary(both) => [&both.left, &both.right].into_iter().for_each(|part| self.condition(part)),
            Expr::MethodCall(call) if call.method == "subcommand_matches" => {
                self.names.extend(
                    call.args.first().and_then(string).map(|name| (position(call.method.span()), name)),
                );
            }
            Expr::MethodCall(call) => self.condition(&call.receiver),
            _ => {}
        }
    }
}

impl Visit<'_> for Tested {
    fn visit_pat(&mut self, pattern: &Pat) {
        match pattern {
            Pat::Ident(name) => self.paths.push(position(name.ident.span())),
            Pat::Lit(syn::ExprLit { lit: syn::Lit::Str(name), .. }) => {
                self.names.push((position(name.span()), name.value()))
            }
            _ => {}
        }
        visit::visit_pat(self, pattern);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.paths.push(name_position(path));
    }
}
