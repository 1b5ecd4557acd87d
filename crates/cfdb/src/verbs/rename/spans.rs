//! The spans of a rename in one file, as its text has them.

use std::collections::BTreeSet;
use std::ops::Range;

use cfdb_core::language::{NameSite, Rewrite};
use cfdb_core::schema::ItemKind;
use cfdb_core::{Label as L, Place, Result, key};
use cfdb_extract::accounting::{Syntax, Token, TokenKind, Tokens};
use serde_json::Value;

use super::Rename;
use super::names::{Fact, Names};
use crate::report::{Row, Table};
use crate::workspace::languages::qualifier;

#[derive(Clone)]
pub(super) struct Span {
    pub place: Place,
    pub text: String,
    pub kind: String,
    pub is_doubtful: bool,
    pub replacement: String,
}

pub(super) struct Page<'a> {
    rename: &'a Rename<'a>,
    names: &'a Names,
    file: &'a str,
    lines: Vec<&'a str>,
    tokens: Tokens<'a>,
    /// The tokens among which the old name stands for a local.
    locals: Vec<Range<usize>>,
}

impl Span {
    pub fn of(row: &Row, new: &str) -> Self {
        let text = |name: &str| row.get(name).map(Table::text).unwrap_or_default();
        let number = |name: &str| text(name).parse().unwrap_or(0);
        Self {
            place: Place::new(text("file"), number("line"), number("col")),
            text: text("text"),
            kind: text("kind"),
            is_doubtful: row.get("is_doubtful") == Some(&Value::Bool(true)),
            replacement: new.to_owned(),
        }
    }

    pub fn end_col(&self) -> usize {
        self.place.col + self.text.chars().count()
    }
}

impl<'a> Page<'a> {
    pub fn new(rename: &'a Rename<'a>, names: &'a Names, file: &'a str, text: &'a str) -> Self {
        let tokens =
            Syntax::of(file).map_or(Tokens { all: Vec::new() }, |syntax| syntax.tokens_of_file(file, text));
        let lines = text.trim_start_matches('\u{feff}').lines().collect();
        Self { rename, names, file, lines, tokens, locals: Vec::new() }
    }

    /// Takes the spans that facts give, in their order.
    pub fn complete(mut self, listed: Vec<Span>) -> Result<Vec<Span>> {
        let mut spans = Vec::new();
        for span in listed {
            match (span.is_doubtful, self.token_at(&span.place)) {
                (true, _) => spans.push(self.string_in_type(span)),
                (false, Some(at)) => spans.extend(self.rewritten(span, at)),
                (false, None) => spans.push(self.in_text(span)?),
            }
        }
        spans.extend(self.aliases());
        let (taken, has_edits) =
            (BTreeSet::from_iter(spans.iter().map(|it| it.place.clone())), !spans.is_empty());
        let words =
            (0..self.tokens.all.len()).filter(|&at| self.spells(at) && !taken.contains(&self.place(at)));
        let mut more = Vec::from_iter(words.filter_map(|at| self.without_fact(at)));
        more.extend(self.mentions().into_iter().filter(|it| has_edits && !taken.contains(&it.place)));
        more.retain(|span| !span.is_doubtful || !self.rename.new.is_empty());
        if let Some(key) = more.iter().find(|span| span.is_doubtful && self.is_key_of_lookalike(span)) {
            let cause = format!(
                "the key at {} would keep its name, and its object or type may have to match",
                key.place
            );
            return Err(self
                .rename
                .refuse(&cause)
                .with_hint("annotate that object with its type, and its key is renamed too"));
        }
        Ok([spans, more].concat())
    }

