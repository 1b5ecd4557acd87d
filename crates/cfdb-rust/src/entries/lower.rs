//! Reduces a syntax tree to a [`Plan`].

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;
use syn::visit::{self, Visit};
use syn::{Expr, Pat, Stmt};

use super::frameworks::{self, Framework};
use super::plan::{Call, Closure, HTTP_METHODS, Pattern, Plan, Term, placeholder};
use super::{Spot, arms, guards, marked};
use crate::body::tree::{bare, is_named, member_position, name_position, string};
use crate::body::{Site, call_position, position};
use crate::emit::{Emitter, Walked};
use crate::model::{DefId, DefKind};
use crate::resolve::Namespace;
use crate::syntax::signature::{Path, Type};
use crate::syntax::{Name, Tokens, print, split};

/// A function with no more tokens than this is run whenever it is called.
const CHEAP: usize = 80;
const MAX_EXCERPT: usize = 60;

pub(super) fn plan(emitter: &mut Emitter<'_>, walked: &Walked<'_>, spot: Spot) -> Option<Plan> {
    let (def, body) = (emitter.world.def(spot.def), walked.body);
    let (root, extent) = (body.syntax.root.as_ref()?, &def.source.as_ref()?.extent);
    let (routes, typed_path) = (marked::routes(emitter, spot.def), marked::typed_path(emitter, spot.def));
    let named =
        body.references.iter().filter(|it| it.field.is_none()).map(|it| (it.at, it.targets[0])).collect();
    let mut lower = Lower {
        emitter,
        walked,
        spot,
        named,
        uses: Vec::new(),
        assigned: Vec::new(),
        calls_framework: false,
        sends_requests: false,
        guards: Vec::new(),
    };
    let own = (extent.name - extent.start..body.tokens.len()).find(|&at| body.tokens.word(at) == "self");
    let param = |pattern: &Option<Pat>| {
        pattern.as_ref().map_or_else(|| own.map(Pattern::Local).unwrap_or_default(), |it| lower.pattern(it))
    };
    let params: Vec<Pattern> = body.syntax.params.iter().map(param).collect();
    let is_cheap =
        def.kind != DefKind::Fn || (def.signature.output.is_some() && extent.end - extent.body? <= CHEAP);
    let term = lower.term(root);
    let name = |param: &Pattern| {
        if let Pattern::Local(at) = param { body.tokens[*at].text.clone() } else { Name::default() }
    };
    Some(Plan {
        spot,
        param_names: params.iter().filter(|_| lower.sends_requests || !routes.is_empty()).map(name).collect(),
        params,
        body: term,
        uses: lower.uses,
        calls_framework: lower.calls_framework,
        sends_requests: lower.sends_requests,
        guards: lower.guards,
        is_cheap,
        routes,
        typed_path,
    })
}

struct Lower<'a, 'w> {
    emitter: &'a mut Emitter<'w>,
    walked: &'a Walked<'a>,
    spot: Spot,
    /// What each path that is no function names.
    named: FxHashMap<usize, DefId>,
    uses: Vec<DefId>,
    /// The local of each assignment so far.
    assigned: Vec<usize>,
    calls_framework: bool,
    sends_requests: bool,
    guards: Vec<DefId>,
}

