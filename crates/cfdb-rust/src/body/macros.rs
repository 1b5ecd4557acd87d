//! Macro calls in bodies.
//!
//! The workspace's macros are expanded. For the standard library's, the arguments are walked and
//! the type is known. A dependency's is expanded only where its arguments or its type need that.

use std::ops::Range;
use std::rc::Rc;

use syn::parse::{Parse, ParseStream};
use syn::{Expr, Stmt};

use super::implicit::Method;
use super::pattern::Borrow;
use super::{Access, MacroBody, Site, Walker, position};
use crate::cargo::TargetKind;
use crate::macros::{self, Failure};
use crate::model::{DefId, Gap, builtin, files};
use crate::syntax::signature::Path;
use crate::syntax::{Region, Token, Tokens, bridge, cfg};
use crate::types::Ty;

/// Their input is data, not code that runs.
const QUOTING: [&str; 7] =
    ["stringify", "cfg", "quote", "quote_spanned", "parse_quote", "parse_quote_spanned", "offset_of"];
/// A dependency's macro that needs more than this has its input searched instead.
const DEPENDENCY_BUDGET: usize = 100_000;

struct Call {
    /// Its place in the body's sites.
    site: usize,
    at: usize,
    input: Range<usize>,
    def: Option<DefId>,
}

/// Expressions between commas or semicolons, with the range of each.
pub(super) type List = (Vec<Stmt>, Vec<Range<usize>>);

impl Walker<'_, '_> {
    pub(super) fn macro_call(&mut self, mac: &syn::Macro, is_statement: bool, expected: &Ty) -> Ty {
        let path = self.lower().path(&mac.path);
        let call = self.macro_site(&path, position(mac.delimiter.span().open()));
        let (name, input) = (
            call.def.map_or(path.name(), |def| &self.world.def(def).name),
            &self.body.tokens[call.input.clone()],
        );
        let is_own = call.def.is_some_and(|def| self.world.is_member(def));
        let is_std = call.def.is_some_and(|def| self.world.is_std(def));
        if let Some(branches) =
            matches!(name, "cfg_if" | "cfg_select").then(|| cfg::branches(input)).flatten()
        {
            return self.branches(&call, branches, expected);
        }
        let home = call.def.map_or("", |def| &self.world.info(def.unit).name);
        match macros::well_known(home, name, input) {
            Some(output) if !is_own => {
                let ty = self.output(&call, output, true, expected);
                let list = self.list(call.input.clone()).filter(|_| name.ends_with("join"));
                self.describe_arguments(&call, list.as_ref());
                ty.is_none().then(|| self.scan(call.input));
                return ty.unwrap_or_default();
            }
            _ if !is_own && QUOTING.contains(&name) => {
                self.quote(name, call.at, call.input);
                return self.std_result(name, &[]);
            }
            _ if is_std && name == "include" => {
                self.scan(call.input.clone());
                return self.include(&call, expected);
            }
            _ => {}
        }

        let has_rules = call.def.is_some_and(|def| !self.world.def(def).signature.rules.is_empty());
        let needs_expansion = match name {
            _ if is_own => !self.is_sketch,
            _ if is_std => matches!(name, "matches" | "try" | "dbg"),
            // `pin!` and its kin declare locals.
            _ => !is_statement || name.contains("pin"),
        };
        let list = self.list(call.input.clone());
        if has_rules
            && (needs_expansion || (list.is_none() && !is_own))
            && let Some(output) = self.expand(&call)
            && let Some(ty) = self.output(&call, output, is_statement, expected)
        {
            self.describe_arguments(&call, list.as_ref());
            (is_std && name == "dbg").then(|| self.formatted(call.at, "Debug", ty.clone()));
            return ty;
        }
        let Some(mut list) = list else {
            self.scan(call.input);
            return Ty::Unknown;
        };
        let count = list.0.len();
        let shown = self.format_arguments(&mut list, is_std.then_some(name));
        let statements: Rc<[Stmt]> = std::mem::take(&mut list.0).into();
        let values: Vec<&Expr> = statements.iter().filter_map(value_of).collect();
        let ty = if is_std && name == "vec" {
            self.vec_macro(&values, &call, expected)
        } else {
            let types = self.walk_all(&values);
            shown.into_iter().for_each(|it| self.formatted(it.at, it.style, types[it.argument].clone()));
            if is_std { self.std_macro(name, &types, call.at) } else { Ty::Unknown }
        };
        let arguments =
            values[..count].iter().zip(list.1).map(|(value, range)| self.argument(value, range)).collect();
        self.body.sites[call.site].arguments = arguments;
        self.keep(&call, statements, false);
        ty
    }