    /// Whether it is a key of an object that has all the members of an owner, or of a type that is written beside one.
    fn is_key_of_lookalike(&self, span: &Span) -> bool {
        let at =
            self.token_at(&span.place).filter(|&at| !self.is_qualified(at) && !self.rename.shapes.is_empty());
        let Some((at, open)) = at.and_then(|at| Some((at, self.tokens.all[at].parent?))) else {
            return false;
        };
        let inside = (open..self.tokens.partner(open).unwrap_or(at))
            .filter(|&it| self.tokens.all[it].parent == Some(open));
        let keys = inside.filter(|&it| matches!(self.tokens.before(it, 1), "{" | "," | ";"));
        let keys: BTreeSet<String> = keys.map(|it| self.tokens.text(it).to_owned()).collect();
        let is_in_intersection = self.tokens.before(open, 1) == "&"
            && self
                .names
                .owner_mentions
                .iter()
                .any(|it| it.file == self.file && it.line == self.tokens.all[open].line);
        let is_shaped = self.rename.shapes.iter().any(|shape| shape.is_met_by(&keys, &self.rename.old));
        self.tokens.text(open) == "{" && (is_in_intersection || is_shaped)
    }

    fn rewritten(&mut self, mut span: Span, at: usize) -> Option<Span> {
        let (rename, facts) = (self.rename, self.names.at(&span.place));
        let target_of = |fact: &'a Fact| fact.targets.iter().find(|it| rename.has(it)).map(|it| (fact, it));
        let own = Vec::from_iter(facts.iter().filter_map(target_of));
        let other = |fact: &&Fact| is_foreign(fact, rename) && fact.node.label == L::REFERENCE;
        let is_also_key =
            facts.iter().filter(other).any(|it| it.targets.iter().any(|target| target.label == L::FIELD));
        let is_qualified = self.is_qualified(at);
        // A call of a property is bound to the function that it holds, too.
        let is_property =
            is_qualified && is_also_key && own.iter().all(|(fact, _)| fact.node.label == L::CALL_SITE);
        let is_local =
            !is_qualified && !rename.is_member() && self.locals.iter().any(|scope| scope.contains(&at));
        let Some(&(fact, target)) = own.iter().min_by_key(|(fact, _)| fact.node.label == L::CALL_SITE) else {
            return Some(span);
        };
        // In a script, a method is called by its bare name only through a local that was taken from its object.
        let is_local = is_local
            || !is_qualified
                && !rename.language.spec().has_paths
                && fact.node.label == L::CALL_SITE
                && target.get(key::KIND) == ItemKind::Method;
        span.text = self.tokens.text(at).to_owned();
        let site = NameSite {
            fact: &fact.node,
            target,
            text: self.tokens.text(at),
            before: [1, 2].map(|by| self.tokens.before(at, by)),
            after: self.tokens.text(at + 1),
            is_also_key,
            is_object_key: facts.iter().any(|fact| fact.node.label == L::OBJECT_KEY),
        };
        let (text, tokens_before) = match rename.language.rewrite(&site, rename.new) {
            Rewrite::Binding { text, tokens_before } => {
                self.locals.push(self.scope_of(self.tokens.all[at].parent.unwrap_or(at)));
                (text, tokens_before)
            }
            _ if is_local || is_property => return None,
            Rewrite::Keep => return None,
            Rewrite::Name => return Some(span),
            Rewrite::Shorthand { text, tokens_before } => (text, tokens_before),
        };
        let first = &self.tokens.all[at - tokens_before];
        if first.line == span.place.line {
            let length = span.end_col() - first.col;
            span.text = self.lines[first.line - 1].chars().skip(first.col - 1).take(length).collect();
            span.place.col = first.col;
        }
        Some(Span { kind: "shorthand".to_owned(), replacement: text, ..span })
    }