impl Lower<'_, '_> {
    fn term(&mut self, expr: &Expr) -> Term {
        let assignments = self.assigned.len();
        match bare(expr) {
            Expr::Lit(_) => string(expr).map(Term::Text).unwrap_or_default(),
            Expr::Path(path) => self.path(name_position(&path.path)),
            Expr::Reference(syn::ExprReference { expr: inner, .. })
            | Expr::Unary(syn::ExprUnary { expr: inner, .. })
            | Expr::Cast(syn::ExprCast { expr: inner, .. })
            | Expr::Try(syn::ExprTry { expr: inner, .. })
            | Expr::Await(syn::ExprAwait { base: inner, .. }) => self.term(inner),
            Expr::Block(syn::ExprBlock { block, .. })
            | Expr::Unsafe(syn::ExprUnsafe { block, .. })
            | Expr::Async(syn::ExprAsync { block, .. }) => self.steps(&block.stmts),
            Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. }) => {
                numbered(elems.iter().map(|it| self.term(it)), Term::List)
            }
            Expr::Struct(literal) => Term::List(
                literal
                    .fields
                    .iter()
                    .map(|field| (self.member(&field.member), self.term(&field.expr)))
                    .collect(),
            ),
            Expr::Field(field) => Term::Field(self.term(&field.base).into(), self.member(&field.member)),
            Expr::Binary(syn::ExprBinary { op: syn::BinOp::Add(_), left, right, .. }) => {
                Term::Joined([left, right].map(|part| (self.term(part), placeholder("?"))).into())
            }
            Expr::Call(call) => self.call(call_position(expr), Some(&call.func), None, &call.args),
            Expr::MethodCall(call) => self.method_call(call_position(expr), call),
            Expr::Macro(call) => self.macro_call(&call.mac),
            Expr::Closure(closure) => Term::Closure(Box::new(Closure {
                spot: self.spot_at(position(closure.or1_token.span)),
                params: closure.inputs.iter().map(|input| self.pattern(input)).collect(),
                calls: arms::called(self.emitter.world, self.walked, |calls| calls.visit_expr(&closure.body)),
                body: self.term(&closure.body),
            })),
            Expr::Assign(assignment) => match self.term(&assignment.left) {
                Term::Local(at) => {
                    self.assigned.push(at);
                    Term::Bind(Pattern::Local(at), self.term(&assignment.right).into())
                }
                _ => self.term(&assignment.right),
            },
            Expr::Let(test) => Term::Bind(self.pattern(&test.pat), self.term(&test.expr).into()),
            Expr::If(choice) => {
                let (condition, mut branches) =
                    (self.term(&choice.cond), vec![self.steps(&choice.then_branch.stmts)]);
                branches.push(
                    choice
                        .else_branch
                        .as_ref()
                        .map(|(_, otherwise)| self.term(otherwise))
                        .unwrap_or_default(),
                );
                Term::Steps(vec![
                    condition,
                    self.either(position(choice.if_token.span), branches, assignments),
                ])
            }
            Expr::Match(choice) => {
                // The keyword's position serves as a local that holds the subject.
                let at = position(choice.match_token.span);
                let subject = Term::Bind(Pattern::Local(at), self.term(&choice.expr).into());
                let arm = |arm: &syn::Arm| {
                    Term::Steps(vec![
                        Term::Bind(self.pattern(&arm.pat), Term::Local(at).into()),
                        self.term(&arm.body),
                    ])
                };
                let arms = choice.arms.iter().map(arm).collect();
                Term::Steps(vec![subject, self.either(at, arms, assignments)])
            }
            Expr::ForLoop(cycle) => Term::Each(
                self.pattern(&cycle.pat),
                [self.term(&cycle.expr), self.steps(&cycle.body.stmts)].into(),
            ),
            Expr::Return(syn::ExprReturn { expr: Some(value), .. }) => Term::Return(self.term(value).into()),
            other => {
                let mut parts = Parts(self, Vec::new());
                visit::visit_expr(&mut parts, other);
                parts.1.push(Term::Unknown);
                Term::Steps(parts.1)
            }
        }
    }

    /// `list.extend(more)` may give the local a new value.
    fn method_call(&mut self, at: Option<usize>, call: &syn::ExprMethodCall) -> Term {
        if let Some(joined) = self.joined(call) {
            return joined;
        }
        let term = self.call(at, None, Some(&call.receiver), &call.args);
        let Term::Call(call) = &term else { return term };
        let ("append" | "extend", &[Term::Local(list), _], Term::Unknown) =
            (&*call.name, &*call.arguments, &call.callee)
        else {
            return term;
        };
        self.assigned.push(list);
        Term::Bind(Pattern::Local(list), term.into())
    }

    /// `[base, "/api"].concat()`, and `join` with a string.
    fn joined(&mut self, call: &syn::ExprMethodCall) -> Option<Term> {
        let Expr::Array(list) = bare(&call.receiver) else { return None };
        let between = match (self.walked.body.tokens.word(position(call.method.span())), call.args.first()) {
            ("concat", None) => String::new(),
            ("join", Some(between)) => string(between)?,
            _ => return None,
        };
        // Lists of lists, as of routes, are concatenated in the same way.
        list.elems.iter().find_map(string)?;
        let open = position(list.bracket_token.span.open());
        let written =
            split::commas(&self.walked.body.tokens, open + 1..self.walked.body.tokens.after(open) - 1);
        let mut parts = Vec::new();
        for (element, range) in list.elems.iter().zip(written) {
            parts.extend((!parts.is_empty()).then(|| (Term::Text(between.clone()), String::new())));
            parts.push((self.term(element), placeholder(&self.excerpt(range))));
        }
        Some(Term::Joined(parts))
    }

    /// `since` is how many assignments came before the branches.
    fn either(&self, at: usize, branches: Vec<Term>, since: usize) -> Term {
        let locals = BTreeSet::from_iter(self.assigned[since..].iter().copied());
        Term::Either(self.spot_at(at), branches, locals.into_iter().collect())
    }

    fn steps(&mut self, statements: &[Stmt]) -> Term {
        let mut steps = Vec::new();
        // Alternatives under `cfg` may each be the block's value.
        let mut tails = Vec::new();
        for (index, statement) in statements.iter().enumerate() {
            let is_last = index + 1 == statements.len();
            match statement {
                Stmt::Expr(tail, None) if is_last => tails.push(self.term(tail)),
                Stmt::Expr(tail @ Expr::Block(block), None)
                    if !block.attrs.is_empty() && index + 2 == statements.len() =>
                {
                    tails.push(self.term(tail))
                }
                Stmt::Macro(tail) if is_last && tail.semi_token.is_none() => {
                    tails.push(self.macro_call(&tail.mac))
                }
                Stmt::Expr(expr, _) => steps.push(self.term(expr)),
                Stmt::Macro(call) => steps.push(self.macro_call(&call.mac)),
                Stmt::Local(syn::Local { pat, init: Some(init), .. }) => {
                    steps.push(Term::Bind(self.pattern(pat), self.term(&init.expr).into()));
                    steps.extend(init.diverge.as_ref().map(|(_, otherwise)| self.term(otherwise)));
                }
                Stmt::Local(_) | Stmt::Item(_) => {}
            }
        }
        steps.push(if tails.len() > 1 {
            Term::Either(self.spot, tails, Vec::new())
        } else {
            tails.pop().unwrap_or_default()
        });
        Term::Steps(steps)
    }

    fn pattern(&self, pattern: &Pat) -> Pattern {
        match pattern {
            Pat::Ident(name) => Pattern::Local(position(name.ident.span())),
            Pat::Type(syn::PatType { pat, .. })
            | Pat::Paren(syn::PatParen { pat, .. })
            | Pat::Reference(syn::PatReference { pat, .. }) => self.pattern(pat),
            Pat::TupleStruct(wrapper) if is_named(&wrapper.path, &["Some", "Ok"]) => {
                wrapper.elems.first().map(|it| self.pattern(it)).unwrap_or_default()
            }
            Pat::Tuple(tuple) => numbered(tuple.elems.iter().map(|it| self.pattern(it)), Pattern::List),
            Pat::Struct(record) => Pattern::List(
                record
                    .fields
                    .iter()
                    .map(|field| (self.member(&field.member), self.pattern(&field.pat)))
                    .collect(),
            ),
            _ => Pattern::Other,
        }
    }

    fn path(&mut self, at: usize) -> Term {
        let (world, body) = (self.emitter.world, self.walked.body);
        if let Some(&declared) = body.locals.get(&at) {
            return Term::Local(declared);
        }
        match (self.walked.sites.get(&at), self.named.get(&at).copied()) {
            (Some((_, site)), _) => self.function(site.callees.clone()),
            (_, Some(def))
                if world.is_member(def)
                    && matches!(world.def(def).kind, DefKind::Const | DefKind::Static) =>
            {
                self.uses.push(def);
                Term::Constant(def)
            }
            _ if HTTP_METHODS.contains(&body.tokens.word(at)) => Term::Text(body.tokens[at].text.to_string()),
            _ => Term::Unknown,
        }
    }

    fn function(&mut self, mut defs: Vec<DefId>) -> Term {
        let world = self.emitter.world;
        defs.retain(|&def| {
            world.is_member(def) && world.def(def).derive.is_none() && Framework::of(world, def).is_none()
        });
        self.uses.extend(&defs);
        if defs.is_empty() { Term::Unknown } else { Term::Function(defs) }
    }

    fn call<'e>(
        &mut self,
        at: Option<usize>,
        callee: Option<&Expr>,
        receiver: Option<&'e Expr>,
        arguments: impl IntoIterator<Item = &'e Expr>,
    ) -> Term {
        let (at, tokens) = (at.unwrap_or_default(), &self.walked.body.tokens);
        let site = self.walked.sites.get(&at).map(|&(_, site)| site);
        let callee = match callee {
            Some(callee) => self.term(callee),
            None => self.function(site.map(|site| site.callees.clone()).unwrap_or_default()),
        };
        let arguments = receiver.into_iter().chain(arguments).map(|argument| self.term(argument)).collect();
        let known = site.and_then(|site| self.framework(site));
        self.calls_framework |= known.as_ref().is_some_and(|(framework, ..)| framework.has_builders());
        self.sends_requests |= matches!(known, Some((Framework::Reqwest, ..)));
        let guards =
            site.map(|site| guards::layered(self.emitter.world, self.walked, site)).unwrap_or_default();
        self.guards.extend(&guards);
        let first = site
            .filter(|site| known.is_some() || site.callees.is_empty())
            .and_then(|site| site.arguments.first());
        let written = first.map(|first| self.excerpt(first.tokens.clone())).unwrap_or_default();
        let (framework, holder, name) = known
            .map_or((None, Name::default(), tokens[at].text.clone()), |(it, holder, name)| {
                (Some(it), holder, name)
            });
        Term::Call(Box::new(Call {
            spot: self.spot_at(at),
            name,
            holder,
            framework,
            callee,
            is_unresolved: site.is_some_and(|site| site.callees.is_empty()),
            is_method: receiver.is_some(),
            arguments,
            written,
            guards,
        }))
    }

    /// A callee's framework, its holder and its own name, whatever it was imported as.
    fn framework(&self, site: &Site) -> Option<(Framework, Name, Name)> {
        let world = self.emitter.world;
        let Some(&callee) = site.callees.first() else {
            let path =
                Vec::from_iter(site.path.split("::").filter(|_| site.kind != "method" && !site.is_indirect));
            let (framework, mut full) = frameworks::by_import(world, world.module(self.spot.def), &path)?;
            let name = full.pop()?;
            return Some((framework, full.pop()?, name));
        };
        let (framework, parent) = (Framework::of(world, callee)?, world.def(world.parent(callee)));
        let holder = match &parent.signature.output {
            Some(Type::Path(ty)) => ty.name().into(),
            _ => parent.name.clone(),
        };
        Some((framework, holder, world.def(callee).name.clone()))
    }

    fn macro_call(&mut self, call: &syn::Macro) -> Term {
        let (body, at, open) =
            (self.walked.body, name_position(&call.path), position(call.delimiter.span().open()));
        let site = self.walked.sites.get(&at).map(|&(_, site)| site);
        match site.and_then(|site| self.framework(site)) {
            Some((Framework::Clap, _, name)) if name == "command" || name == "app_from_crate" => {
                return self.command(at, body.tokens.inside(open).first());
            }
            Some((Framework::Clap, _, name)) if name == "crate_name" => return self.package_name(),
            Some((Framework::Axum, _, name)) if name == "routes" => return self.handlers(open),
            Some((Framework::Rocket, _, name)) if name == "routes" => {
                let handlers = self.handlers(open);
                return self.made_by_macro(at, Framework::Rocket, ["", "routes"], handlers);
            }
            _ if is_named(&call.path, &["env"]) && body.tokens.word(open + 1) == "\"CARGO_PKG_NAME\"" => {
                return self.package_name();
            }
            _ => {}
        }
        let Some(walked) = body.syntax.macro_body(call) else { return Term::Unknown };
        if walked.is_expansion {
            return self.steps(&walked.statements);
        }
        let values = Vec::from_iter(
            walked
                .statements
                .iter()
                .filter_map(|it| if let Stmt::Expr(value, _) = it { Some(value) } else { None }),
        );
        let shown = |lower: &Self, index: usize| {
            placeholder(
                &site
                    .and_then(|it| it.arguments.get(index))
                    .map_or("?".into(), |it| lower.excerpt(it.tokens.clone())),
            )
        };
        match (body.tokens.word(at), values.first().and_then(|first| string(first))) {
            ("vec", _) => numbered(values.iter().map(|value| self.term(value)), Term::List),
            ("concat" | "concatcp", _) => Term::Joined(
                values
                    .iter()
                    .enumerate()
                    .map(|(index, value)| (self.term(value), shown(self, index)))
                    .collect(),
            ),
            ("format" | "formatcp", Some(template)) => {
                let part = |piece| match piece {
                    Piece::Text(text) => (Term::Text(text), String::new()),
                    Piece::Position(index) => (
                        values.get(index + 1).map(|value| self.term(value)).unwrap_or_default(),
                        shown(self, index + 1),
                    ),
                    Piece::Name(name) => (
                        named_argument(&values, name).map(|value| self.term(value)).unwrap_or_default(),
                        placeholder(name),
                    ),
                };
                Term::Joined(pieces(&template).into_iter().map(part).collect())
            }
            _ => Term::Steps(values.iter().map(|value| self.term(value)).chain([Term::Unknown]).collect()),
        }
    }

    /// clap's `command!()`.
    fn command(&mut self, at: usize, name: Option<&crate::syntax::Token>) -> Term {
        let name = name.and_then(|name| name.string()).map_or_else(|| self.package_name(), Term::Text);
        self.made_by_macro(at, Framework::Clap, ["Command", "new"], name)
    }

    /// A framework's macro, as the call of one of its functions.
    fn made_by_macro(&mut self, at: usize, of: Framework, [holder, name]: [&str; 2], argument: Term) -> Term {
        self.calls_framework = true;
        Term::Call(Box::new(Call {
            spot: self.spot_at(at),
            name: name.into(),
            holder: holder.into(),
            framework: Some(of),
            callee: Term::Unknown,
            is_unresolved: false,
            is_method: false,
            arguments: vec![argument],
            written: String::new(),
            guards: Vec::new(),
        }))
    }

    /// utoipa's and Rocket's `routes!(a, b)`, whose output names the handlers only through generated types.
    fn handlers(&mut self, open: usize) -> Term {
        let (tokens, module) = (&self.walked.body.tokens, self.emitter.world.module(self.spot.def));
        let handler = |range| {
            let resolution =
                self.emitter.types.resolver.path(module, &Path::simple(tokens, range), Namespace::Value);
            self.function(resolution.hits.found.iter().map(|found| found.def).collect())
        };
        numbered(split::commas(tokens, open + 1..tokens.after(open) - 1).into_iter().map(handler), Term::List)
    }

    fn package_name(&self) -> Term {
        Term::Text(self.emitter.world.package_name(self.spot.def.unit).to_owned())
    }

    fn member(&self, member: &syn::Member) -> Name {
        self.walked.body.tokens[member_position(member)].text.clone()
    }

    fn excerpt(&self, range: Range<usize>) -> String {
        print::excerpt(self.walked.body.tokens.get(range).unwrap_or_default(), MAX_EXCERPT)
    }

    fn spot_at(&self, at: usize) -> Spot {
        self.spot.at(self.walked.body.tokens[at].place)
    }
}