    pub(super) fn macro_pattern(&mut self, mac: &syn::Macro, ty: &Ty, borrow: Borrow) {
        let path = self.lower().path(&mac.path);
        let call = self.macro_site(&path, position(mac.delimiter.span().open()));
        let Some(output) = self.expand(&call).filter(|_| !self.is_sketch) else {
            return self.scan(call.input);
        };
        let range = self.append(output);
        if let Ok(pattern) =
            bridge::parse_with(&self.body.tokens, range, &[], syn::Pat::parse_multi_with_leading_vert)
        {
            self.ledger.consumed.push(call.input);
            self.macro_depth += 1;
            self.pattern(&pattern, ty, borrow);
            self.macro_depth -= 1;
        }
    }

    /// A macro call that stands for items. If it was not expanded, its input is searched.
    pub(super) fn item_macro(&mut self, path: &Path, open: usize, is_opaque: bool) {
        let call = self.macro_site(path, open);
        if is_opaque || matches!(path.name(), "include" | "compile_error" | "global_asm") {
            self.scan(call.input);
        } else if self.has_twins(&call) {
            self.ledger.searched.push(call.input);
        } else {
            self.ledger.items.push(call.input);
        }
    }

    pub(super) fn type_macro(&mut self, path: &Path, open: usize) {
        let call = self.macro_site(path, open);
        self.scan(call.input);
    }

    /// Of quoted input, only the type and fields in `offset_of!` and what follows a `#` can be uses.
    fn quote(&mut self, name: &str, at: usize, input: Range<usize>) {
        if name == "offset_of" {
            return self.ledger.searched.push(input);
        }
        let tokens = &self.body.tokens;
        let spliced = input.clone().filter(|&at| tokens[at].is_ident() && tokens.word(at - 1) == "#");
        let constants = Vec::from_iter(spliced.filter(|&at| tokens[at].text.starts_with(char::is_uppercase)));
        self.ledger.consumed.push(input.clone());
        if name.contains("quote") {
            constants.into_iter().for_each(|at| self.scan(at..at + 1));
            self.note_quoted(at, input.clone());
        }
        // The span before the `=>` is code.
        let tokens = &self.body.tokens[..input.end];
        let arrow = tokens.trees(input.start).find(|&at| tokens.is_fat_arrow(at));
        arrow
            .filter(|_| name.ends_with("_spanned"))
            .into_iter()
            .for_each(|arrow| self.scan(input.start..arrow));
    }

    /// What a procedural macro or a build script quotes is compiled as part of other code.
    fn note_quoted(&mut self, at: usize, input: Range<usize>) {
        let (owner, place) = (self.infer.env.owner, self.place(at));
        let (info, is_test) =
            (self.world.info(owner.unit), self.world.def(owner).cfg.is_test || place.is_test);
        let message = "a macro or a build script puts this quoted code elsewhere";
        let gap = Gap::new("quoted_code", message, place, false).over(&self.body.tokens[input]);
        let writes_code = (info.is_proc_macro || info.kind == TargetKind::Build) && !is_test;
        self.body
            .gaps
            .extend((writes_code && !place.is_foreign && !gap.region.names.is_empty()).then_some(gap));
    }