    /// A span that is no token of its own: a name in a string, or in markup.
    fn in_text(&self, span: Span) -> Result<Span> {
        let words = self.words_in_line(span.place.line);
        let reach =
            self.token_around(span.place.line, span.place.col).filter(|it| it.kind == TokenKind::Literal);
        let end = reach.map_or(span.place.col + 1, |it| it.col + it.text.chars().count());
        match words.into_iter().find(|col| (span.place.col..=end).contains(col)) {
            Some(col) => Ok(Span { place: Place { col, ..span.place }, ..span }),
            None if span.kind == "definition" && !self.rename.new.is_empty() => Err(self.rename.refuse(
                &format!("its name is not written at {}, but comes from a macro or a file", span.place),
            )),
            None => Ok(Span { is_doubtful: true, ..span }),
        }
    }

    /// A string is sure where it picks a member of the type before it, as in `Order['id']` and `Pick<Order, 'id'>`.
    fn string_in_type(&self, mut span: Span) -> Span {
        let at = self.tokens.all.partition_point(|it| (it.line, it.col) < (span.place.line, span.place.col));
        let is_between = |&at: &usize| {
            self.tokens.is(at, TokenKind::Literal) || matches!(self.tokens.text(at), "|" | "," | "[")
        };
        let subject = (0..at).rev().find(|at| !is_between(at)).filter(|&at| {
            (self.tokens.text(at + 1) == "[" || self.tokens.before(at, 1) == "<")
                && self.names.owner_mentions.contains(&self.place(at))
        });
        if span.kind == "string"
            && subject.is_some()
            && self.rename.owners.iter().all(|it| it.get(key::IS_STRUCTURAL))
        {
            (span.kind, span.is_doubtful) = ("reference".to_owned(), false);
        }
        span
    }

    /// An import that takes the target under its own name, as a default import does, is renamed with it.
    fn aliases(&self) -> Vec<Span> {
        let is_alias = |fact: &Fact| {
            fact.node.get(key::ALIAS) == self.rename.old
                && !self.rename.is_member()
                && !is_foreign(fact, self.rename)
        };
        let imports =
            self.names.in_file(self.file).filter(|(_, fact)| fact.node.label == L::IMPORT && is_alias(fact));
        let spans = imports.filter_map(|(place, _)| {
            let start = self.tokens.all.partition_point(|it| (it.line, it.col) < (place.line, place.col));
            (start..start + 3).rfind(|&at| self.spells(at)).map(|at| self.span(at, "import", false))
        });
        spans.collect()
    }

    /// A word that spells the old name, and for which the query gave no row.
    fn without_fact(&self, at: usize) -> Option<Span> {
        let (rename, facts) = (self.rename, self.names.at(&self.place(at)));
        let is_structural = rename.is_member() && rename.is_structural();
        let next = self.tokens.text(at + 1);
        if facts.iter().any(|fact| !fact.targets.is_empty()) {
            return None;
        }
        if self.is_use_of_parameter(at) {
            return Some(self.span(at, "reference", false));
        }
        if !facts.is_empty() {
            // A member of a value whose type has no facts, or a key of an object that nothing is known to expect.
            let is_key = facts.iter().any(|fact| fact.node.label == L::OBJECT_KEY);
            let is_member =
                self.is_qualified(at) && facts.iter().any(|fact| !fact.node.get(key::UNBOUND).is_empty());
            let is_name =
                !rename.is_member() && facts.iter().any(|fact| fact.node.get(key::UNBOUND) == "name");
            let kind = if is_key { "key" } else { "unresolved_name" };
            return (is_key && is_structural || is_member && rename.is_member() || is_name)
                .then(|| self.span(at, kind, true));
        }
        if self.is_overload(at) {
            return Some(self.span(at, "definition", false));
        }
        if self.leads_to_member(at) {
            return Some(self.span(at, "import", false));
        }
        let line = i64::try_from(self.tokens.all[at].line).unwrap_or(0);
        let is_in_gap = self.names.gaps.iter().any(|gap| {
            gap.get(key::FILE) == self.file
                && (gap.get(key::LINE)..=gap.get(key::END_LINE).max(gap.get(key::LINE))).contains(&line)
        });
        use ItemKind::{Const, Fn, Method, Static};
        let is_type = rename
            .family
            .iter()
            .filter_map(ItemKind::of)
            .any(|it| !matches!(it, Const | Fn | Method | Static));
        let is_end_of_path = self.is_qualified(at) && next != "::";
        let is_key = is_structural
            && matches!(next, ":" | "?" | "(")
            && matches!(self.tokens.before(at, 1), "{" | ";");
        let kind = if is_key { "lookalike" } else { "unresolved_name" };
        (is_in_gap || is_type || is_end_of_path || is_key).then(|| self.span(at, kind, true))
    }

