//! Attributes: the macros that they invoke, and the code in their arguments.
//!
//! An attribute's arguments have no fixed grammar. Most are settings, `key`, `key = value` or `key(…)`, and
//! whatever else stands there is searched as a macro's input is.

use std::ops::Range;

use super::format::place_inside;
use super::{Access, Site, Walker};
use crate::model::DefId;
use crate::resolve::Namespace;
use crate::syntax::signature::Path;
use crate::syntax::{Name, Place, Token, Tokens, attrs, bridge, lexer, split};
use crate::types::Ty;

const MAX_NESTING: usize = 32;
const SERDE_FUNCTIONS: [&str; 5] =
    ["default", "serialize_with", "deserialize_with", "skip_serializing_if", "getter"];
/// Settings whose strings are text, whatever they look like.
const TEXTS: [&str; 12] = [
    "name",
    "rename",
    "alias",
    "long",
    "id",
    "tag",
    "content",
    "about",
    "help",
    "description",
    "target",
    "example",
];

/// What an attribute stands on.
#[derive(Clone, Copy)]
struct Subject<'a> {
    is_serde: bool,
    is_utoipa: bool,
    /// Those of its struct or variant, which a format string in it can name.
    fields: &'a [(Name, Ty)],
}

impl Walker<'_, '_> {
    /// Walks the attributes in `range`, which stand on `holder` if that has fields.
    pub(super) fn attributes(&mut self, range: Range<usize>, holder: Option<DefId>) {
        let tokens = self.body.tokens[range.clone()].to_vec();
        let shifted = |inner: Range<usize>| range.start + inner.start..range.start + inner.end;
        let metas = attrs::flattened(&tokens, 0..tokens.len());
        self.ledger.attributes.push(range.clone());
        // What is left when the attributes proper are taken out is `cfg_attr` and its conditions.
        let mut next = 0;
        for meta in &metas {
            self.ledger.understand(shifted(next..meta.at + meta.path_len()));
            next = meta.at + meta.tokens.len();
        }
        self.ledger.understand(shifted(next..tokens.len()));

        let was_in_attribute = std::mem::replace(&mut self.is_in_attribute, true);
        for meta in metas {
            let rest = shifted(meta.at + meta.path_len()..meta.at + meta.tokens.len());
            if meta.name() == "derive" {
                for path in split::commas(&tokens, meta.arguments_range()) {
                    self.attribute_macro(shifted(path), true);
                }
            } else if self.body.tokens.word(rest.start) == "=" && meta.tokens.len() > meta.path_len() + 2 {
                self.scan(rest.start + 1..rest.end);
            } else if meta.is_inert() {
                self.ledger.understand(rest);
            } else {
                self.attribute_macro(shifted(meta.at..meta.at + meta.path_len()), false);
                let fields = holder.map(|holder| self.named_fields(holder)).unwrap_or_default();
                let externs = &self.world.info(self.world.info(self.infer.env.owner.unit).host).externs;
                let is_utoipa = matches!(meta.name(), "path" | "schema" | "param" | "response" | "openapi")
                    && externs.iter().any(|it| it.name == "utoipa");
                let subject = Subject { is_serde: meta.name() == "serde", is_utoipa, fields: &fields };
                self.settings(shifted(meta.arguments_range()), subject, 0);
            }
        }
        self.is_in_attribute = was_in_attribute;
    }

    /// Walks the attributes that no declaration has: those of statements and arms, and those in macros' input.
    pub(super) fn other_attributes(&mut self) {
        let tokens = &self.body.tokens;
        let starts = (0..tokens.len()).filter(|&at| tokens[at].is("#"));
        let found = starts.filter_map(|at| {
            let open = at + 1 + usize::from(tokens.word(at + 1) == "!");
            (tokens.word(open) == "[").then(|| at..tokens.after(open).min(tokens.len()))
        });
        for range in Vec::from_iter(found) {
            if self.first_own(range.clone()).is_some() && !self.ledger.is_dealt_with(range.start) {
                // No `Attribute` stands here, so its name is among the words that only a macro gives meaning.
                let metas = attrs::flattened(&self.body.tokens, range.clone());
                let names = metas
                    .iter()
                    .filter(|meta| !meta.is_inert())
                    .flat_map(|meta| &meta.tokens[..meta.path_len()]);
                let names = names.filter(|it| it.is_ident() && !it.place.is_foreign);
                self.body.own_names.extend(names.map(|name| name.text.clone()));
                self.attributes(range, None);
            }
        }
    }

