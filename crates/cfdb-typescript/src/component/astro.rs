//! Astro's components. Their markup has no statements, so all of it becomes one array.

use std::ops::Range;

use super::markup::{Attribute, Scanner, Tag, Token};
use super::writer::{Section, Writer};
use super::{Framework, Mark, code};
use crate::syntax::Dialect;

/// How deeply markup inside code inside markup is followed.
const MAX_DEPTH: usize = 200;
const FENCE: &str = "---";

pub(super) fn translate(out: &mut Writer<'_>) {
    out.dialect = Dialect::TypeScript;
    let mut scanner = Scanner::new(out.source, Framework::Astro, 0);
    if let Some(script) = frontmatter(out.source) {
        scanner.at = (script.end + FENCE.len()).min(out.source.len());
        out.section = Section::Instance;
        out.copy(script).glue("\n;").section = Section::Markup;
    }
    markup(out, &mut scanner, 0);
    out.glue(";");
}

/// The code between the two `---` that start a file.
fn frontmatter(source: &str) -> Option<Range<usize>> {
    let mut rest = source.trim_start();
    while let Some((_, after)) = rest.strip_prefix("<!--").and_then(|comment| comment.split_once("-->")) {
        rest = after.trim_start();
    }
    let start = source.len() - rest.strip_prefix(FENCE)?.len();
    let mut at = start;
    while at < source.len() && !source.as_bytes()[at..].starts_with(FENCE.as_bytes()) {
        at = code::literal_end(source, at).unwrap_or(at + 1);
    }
    let first_fence = || source[start..].find("\n---").map(|length| start + length + 1);
    Some(start..if at < source.len() { at } else { first_fence().unwrap_or(at) })
}

/// Writes markup as an array: all the rest of the file, or inside code one element and those directly after it.
fn markup(out: &mut Writer<'_>, scanner: &mut Scanner<'_>, depth: usize) {
    let outer = out.depth();
    out.anchor = scanner.at;
    out.marked(Mark::Shown);
    while let Some(token) = scanner.next_token() {
        match token {
            Token::Open(tag) => element(out, scanner, &tag, depth),
            Token::Close(name) => {
                if out.depth() > outer && out.leave(out.text(&name)) && is_component(out.text(&name)) {
                    out.closing_tag(name).glue(",");
                }
            }
            Token::Brace(start) => {
                out.marked(Mark::Shown);
                scanner.at = braces(out, start, depth);
                out.glue("],");
            }
            Token::Comment(text) => out.comment(text),
            Token::Unclosed(start) => out.unclosed(start),
        }
        if depth > 0 && out.depth() <= outer && !starts_markup(out.source[scanner.at..].trim_start()) {
            break;
        }
    }
    out.leave_to(outer.min(out.depth()));
    out.glue("]");
}

fn element(out: &mut Writer<'_>, scanner: &mut Scanner<'_>, tag: &Tag, depth: usize) {
    let name = out.text(&tag.name);
    out.start_tag(tag, is_component(name));
    tag.attributes.iter().for_each(|attribute| property(out, attribute, depth));
    out.glue("}],");
    if name == "script" {
        out.script(tag, scanner.raw_content(tag), Section::Page);
        let file = tag.attribute(out.source, "src").filter(|it| it.is_quoted).and_then(|it| it.value.clone());
        if let Some(file) = file.filter(|file| out.text(file).starts_with('.')) {
            let section = std::mem::replace(&mut out.section, Section::Page);
            out.glue("import ").string(file).glue(";\n").section = section;
        }
    } else if name == "style" || tag.attribute(out.source, "is:raw").is_some() {
        scanner.raw_content(tag);
    } else if !tag.is_empty {
        out.enter(name, "");
    }
}

fn property(out: &mut Writer<'_>, attribute: &Attribute, depth: usize) {
    let Some(value) = attribute.value.clone() else { return };
    let (name, text) = (out.text(&attribute.name), out.text(&value));
    if attribute.is_quoted || !text.starts_with(['{', '`']) {
        out.name(name, attribute.name.start).glue(": ").string(value);
    } else if text.starts_with('`') {
        out.name(name, attribute.name.start).glue(": ").code(value);
    } else {
        let inner = text[1..].trim_end_matches('}').trim();
        let (open, close) = match () {
            () if inner.starts_with("...") => ("", ""),
            () if inner.is_empty() || (inner.starts_with("/*") && inner.ends_with("*/")) => (": [", "]"),
            () => (": (", ")"),
        };
        if !open.is_empty() {
            let is_shorthand = name.is_empty() && inner.chars().all(code::is_word);
            out.name(
                if is_shorthand { inner } else { name },
                attribute.name.start + usize::from(is_shorthand),
            );
        }
        braces(out.glue(open), value.start, depth);
        out.glue(close);
    }
    out.glue(",");
}

/// Copies the code in the braces that open at `open`, with the markup in it, and gives the offset after them.
fn braces(out: &mut Writer<'_>, open: usize, depth: usize) -> usize {
    let source = out.source;
    let (mut start, mut at, mut unclosed) = (open + 1, open + 1, 1);
    // The end of the last code that is no comment.
    let mut code_end = start;
    while let Some(&byte) = source.as_bytes().get(at).filter(|_| depth < MAX_DEPTH) {
        match byte {
            b'{' => unclosed += 1,
            b'}' if unclosed == 1 => {
                out.code(start..at);
                return at + 1;
            }
            b'}' => unclosed -= 1,
            b'<' if starts_markup(&source[at..]) && code::awaits_operand(&source[..code_end]) => {
                let mut scanner = Scanner::new(source, Framework::Astro, at);
                markup(out.copy(start..at), &mut scanner, depth + 1);
                (start, at, code_end) = (scanner.at, scanner.at, scanner.at);
                continue;
            }
            _ => {}
        }
        let is_comment = matches!(source.as_bytes()[at..], [b'/', b'/' | b'*', ..]);
        at = code::literal_end(source, at).unwrap_or_else(|| source.ceil_char_boundary(at + 1));
        if !is_comment && !byte.is_ascii_whitespace() {
            code_end = at;
        }
    }
    out.unclosed(open);
    source.len()
}

fn starts_markup(text: &str) -> bool {
    text.strip_prefix('<')
        .is_some_and(|rest| rest.starts_with(|c: char| c.is_alphabetic() || c == '>' || c == '!'))
}

fn is_component(tag: &str) -> bool {
    !tag.contains(['-', ':']) && (tag.starts_with(char::is_uppercase) || tag.contains('.'))
}