    /// Overloads, accessors and merged declarations are one item, which stands at the first of them.
    fn is_overload(&self, at: usize) -> bool {
        let token = &self.tokens.all[at];
        let declared = self.names.in_file(self.file).filter(|(_, fact)| fact.node.label == L::ITEM);
        let declared = declared.filter_map(|(place, fact)| Some((self.token_at(place)?, &fact.node)));
        let beside =
            declared.filter(|(other, _)| *other < at && self.tokens.all[*other].parent == token.parent);
        beside.last().is_some_and(|(first, item)| {
            let is_function = matches!(ItemKind::of(item), Some(ItemKind::Fn | ItemKind::Method));
            let is_alike = self.tokens.before(first, 1) == self.tokens.before(at, 1)
                && self.tokens.is(at - 1, TokenKind::Word);
            let has_parameters =
                matches!(self.tokens.text(at + 1), "(" | "<" | "?") && !self.is_qualified(at);
            self.rename.has(item) && if is_function { has_parameters } else { is_alike }
        })
    }

    /// In `use Color::{Red, Green}` and `use Color::*`, facts stand only at the ends of the path.
    fn leads_to_member(&self, at: usize) -> bool {
        let end = at + 2 + usize::from(self.tokens.text(at + 2) == "{");
        if self.tokens.text(at + 1) != self.rename.language.spec().notation.separator()
            || end >= self.tokens.all.len()
        {
            return false;
        }
        let targets = self
            .names
            .at(&self.place(end))
            .iter()
            .filter(|it| it.node.label == L::IMPORT)
            .flat_map(|it| &it.targets);
        let is_own = |qname: &str| self.rename.family.iter().any(|it| it.get(key::QNAME) == qname);
        targets
            .map(|it| it.get(key::QNAME))
            .any(|qname| is_own(qname) && !self.spells(end) || is_own(qualifier(qname)))
    }

    /// A field that a constructor declares is also its parameter, whose uses have no facts.
    fn is_use_of_parameter(&self, at: usize) -> bool {
        let mut fields =
            self.rename.family.iter().filter(|it| it.label == L::FIELD && it.get(key::FILE) == self.file);
        !self.is_qualified(at)
            && self.tokens.text(at + 1) != ":"
            && fields.any(|field| {
                let place = crate::report::place(field);
                let is_parameter = self.names.at(&place).iter().any(|fact| fact.node.label == L::PARAM);
                is_parameter && self.token_at(&place).is_some_and(|first| self.scope_of(first).contains(&at))
            })
    }

    /// The words of comments and longer strings that look like code, such as links and examples in documentation.
    fn mentions(&self) -> Vec<Span> {
        let mut spans = Vec::new();
        for (line, text) in (1..).zip(&self.lines).filter(|(_, text)| text.contains(&self.rename.old)) {
            let chars = Vec::from_iter(text.chars());
            for col in self.words_in_line(line) {
                let before = String::from_iter(&chars[..col - 1]);
                let after = String::from_iter(&chars[col - 1 + self.rename.old.chars().count()..]);
                let is_code = before.ends_with(['`', '{', '#'])
                    || before.ends_with("@link ")
                    || after.starts_with(['`', '('])
                    || after.starts_with("::");
                let kind = match self.token_around(line, col).map(|token| token.kind) {
                    None if is_code => "comment",
                    Some(TokenKind::Literal) if before.ends_with('{') && self.is_in_attribute(line, col) => {
                        "string"
                    }
                    _ => continue,
                };
                let (place, text) = (Place::new(self.file, line, col), self.rename.old.clone());
                spans.push(Span {
                    place,
                    text,
                    kind: kind.to_owned(),
                    is_doubtful: true,
                    replacement: self.rename.new.to_owned(),
                });
            }
        }
        spans
    }