    /// The site of a derive, or of an attribute that is a macro. Most of those with one name are not.
    fn attribute_macro(&mut self, range: Range<usize>, is_derive: bool) {
        let (env, path) = (self.infer.env, Path::simple(&self.body.tokens, range.clone()));
        let Some(last) = path.segments.last() else { return };
        self.ledger.understand(range);
        let found = self.infer.types.resolver.path(env.module, &path, Namespace::Macro);
        let mut callees = found.hits.under(&self.world.def(env.owner).cfg);
        callees.retain(|_| found.consumed == path.segments.len());
        let sought = callees.is_empty().then(|| self.sought(&path, path.segments.len()));
        // `#[error]` is not the `error!` that happens to be in scope, and `#[test]` is part of the language.
        let is_attribute =
            |&def: &DefId| self.world.def(def).signature.rules.is_empty() && !self.world.is_std(def);
        // `#[case::empty]` only looks like a path.
        let starts_at_module = found.consumed > 0
            || self.infer.types.resolver.is_missing_crate(env.module, &path.segments[0].name);
        let is_macro = is_derive
            || callees.iter().any(is_attribute)
            || sought.as_ref().is_some_and(|sought| sought.is_imported)
            || (sought.is_some() && path.segments.len() > 1 && starts_at_module);
        if is_macro {
            let site = Site::new(last.at as usize, "macro", last.name.clone(), self.spelling(&path));
            self.body.sites.push(Site { callees, sought, ..site });
        }
    }

    fn settings(&mut self, range: Range<usize>, subject: Subject<'_>, depth: usize) {
        // What follows a format string is code.
        let is_format =
            self.body.tokens.get(range.start).and_then(Token::string).is_some_and(|it| it.contains('{'));
        for setting in split::commas(&self.body.tokens, range).into_iter().filter(|it| !it.is_empty()) {
            let tokens = &self.body.tokens[..setting.end];
            let (start, key_end) = (setting.start, key_end(tokens, setting.start));
            let is_single = key_end == start + 1;
            let is_list = tokens.word(key_end) == "(" && tokens.after(key_end) == setting.end;
            if key_end > start && tokens.word(key_end) == "=" && !is_operator(tokens, key_end) {
                self.ledger.understand(start..key_end);
                self.setting_value(key_end - 1, key_end + 1..setting.end, subject);
            } else if subject.is_utoipa && tokens[start].string().is_some() && tokens.word(start + 1) == "=" {
                self.setting_value(start, start + 2..setting.end, subject);
            } else if is_single && is_list && !is_format && depth < MAX_NESTING && !self.is_call(start) {
                self.ledger.understand(start..key_end);
                self.settings(key_end + 1..setting.end - 1, subject, depth + 1);
            } else if is_list && key_end == start && depth < MAX_NESTING && self.has_keys(start) {
                self.settings(start + 1..setting.end - 1, subject, depth + 1);
            } else if is_single && key_end == setting.end && !self.is_in_scope(start) {
                self.ledger.understand(setting);
            } else if setting.len() == 1 && !is_single {
                self.loose_captures(setting, subject.fields);
            } else {
                if is_format {
                    self.named_in_format(setting.clone(), subject.fields);
                }
                self.scan(setting);
            }
        }
    }

    /// The arguments of a format string, as in `#[error("{}", show(status))]`, see the fields as variables.
    fn named_in_format(&mut self, argument: Range<usize>, fields: &[(Name, Ty)]) {
        for at in argument {
            let tokens = &self.body.tokens;
            let is_variable =
                !matches!(tokens.word(at - 1), "." | ":") && !matches!(tokens.word(at + 1), "(" | ":" | "!");
            if is_variable && tokens[at].is_ident() && fields.iter().any(|(name, _)| *name == tokens[at].text)
            {
                self.body.own_names.insert(tokens[at].text.clone());
                self.ledger.understand(at..at + 1);
            }
        }
    }

    fn setting_value(&mut self, key: usize, value: Range<usize>, subject: Subject<'_>) {
        // utoipa's `inline(Type)` and `json!(…)` only look like calls.
        let (tokens, start) = (&self.body.tokens, value.start);
        let open = start + 1 + usize::from(tokens.word(start + 1) == "!");
        let is_marker = matches!((tokens.word(start), open - start), ("inline", 1) | ("json", 2));
        if is_marker
            && subject.is_utoipa
            && tokens.get(open).is_some_and(Token::is_open)
            && tokens.after(open) == value.end
        {
            self.body.own_names.insert(tokens[start].text.clone());
            self.ledger.understand(start..open + if tokens.word(open + 1) == "null" { 2 } else { 0 });
            return self.scan(open + 1..value.end - 1);
        }
        let literal = self.body.tokens.get(value.start).filter(|_| value.len() == 1).cloned();
        let Some((text, literal)) = literal.and_then(|literal| Some((literal.string()?, literal))) else {
            return self.scan(value);
        };
        match self.body.tokens[key].text.clone().as_str() {
            "with" if subject.is_serde => {
                self.serde_path(&text, "::serialize", "fn_ptr", literal.place);
                self.serde_path(&text, "::deserialize", "fn_ptr", literal.place);
            }
            "default" if subject.is_serde => self.serde_path(&text, "", "serde_default", literal.place),
            key if subject.is_serde && SERDE_FUNCTIONS.contains(&key) => {
                self.serde_path(&text, "", "fn_ptr", literal.place)
            }
            key if TEXTS.contains(&key) => {}
            _ => self.code_in_string(&text, &literal),
        }
    }

