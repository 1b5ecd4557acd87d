//! Where in a file a statement may stand.

use std::ops::Range;

use cfdb_extract::accounting::{Syntax, TokenKind, Tokens};
use fastrand::Rng;

/// A text with a statement in one of its bodies, or else at its end; and the statement's line.
pub(super) fn plant(path: &str, text: &str, statement: &str, random: &mut Rng) -> (String, usize) {
    let syntax = Syntax::of(path).unwrap_or(Syntax::Component);
    let (places, end, at_end) = match (syntax, script_in(text).filter(|_| !path.ends_with(".mdx"))) {
        (Syntax::Rust, _) => {
            (in_rust(&syntax.tokens(text)), text.len(), format!("\nfn planted() {{ {statement} }}\n"))
        }
        (Syntax::Script { .. }, _) => {
            (in_script(&syntax.tokens(text)), text.len(), format!("\n;{statement}\n"))
        }
        (Syntax::Component, Some(script)) => {
            let places = in_script(&Syntax::Script { has_jsx: false }.tokens(&text[script.clone()]));
            (
                places.into_iter().map(|at| script.start + at).collect(),
                script.end,
                format!("\n;{statement}\n"),
            )
        }
        _ if path.ends_with(".mdx") => {
            (Vec::new(), text.len(), format!("\n\n{{(() => {{ {statement} }})()}}\n"))
        }
        _ => (Vec::new(), text.len(), format!("\n<script>{statement}</script>\n")),
    };
    // The line before may have no semicolon of its own.
    let separator = if syntax == Syntax::Rust { "" } else { ";" };
    let (at, added) =
        random.choice(places).map_or((end, at_end), |at| (at, format!("{separator}{statement} ")));
    let line = text[..at].matches('\n').count() + added.len() - added.trim_start().len() + 1;
    ([&text[..at], &added, &text[at..]].concat(), line)
}

/// The start of each function's body, and of each `let` statement.
fn in_rust(tokens: &Tokens<'_>) -> Vec<usize> {
    let mut starts = Vec::new();
    for (at, token) in tokens.all.iter().enumerate() {
        if token.text == "let" && matches!(tokens.before(at, 1), "{" | ";" | "}") {
            starts.push(at);
        } else if token.text == "fn" && tokens.is(at + 1, TokenKind::Word) {
            let ends_signature = |&end: &usize| {
                tokens.all[end].parent == token.parent && matches!(tokens.text(end), "{" | ";")
            };
            let end = (at..tokens.all.len()).find(ends_signature);
            // A statement cannot come before an inner attribute, and `{ N }` may be a type's argument.
            let is_body = |&open: &usize| {
                tokens.text(open) == "{" && tokens.text(open + 1) != "#" && tokens.before(open, 1) != "<"
            };
            starts.extend(end.filter(is_body).map(|open| open + 1));
        }
    }
    // Tokens that are only quoted, or that wait in a macro's rule, call nothing.
    let is_quoted = |open: usize| {
        let name = if tokens.before(open, 1) == "!" { tokens.before(open, 2) } else { "" };
        tokens.before(open, 3) == "macro_rules" || name.contains("quote") || name == "stringify"
    };
    starts.retain(|&at| at < tokens.all.len() && !brackets_around(tokens, at).any(is_quoted));
    starts.into_iter().map(|at| tokens.all[at].offset).collect()
}

/// The start of each `const`, `let`, `return` and `throw` statement in a block.
fn in_script(tokens: &Tokens<'_>) -> Vec<usize> {
    let starts_statement = |&at: &usize| {
        let (token, previous, next) = (&tokens.all[at], tokens.before(at, 1), tokens.text(at + 1));
        let is_declaration = matches!(token.text, "const" | "let");
        let is_keyword = (is_declaration || matches!(token.text, "return" | "throw"))
            && token.kind == TokenKind::Word
            && !matches!(next, ":" | "?" | "(" | "<" | "," | "=");
        let is_namespace =
            |open| (1..=2).any(|by| matches!(tokens.before(open, by), "namespace" | "module" | "global"));
        is_keyword
            && token.parent.is_some_and(|open| tokens.text(open) == "{")
            && (matches!(previous, "{" | ";" | "}") || (is_declaration && previous == ")"))
            && !brackets_around(tokens, at).any(is_namespace)
    };
    (0..tokens.all.len()).filter(starts_statement).map(|at| tokens.all[at].offset).collect()
}

/// The code of a component's first `<script>`.
fn script_in(text: &str) -> Option<Range<usize>> {
    let (open, close) = (text.find("<script")?, text.find("</script>")?);
    let tag = text.get(open..close)?;
    Some(open + tag.find(">\n").or_else(|| tag.find('>'))? + 1..close)
}

fn brackets_around(tokens: &Tokens<'_>, at: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(tokens.all[at].parent, |&open| tokens.all[open].parent)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_statement_is_planted_only_where_one_may_stand() {
        let cases = [
            ("a.rs", "trait T { fn a(); } /* fn b() {} */ fn c() {@}", "N "),
            ("a.rs", "macro_rules! m { () => { fn a() {} } } const A: fn() = a;@", "\nfn planted() { N }\n"),
            (
                "a.ts",
                "type A = () => { return: 1 }; function f() { if (a) return 1; @return `{ let a }` }",
                ";N ",
            ),
            ("a.tsx", "const a = <p>; return b</p> // c@", "\n;N\n"),
            ("a.vue", "<p>{ let a }</p><script lang=\"ts\">\nf(() => { @let a })\n</script>", ";N "),
            ("a.svelte", "<p />@", "\n<script>N</script>\n"),
            ("a.mdx", "# A@", "\n\n{(() => { N })()}\n"),
        ];
        for (seed, (path, marked, added)) in (0..10).flat_map(|seed| cases.map(|case| (seed, case))) {
            let (planted, line) =
                super::plant(path, &marked.replace('@', ""), "N", &mut fastrand::Rng::with_seed(seed));
            assert_eq!(planted, marked.replace('@', added));
            assert!(planted.lines().nth(line - 1).unwrap().contains('N'));
        }
    }
}