    fn is_in_attribute(&self, line: usize, col: usize) -> bool {
        let parent = self.token_around(line, col).and_then(|token| token.parent);
        std::iter::successors(parent, |&open| self.tokens.all[open].parent)
            .any(|open| self.tokens.before(open, 1) == "#")
    }

    /// The tokens that can use a name which is declared at one: up to the end of its block, or of its function's body.
    fn scope_of(&self, at: usize) -> Range<usize> {
        let close = |open: usize| self.tokens.partner(open).unwrap_or(self.tokens.all.len());
        let end = match self.tokens.all[at].parent {
            Some(open) if self.tokens.text(open) == "(" => {
                let body = (close(open)..self.tokens.all.len())
                    .find(|&at| matches!(self.tokens.text(at), "{" | ";"));
                body.map_or(self.tokens.all.len(), |body| self.tokens.partner(body).unwrap_or(body))
            }
            Some(open) => close(open),
            None => self.tokens.all.len(),
        };
        at + 1..end
    }

    /// The columns at which a line has the old name as a whole word.
    fn words_in_line(&self, line: usize) -> Vec<usize> {
        let text = line.checked_sub(1).and_then(|before| self.lines.get(before)).copied().unwrap_or_default();
        let is_name = |c: char| c.is_alphanumeric() || c == '_';
        let found = text.match_indices(&self.rename.old);
        let whole = found.filter(|(at, old)| {
            !text[..*at].ends_with(is_name) && !text[at + old.len()..].starts_with(is_name)
        });
        whole.map(|(at, _)| text[..at].chars().count() + 1).collect()
    }

    /// The token at a place, if it is the old name.
    fn token_at(&self, place: &Place) -> Option<usize> {
        let at = self.tokens.all.binary_search_by_key(&(place.line, place.col), |it| (it.line, it.col));
        at.ok().filter(|&at| self.spells(at))
    }

    fn token_around(&self, line: usize, col: usize) -> Option<&Token<'a>> {
        let token = self
            .tokens
            .all
            .get(self.tokens.all.partition_point(|it| (it.line, it.col) <= (line, col)).checked_sub(1)?)?;
        let last_line = token.line + token.text.matches('\n').count();
        let last = token.text.rsplit('\n').next().unwrap_or_default().chars().count();
        ((line, col) < (last_line, last + if last_line == token.line { token.col } else { 1 }))
            .then_some(token)
    }

    fn spells(&self, at: usize) -> bool {
        let is_old = |token: &Token<'_>| {
            token.text == self.rename.old || token.name() == self.rename.old && !token.text.starts_with('#')
        };
        self.tokens.all.get(at).is_some_and(|token| token.kind != TokenKind::Literal && is_old(token))
    }

    fn is_qualified(&self, at: usize) -> bool {
        matches!(self.tokens.before(at, 1), "." | "?." | "::")
    }

    fn place(&self, at: usize) -> Place {
        Place::new(self.file, self.tokens.all[at].line, self.tokens.all[at].col)
    }

    fn span(&self, at: usize, kind: &str, is_doubtful: bool) -> Span {
        let (text, replacement) = (self.tokens.text(at).to_owned(), self.rename.new.to_owned());
        Span { place: self.place(at), text, kind: kind.to_owned(), is_doubtful, replacement }
    }
}

/// Whether a fact is about something other than what is renamed.
fn is_foreign(fact: &Fact, rename: &Rename<'_>) -> bool {
    !fact.targets.iter().any(|it| rename.has(it))
}