/// Lowers the expressions directly inside one whose own value does not matter.
struct Parts<'l, 'a, 'w>(&'l mut Lower<'a, 'w>, Vec<Term>);

impl Visit<'_> for Parts<'_, '_, '_> {
    fn visit_expr(&mut self, expr: &Expr) {
        self.1.push(self.0.term(expr));
    }

    fn visit_block(&mut self, block: &syn::Block) {
        self.1.push(self.0.steps(&block.stmts));
    }
}

enum Piece<'t> {
    Text(String),
    Position(usize),
    Name(&'t str),
}

/// Cuts a format string at its holes.
fn pieces(mut template: &str) -> Vec<Piece<'_>> {
    let (mut pieces, mut positions) = (Vec::new(), 0..);
    while let Some(at) = template.find(['{', '}']) {
        let (text, rest) = template.split_at(at);
        if rest.starts_with("{{") || rest.starts_with('}') {
            pieces.push(Piece::Text(template[..=at].to_owned()));
            template = rest.get(2..).unwrap_or_default();
            continue;
        }
        let (hole, after) = rest[1..].split_once('}').unwrap_or_default();
        let name = hole.split(':').next().unwrap_or_default();
        let index =
            if name.is_empty() { positions.next() } else { name.parse::<u16>().ok().map(usize::from) };
        pieces.extend([Piece::Text(text.to_owned()), index.map_or(Piece::Name(name), Piece::Position)]);
        template = after;
    }
    pieces.push(Piece::Text(template.to_owned()));
    pieces
}

/// The value of `name = value`, or else the variable that the format string captures.
fn named_argument<'e>(values: &[&'e Expr], name: &str) -> Option<&'e Expr> {
    let is_name = |expr: &Expr| matches!(expr, Expr::Path(path) if path.path.is_ident(name));
    values.iter().find_map(|&value| match value {
        Expr::Assign(named) => is_name(&named.left).then_some(&*named.right),
        _ => is_name(value).then_some(value),
    })
}

fn numbered<T, L>(elements: impl Iterator<Item = T>, list: impl FnOnce(Vec<(Name, T)>) -> L) -> L {
    list(elements.enumerate().map(|(index, element)| (index.to_string().into(), element)).collect())
}