    fn macro_site(&mut self, path: &Path, open: usize) -> Call {
        let (env, at) = (self.infer.env, path.segments.last().map_or(0, |last| last.at as usize));
        let place = self.place(at);
        let callees = self.infer.types.resolver.macro_call(env.module, env.owner, path, place);
        let input = open + 1..self.body.tokens.after(open) - 1;
        let input = if self.body.tokens.get(input.clone()).is_some() { input } else { 0..0 };
        let call = Call { site: self.body.sites.len(), at, input, def: callees.first().copied() };
        let sought = callees.is_empty().then(|| self.sought(path, path.segments.len()));
        self.ledger.understand(path.segments.first().map_or(at, |first| first.at as usize)..at);
        self.body.sites.push(Site {
            callees,
            sought,
            ..Site::new(at, "macro", path.name().into(), self.spelling(path))
        });
        call
    }

    /// Of a macro's `cfg` twins only one is expanded, and another may use input that this one drops.
    fn has_twins(&self, call: &Call) -> bool {
        let callees = &self.body.sites[call.site].callees;
        callees.len() > 1 && self.place(call.at).expansion == 0 && !self.world.is_std(callees[0])
    }

    fn expand(&mut self, call: &Call) -> Option<Vec<Token>> {
        let def = call.def?;
        let (rules, is_own) = (&self.world.def(def).signature.rules, self.world.is_member(def));
        if self.macro_depth == 0 {
            self.budget = if is_own { macros::BUDGET } else { DEPENDENCY_BUDGET };
        }
        let stamp = self.world.stamp(def, self.place(call.at));
        let outcome = match self.macro_depth < macros::MAX_DEPTH && self.budget > 0 {
            true => macros::expand(rules, &self.body.tokens[call.input.clone()], &stamp, &mut self.budget),
            false => Err(Failure::TooLarge),
        };
        let name = &self.world.def(def).name;
        match outcome {
            Ok((output, rule)) => {
                self.body.used_rules.extend(is_own.then_some((def, rule)));
                return Some(output);
            }
            Err(Failure::TooLarge) if is_own => {
                self.budget = 0;
                self.gap(
                    "limit",
                    format!("`{name}!` is not expanded: it recurses too deeply or grows too large"),
                    call.at,
                );
            }
            Err(_) if is_own && !rules.is_empty() && !self.is_scanning => {
                self.gap(
                    "unexpanded_macro",
                    format!("`{name}!` is not expanded: none of its rules fits"),
                    call.at,
                );
            }
            Err(_) => {}
        }
        None
    }

    /// Walks what a macro has put out; `None` if that does not parse.
    fn output(&mut self, call: &Call, output: Vec<Token>, is_statement: bool, expected: &Ty) -> Option<Ty> {
        let range = self.append(output);
        let statements: Rc<[Stmt]> = match self.parse_statements(range.clone()) {
            Ok(statements) => statements.into(),
            Err(error) => {
                if call.def.is_some_and(|def| self.world.is_member(def)) && !self.is_scanning {
                    let kind = if error.is_limit { "limit" } else { "unexpanded_macro" };
                    self.gap(
                        kind,
                        format!("this macro's output does not parse ({})", error.message),
                        call.at,
                    );
                    self.scan(range);
                }
                return None;
            }
        };
        self.macro_depth += 1;
        let walk =
            |walker: &mut Self| walker.deeper(|walker| walker.statements(&statements, range, expected));
        let ty = if is_statement || matches!(statements.last(), Some(Stmt::Item(_))) {
            walk(self)
        } else {
            self.scoped(walk)
        };
        self.macro_depth -= 1;
        if self.has_twins(call) {
            self.scan(call.input.clone());
        } else {
            self.ledger.consumed.push(call.input.clone());
        }
        self.keep(call, statements, true);
        Some(ty)
    }

    pub(super) fn parse_statements(
        &self,
        range: Range<usize>,
    ) -> Result<Vec<Stmt>, crate::syntax::lexer::SyntaxError> {
        bridge::parse_with(&self.body.tokens, range.clone(), &[], syn::Block::parse_within).or_else(|error| {
            Ok(vec![Stmt::Expr(bridge::parse(&self.body.tokens, range).map_err(|_| error)?, None)])
        })
    }