    /// serde calls the function that a string such as `default = "path"` names.
    fn serde_path(&mut self, path: &str, suffix: &str, kind: &'static str, quote: Place) {
        let lexed = lexer::lex(&format!("{path}{suffix}"), quote.file, 2021);
        let mut tokens = if lexed.error.is_none() { lexed.tokens } else { Vec::new() };
        let length = path.chars().count() as u32;
        for token in &mut tokens {
            token.place = Place { col: quote.col + token.place.col.min(length), ..quote };
        }
        let range = self.append(tokens);
        let Ok(parsed) = bridge::parse::<syn::ExprPath>(&self.body.tokens, range.clone()) else { return };
        let (path, sites) =
            (self.lower().qualified(parsed.qself.as_ref(), &parsed.path), self.body.sites.len());
        self.ledger.understand(range);
        self.path_expression(&path, Some(kind), Access::Read);
        // A module given to `with` needs only the half that is derived.
        let is_known =
            |site: &Site| site.sought.as_ref().is_some_and(|it| it.start.is_some() && it.names.len() == 1);
        if !suffix.is_empty() && self.body.sites.last().is_some_and(is_known) {
            self.body.sites.truncate(sites);
        }
    }

    /// Searches a string such as `"Utc::now()"`, if it is an expression or a type that starts with a name in scope.
    fn code_in_string(&mut self, text: &str, literal: &Token) {
        let lexed = lexer::lex(text, literal.place.file, 2021);
        let start = place_inside(literal, literal.text.find('"').unwrap_or(0));
        let mut tokens = lexed.tokens;
        let is_code = || {
            bridge::parse::<syn::Expr>(&tokens, 0..tokens.len()).is_ok()
                || bridge::parse::<syn::Type>(&tokens, 0..tokens.len()).is_ok()
        };
        if lexed.error.is_some() || !tokens.iter().any(Token::is_ident) || !is_code() {
            return;
        }
        for token in &mut tokens {
            let col = token.place.col + if token.place.line == 1 { start.col } else { 0 };
            token.place = Place { line: start.line + token.place.line - 1, col, ..start };
        }
        let range = self.append(tokens);
        let tokens = &self.body.tokens;
        let has_path = range.clone().any(|at| tokens.is_path_separator(at));
        let has_call = range.clone().any(|at| tokens[at].is("("));
        if has_path || ((has_call || range.len() == 1) && self.is_in_scope(range.start)) {
            self.scan(range);
        } else {
            self.ledger.understand(range);
        }
    }

    /// Whether the `name(…)` at `at` calls something in scope, and is not a list of settings.
    fn is_call(&mut self, at: usize) -> bool {
        !self.has_keys(at + 1) && self.is_in_scope(at)
    }

    /// Whether the group at `open` has a `key = value`.
    fn has_keys(&self, open: usize) -> bool {
        let inside = self.body.tokens.inside(open);
        inside.trees(0).any(|at| inside.word(at) == "=" && !is_operator(inside, at))
    }

    /// Whether the word at `at` names a value or a type other than a module.
    fn is_in_scope(&mut self, at: usize) -> bool {
        let (module, path) = (self.infer.env.module, Path::simple(&self.body.tokens, at..at + 1));
        if path.segments.is_empty() || super::ledger::is_keyword(&self.body.tokens[at]) {
            return false;
        }
        let is_type_name = path.name().starts_with(char::is_uppercase);
        let resolver = &mut self.infer.types.resolver;
        resolver.path(module, &path, Namespace::Value).consumed == 1
            || (is_type_name && resolver.path(module, &path, Namespace::Type).consumed == 1)
            || (resolver.path(module, &path, Namespace::Type).consumed == 0
                && resolver.path(module, &path, Namespace::Macro).consumed == 0
                && resolver.sought(module, &path).is_imported)
    }

    fn named_fields(&mut self, holder: DefId) -> Vec<(Name, Ty)> {
        let names = self.world.def(holder).signature.inputs.iter().map(|field| field.name.clone());
        names.zip(self.infer.types.inputs(holder).iter().cloned()).collect()
    }
}

/// The end of the word, or words between dots, at `start`.
fn key_end(tokens: &[Token], start: usize) -> usize {
    let is_word = |at: usize| tokens.get(at).is_some_and(Token::is_ident);
    let mut end = start + usize::from(is_word(start));
    while end > start && tokens.word(end) == "." && is_word(end + 1) {
        end += 2;
    }
    end
}

/// Whether the `=` at `at` is part of a longer operator.
fn is_operator(tokens: &[Token], at: usize) -> bool {
    (tokens[at].is_joint() && matches!(tokens.word(at + 1), "=" | ">"))
        || (at > 0 && tokens[at - 1].is_joint())
}
