//! Reads a file's [`Directives`].

use cfdb_core::Id;
use rustc_hash::FxHashMap;
use smol_str::{SmolStr, format_smolstr};

use super::conditions::Test;
use super::directives::{Branch, Directive, Directives, Group, Inclusion, Kind, ROOT};
use super::lexer::{Lexeme, Lexer, TokenKind};
use super::macros::{Macro, Word, spelt};
use super::words::{is_keyword, is_type, is_upper_case};
use crate::project::Dialect;

#[derive(Default)]
struct Scanner<'t> {
    text: &'t str,
    all: Vec<Directive>,
    branches: Vec<Branch>,
    groups: Vec<Group>,
    current: u32,
    /// How many brackets are open, without those of `extern "C"`.
    depth: u32,
    /// For each open group, the depth at its start, and whether it has had a branch that is always taken.
    open: Vec<(u32, bool)>,
    /// The last tokens of code, the nearest first.
    previous: [(Option<TokenKind>, &'t str); 3],
    /// The branches with code that only C++ has.
    cpp_branches: Vec<u32>,
    functions: Vec<SmolStr>,
    spelling: String,
    is_once: bool,
}

impl Directives {
    pub fn of(text: &str) -> Self {
        let mut scanner = Scanner { text, branches: vec![Branch::default()], ..Scanner::default() };
        let mut lexer = Lexer::new(text, 0..text.len());
        while let Some(lexeme) = lexer.next() {
            let written = &text[lexeme.start as usize..lexeme.end as usize];
            if lexeme.starts_line && written == "#" {
                scanner.directive(lexeme, &mut lexer);
            } else if !scanner.branch().is_dead {
                scanner.code(lexeme.kind, written);
            }
        }
        scanner.finish()
    }
}

impl<'t> Scanner<'t> {
    fn branch(&mut self) -> &mut Branch {
        &mut self.branches[self.current as usize]
    }

    fn code(&mut self, kind: TokenKind, written: &'t str) {
        let [(last_kind, last), (earlier_kind, earlier), _] = self.previous;
        let follows_name = last_kind == Some(TokenKind::Name);
        let is_cpp = match written {
            "::" => follows_name && !is_keyword(last, Dialect::C),
            "<" => last == "template",
            "{" | ":" => follows_name && matches!(earlier, "class" | "namespace") || last == "public",
            _ => false,
        };
        if is_cpp && self.cpp_branches.last() != Some(&self.current) {
            self.cpp_branches.push(self.current);
        }
        let ends_declarator = || matches!(written, ";" | "=" | "[") && self.depth <= 1 && is_upper_case(last);
        if follows_name && (written == "(" || ends_declarator()) && self.is_declaring() {
            self.functions.push(last.into());
        }
        match written {
            "{" if earlier == "extern" && last_kind == Some(TokenKind::Text) => {}
            "{" | "(" | "[" => self.depth += 1,
            "}" | ")" | "]" => self.depth = self.depth.saturating_sub(1),
            _ if self.branch().has_code => {}
            _ => {
                self.branch().has_code = kind == TokenKind::Name && !is_keyword(written, Dialect::C)
                    || kind == TokenKind::Text && last != "extern";
            }
        }
        self.previous = [(Some(kind), written), (last_kind, last), (earlier_kind, earlier)];
    }

    /// Whether the last name comes after a type.
    fn is_declaring(&self) -> bool {
        let is_name = |(kind, word)| kind == Some(TokenKind::Name) && !is_keyword(word, Dialect::Cpp);
        let ends_type =
            |token: (_, &str)| is_type(token.1) || self.depth <= 1 && matches!(token.1, "*" | "&" | ">");
        let [(_, name), before, first] = self.previous;
        // As in `int count GUARDED_BY(lock)`, and in `LIST_START ENTRY(a)`.
        let is_macro = || {
            let follows_variable = is_type(first.1)
                || matches!(first.1, "*" | "&" | ">" | "const")
                || is_name(first) && !is_upper_case(first.1);
            is_upper_case(name) && (follows_variable || is_upper_case(before.1) && before.1.contains('_'))
        };
        ends_type(before) || is_name(before) && !is_macro()
    }

    fn directive(&mut self, hash: Lexeme, lexer: &mut Lexer<'t>) {
        let first = lexer.next_in_line();
        let name = first.map(|name| name.spelling(self.text)).unwrap_or_default();
        let is_include = matches!(&*name, "include" | "include_next" | "import");
        let header = if is_include { lexer.header_name() } else { None };
        let lexemes = Vec::from_iter(header.into_iter().chain(std::iter::from_fn(|| lexer.next_in_line())));
        let span = hash.start..lexemes.last().or(first.as_ref()).unwrap_or(&hash).end;
        let mut words = Vec::from_iter(lexemes.iter().map(|it| Word {
            text: it.spelling(self.text).into(),
            kind: it.kind,
            offset: it.start,
            is_spaced: it.is_spaced,
            param: None,
        }));
        let rest = spelt(&words);
        self.spelling.extend([&name, " ", &rest, "\n"]);
        let subject = words.first().map(|word| word.text.clone()).unwrap_or_default();
        let quoted = || words.get(2).map(|word| word.text.trim_matches('"').into()).unwrap_or_default();
        let (is_open, mut branch) = (!self.open.is_empty(), self.current);
        let kind = match &*name {
            "define" => Macro::parse(words).map_or(Kind::Other, |defined| Kind::Define(defined.into())),
            "undef" => Kind::Undef(subject),
            _ if is_include => {
                words.truncate(if header.is_some() { 1 } else { words.len() });
                Kind::Include(Inclusion { words, is_nested: self.depth > 0 || self.previous[0].1 == "=" })
            }
            "if" | "ifdef" | "ifndef" => {
                let group = self.groups.len() as u32;
                self.groups.push(Group { branches: Vec::new(), end: 0 });
                self.open.push((self.depth, false));
                self.start_branch(group, &name, &words, span.end);
                Kind::If(group)
            }
            "elif" | "elifdef" | "elifndef" | "else" if is_open => {
                let group = self.end_branch(span.start);
                branch = self.current;
                self.start_branch(group, &name, &words, span.end);
                Kind::Else(group)
            }
            "endif" if is_open => {
                self.end_group(span.start);
                branch = self.current;
                Kind::EndIf
            }
            "pragma" if subject == "push_macro" => Kind::PushMacro(quoted()),
            "pragma" if subject == "pop_macro" => Kind::PopMacro(quoted()),
            _ => {
                self.is_once |= name == "pragma" && subject == "once";
                self.branch().has_error |= name == "error";
                Kind::Other
            }
        };
        self.all.push(Directive { span, branch, kind });
    }

    fn start_branch(&mut self, group: u32, directive: &str, words: &[Word], start: u32) {
        let name = words.first().map_or("", |word| &word.text);
        let (test, condition) = match directive.trim_start_matches("el") {
            "if" => (Some(Test::parse(words)), spelt(words).into()),
            "ifdef" => (Some(Test::defined(name)), format_smolstr!("defined({name})")),
            "ifndef" => (Some(Test::Not(Test::defined(name).into())), format_smolstr!("!defined({name})")),
            _ => (None, SmolStr::default()),
        };
        let Some((depth, is_settled)) = self.open.last_mut() else { return };
        let (parent, value) =
            (&self.branches[self.current as usize], test.as_ref().map_or(Some(true), Test::constant));
        let (siblings, first) = (&mut self.groups[group as usize].branches, self.all.len() as u32 + 1);
        let branch = Branch {
            parent: self.current,
            group,
            rank: siblings.len() as u32,
            depth: parent.depth + 1,
            test,
            condition,
            directives: first..first,
            span: start..start,
            is_dead: parent.is_dead || *is_settled || value == Some(false),
            ..Branch::default()
        };
        // Each branch may open the same brace.
        if !branch.is_dead {
            self.depth = *depth;
        }
        *is_settled |= value == Some(true);
        self.current = self.branches.len() as u32;
        siblings.push(self.current);
        self.branches.push(branch);
    }

    /// Gives the branch's group.
    fn end_branch(&mut self, end: u32) -> u32 {
        let branch = &mut self.branches[self.current as usize];
        (branch.directives.end, branch.span.end) = (self.all.len() as u32, end);
        self.current = branch.parent;
        branch.group
    }

    fn end_group(&mut self, end: u32) {
        let group = self.end_branch(end);
        self.groups[group as usize].end = self.all.len() as u32;
        self.open.pop();
    }

    fn finish(mut self) -> Directives {
        while !self.open.is_empty() {
            self.end_group(self.text.len() as u32);
        }
        (self.branches[0].directives, self.branches[0].span) =
            (0..self.all.len() as u32, 0..self.text.len() as u32);
        for at in 1..self.branches.len() {
            let is_guard = self.is_guard(&self.branches[at]);
            let is_conditional = !is_guard || self.branches[self.branches[at].parent as usize].is_conditional;
            (self.branches[at].is_guard, self.branches[at].is_conditional) = (is_guard, is_conditional);
        }
        self.mark_undone();
        self.functions.sort();
        self.functions.dedup();
        Directives {
            looks_like_cpp: self.cpp_branches.iter().any(|&at| !self.branches[at as usize].is_conditional),
            all: self.all,
            branches: self.branches,
            groups: self.groups,
            functions: self.functions,
            digest: Id::of(&[&self.spelling]),
            is_once: self.is_once,
        }
    }

    /// An outermost `#ifndef NAME` that starts with `#define NAME`, and has more in it.
    fn is_guard(&self, branch: &Branch) -> bool {
        let first = self.all.get(branch.directives.start as usize).map(|it| &it.kind);
        let Some(Kind::Define(defined)) = first else { return false };
        branch.parent == ROOT
            && branch.test.as_ref().and_then(Test::absent_macro) == Some(&*defined.name)
            && defined.params.is_none()
            && defined.body.iter().all(|word| word.text == "1" || word.text == defined.name)
            && (branch.has_code || branch.directives.len() > 1)
            && self.groups[branch.group as usize].branches.len() == 1
    }

    fn mark_undone(&mut self) {
        let mut standing = FxHashMap::<SmolStr, Vec<usize>>::default();
        for at in 0..self.all.len() {
            match &self.all[at].kind {
                Kind::Define(defined) => standing.entry(defined.name.clone()).or_default().push(at),
                Kind::Undef(name) if let Some(definitions) = standing.get_mut(name) => {
                    // Only those inside the branch of the `#undef` are sure to meet it.
                    let first = self.branches[self.all[at].branch as usize].directives.start as usize;
                    for index in definitions.split_off(definitions.partition_point(|&index| index < first)) {
                        if let Kind::Define(defined) = &mut self.all[index].kind {
                            defined.undone_at = Some(at as u32);
                        }
                    }
                }
                _ => {}
            }
        }
    }
}