    /// Every branch of a `cfg_if!` is walked, and what it declares stays in scope.
    fn branches(&mut self, call: &Call, mut branches: Vec<(cfg::Cfg, Range<usize>)>, expected: &Ty) -> Ty {
        branches.sort_by_key(|(cfg, _)| (!cfg.is_unusual, !cfg.is_test));
        let mut ty = Ty::Unknown;
        for (cfg, code) in branches {
            let mut code = self.body.tokens[call.input.clone()][code].to_vec();
            code.iter_mut().for_each(|token| token.place.is_test |= cfg.is_test);
            ty = self.output(call, code, true, expected).unwrap_or_default();
        }
        ty
    }

    fn include(&mut self, call: &Call, expected: &Ty) -> Ty {
        let (files, info) = (&self.world.files, self.world.info(self.infer.env.owner.unit));
        let from = files.sources.root().join(&**files.path(self.place(call.at).file));
        let folder = info.package.map(|package| self.world.packages[package].folder());
        let Some(path) = files::included(&self.body.tokens[call.input.clone()], &from, folder) else {
            self.gap(
                "generated_file",
                "`include!` is not expanded: its file is made by the build".to_owned(),
                call.at,
            );
            return Ty::Unknown;
        };
        let shown = files.sources.relative(&path);
        self.body.inputs.push(shown.clone());
        let (kind, message) = match files.load(&path, info) {
            Err(cause) => ("missing_file", format!("cannot include {shown}: {cause}")),
            Ok(_) if self.macro_depth > 16 => ("limit", format!("{shown} includes itself")),
            Ok(file) => {
                let (text, is_test) = (file.text(), self.world.def(self.infer.env.owner).cfg.is_test);
                self.body.included.push(files.used(&file, &text, is_test));
                let ty =
                    text.fault.is_none().then(|| self.output(call, text.tokens.to_vec(), false, expected));
                match ty.flatten() {
                    Some(ty) => return ty,
                    None => {
                        let message = format!("{shown} does not hold an expression");
                        let gap = Gap::new("parse_error", message, self.place(call.at), is_test);
                        let names = Region::of_file(&files.sources.read(&path).unwrap_or_default()).names;
                        self.body.gaps.push(Gap { region: Region { names, ..Region::default() }, ..gap });
                        return Ty::Unknown;
                    }
                }
            }
        };
        self.gap(kind, message, call.at);
        Ty::Unknown
    }

    pub(super) fn list(&self, input: Range<usize>) -> Option<List> {
        let parse = |stream: ParseStream<'_>| {
            let (mut values, mut ranges, mut start) = (Vec::new(), Vec::new(), input.start);
            while !stream.is_empty() {
                values.push(Stmt::Expr(Expr::parse(stream)?, None));
                let end = match stream.parse::<Option<syn::Token![;]>>()? {
                    Some(semicolon) => position(semicolon.span),
                    None if stream.is_empty() => input.end,
                    None => position(stream.parse::<syn::Token![,]>()?.span),
                };
                ranges.push(std::mem::replace(&mut start, end + 1)..end);
            }
            Ok((values, ranges))
        };
        bridge::parse_with(&self.body.tokens, input.clone(), &[], parse).ok()
    }

    fn describe_arguments(&mut self, call: &Call, list: Option<&List>) {
        let pairs =
            list.into_iter().flat_map(|(values, ranges)| values.iter().filter_map(value_of).zip(ranges));
        self.body.sites[call.site].arguments =
            pairs.map(|(value, range)| self.argument(value, range.clone())).collect();
    }

    fn walk_all(&mut self, values: &[&Expr]) -> Vec<Ty> {
        values.iter().map(|value| self.expr(value, &Ty::Unknown)).collect()
    }

    fn vec_macro(&mut self, values: &[&Expr], call: &Call, expected: &Ty) -> Ty {
        let vec = self.infer.types.resolver.std_item(&["vec", "Vec"]).unwrap_or(builtin::OUTSIDE);
        let input = &self.body.tokens[call.input.clone()];
        let count = if input.trees(0).any(|at| input.word(at) == ";") { 1 } else { values.len() };
        let element = self.expected_inside(expected, &[vec]);
        let element = self.elements(values[..count].iter().copied(), &element);
        self.walk_all(&values[count..]);
        Ty::app(vec, [element, self.infer.types.std_type(&["alloc", "Global"], [])])
    }

    fn std_macro(&mut self, name: &str, types: &[Ty], at: usize) -> Ty {
        if let ("assert_eq" | "assert_ne" | "debug_assert_eq" | "debug_assert_ne", [left, right, ..]) =
            (name, types)
        {
            self.compare("PartialEq", left.clone(), right.clone());
            self.operator(
                at,
                Method::new("cmp", "PartialEq", "eq"),
                Access::Read,
                vec![left.clone(), right.clone()],
            );
            [left, right].into_iter().for_each(|side| self.formatted(at, "Debug", side.clone()));
        }
        self.std_result(name, types)
    }

    fn std_result(&mut self, name: &str, arguments: &[Ty]) -> Ty {
        let (first, text) =
            (arguments.first().cloned().unwrap_or_default(), Ty::plain(builtin::STR).borrowed(false));
        match name {
            "panic" | "todo" | "unimplemented" | "unreachable" => Ty::never(),
            "format" => self.infer.types.std_type(&["string", "String"], []),
            "format_args" => self.infer.types.std_type(&["fmt", "Arguments"], []),
            "concat" | "stringify" | "env" | "file" | "module_path" | "include_str" => text,
            "option_env" => Ty::app(self.infer.types.lang.option, [text]),
            "include_bytes" => Ty::app(builtin::ARRAY, [Ty::plain(builtin::U8)]).borrowed(false),
            "line" | "column" => Ty::plain(builtin::U32),
            "cfg" => Ty::plain(builtin::BOOL),
            "addr_of" => Ty::app(builtin::PTR, [first]),
            "addr_of_mut" => Ty::app(builtin::PTR_MUT, [first]),
            "pin" => self.infer.types.std_type(&["pin", "Pin"], [first.borrowed(true)]),
            "ready" => {
                let poll = self.infer.types.resolver.std_item(&["task", "Poll"]);
                let polled = self.infer.resolve(&first);
                self.expected_inside(&polled, poll.as_slice())
            }
            "write" | "writeln" => {
                // The import of `Write` is used here, though no name in the source leads to it.
                let declared =
                    self.infer.method(&first, "write_fmt").map(|pick| self.infer.types.type_of(pick.defs[0]));
                let result = declared
                    .and_then(|ty| ty.args_of(builtin::FUNCTION)?.last().map(|result| result.subst(&[])));
                result.unwrap_or_else(|| {
                    Ty::app(self.infer.types.lang.result, [Ty::unit(), self.infer.fresh()])
                })
            }
            "quote" | "quote_spanned" => self.quoted(),
            _ if name.contains("print") || name.contains("assert") => Ty::unit(),
            _ => Ty::Unknown,
        }
    }

    fn quoted(&mut self) -> Ty {
        let path = Path::of(crate::syntax::signature::Anchor::Global, &["proc_macro2", "TokenStream"]);
        self.infer.types.lower_path(self.infer.env, &path, 2, false)
    }

    fn keep(&mut self, call: &Call, statements: Rc<[Stmt]>, is_expansion: bool) {
        self.body.syntax.macros.insert(call.at, MacroBody { statements, is_expansion });
    }
}

/// In `name = value`, only the value is code.
fn value_of(statement: &Stmt) -> Option<&Expr> {
    match statement {
        Stmt::Expr(Expr::Assign(named), _) if matches!(*named.left, Expr::Path(_)) => Some(&named.right),
        Stmt::Expr(value, _) => Some(value),
        _ => None,
    }
}
