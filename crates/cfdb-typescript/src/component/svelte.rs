//! Svelte's components, of versions 3 to 5.

use std::ops::Range;

use super::markup::{Attribute, Scanner, Tag, Token};
use super::writer::{Section, Writer};
use super::{Framework, Mark, code};

/// The variable that holds the result of an `{#await}` block's promise.
const AWAITED: &str = "$$awaited";

pub(super) fn translate(out: &mut Writer<'_>, own_name: &str) {
    let (source, mut scanner) = (out.source, Scanner::new(out.source, Framework::Svelte, 0));
    while let Some(token) = scanner.next_token() {
        match token {
            Token::Open(tag) if out.text(&tag.name) == "script" => {
                script(out, &tag, scanner.raw_content(&tag))
            }
            Token::Open(tag) if out.text(&tag.name) == "style" => _ = scanner.raw_content(&tag),
            Token::Open(tag) => element(out, &tag, own_name),
            Token::Close(name) => {
                if out.leave(out.text(&name)) && is_component(out.text(&name)) {
                    out.closing_tag(name).glue(";");
                }
            }
            Token::Brace(start) => {
                let rest = source[start + 1..].trim_start();
                let ends_block =
                    rest.strip_prefix('/').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
                let end = if ends_block {
                    source[start..].find('}').map(|length| start + length)
                } else {
                    code::closing_brace(source, start)
                };
                let Some(end) = end else { return out.unclosed(start) };
                scanner.at = end + 1;
                out.anchor = start;
                braces(out, code::trimmed(source, start + 1..end));
            }
            Token::Comment(text) => out.comment(text),
            Token::Unclosed(start) => out.unclosed(start),
        }
    }
}

fn script(out: &mut Writer<'_>, tag: &Tag, content: Range<usize>) {
    let source = out.source;
    // A script of the page is an element too, whose attributes may hold code.
    if out.depth() > 0 {
        element(out, tag, "");
        out.leave("script");
    }
    let section = match () {
        () if out.depth() > 0 => Section::Page,
        () if tag.attribute(source, "module").is_some() || tag.value(source, "context") == "module" => {
            Section::Module
        }
        () => Section::Instance,
    };
    if let Some(parameters) = tag.attribute(source, "generics").and_then(|it| it.value.clone()) {
        out.section = Section::Instance;
        out.marked(Mark::Generic).glue("<").code(parameters).glue(">() => 0];").section = Section::Markup;
    }
    out.script(tag, content, section);
}

/// Writes what stands in a pair of braces in text: a value, or a part of a block.
fn braces(out: &mut Writer<'_>, inner: Range<usize>) {
    let (source, text) = (out.source, out.text(&inner));
    let length =
        text.char_indices().skip(1).find(|(_, c)| !code::is_word(*c)).map_or(text.len(), |(at, _)| at);
    let rest = code::trimmed(source, inner.start + length..inner.end);
    match &text[..length] {
        "#if" => out.glue("if (").code(rest).glue(") {").enter("{if", "}"),
        "#key" => out.shown(rest).glue("{").enter("{key", "}"),
        "#snippet" => out.glue("function ").code(rest).glue(" {").enter("{snippet", "}"),
        "#each" => each(out, rest),
        "#await" => promise(out, rest),
        ":else" => {
            out.leave_unclosed_elements();
            match out.text(&rest).strip_prefix("if") {
                Some(condition) => out.glue("} if (").code(rest.end - condition.len()..rest.end).glue(") {"),
                None => out.glue("} {"),
            };
        }
        keyword @ (":then" | ":catch") => {
            out.leave_unclosed_elements();
            outcome(out.glue("} {"), &keyword[1..], rest);
        }
        "/if" => _ = out.leave("{if"),
        "/key" => _ = out.leave("{key"),
        "/snippet" => _ = out.leave("{snippet"),
        "/each" => _ = out.leave("{each"),
        "/await" => _ = out.leave("{await"),
        "@const" => _ = out.glue("const ").code(rest).glue(";"),
        "const" | "let" => _ = out.code(inner).glue(";"),
        "@html" | "@render" | "@debug" => _ = out.shown(rest),
        _ => _ = out.shown(inner),
    }
}

/// Opens the loop of `{#each source as value, index (key)}`.
fn each(out: &mut Writer<'_>, head: Range<usize>) {
    let source = out.source;
    let keyword = code::keywords(source, head.clone(), "as").pop();
    let find = |start: usize, mark: char| {
        code::outermost(source, start..head.end).into_iter().find(|&at| source[at..].starts_with(mark))
    };
    // Without `as`, a key can only follow an index.
    let key = keyword.or_else(|| find(head.start, ',')).and_then(|start| find(start, '('));
    let mut names =
        code::split_at_commas(source, keyword.map_or(head.start, |at| at + 2)..key.unwrap_or(head.end))
            .into_iter();
    let first = names.next().unwrap_or_default();
    match keyword {
        Some(keyword) => out.glue("for (const ").code(first).glue(" of (").code(head.start..keyword),
        None => out.glue("for (const [] of (").code(first),
    };
    out.glue(")) {").enter("{each", "}");
    names.for_each(|index| _ = out.glue("let ").code(index).glue(";"));
    key.into_iter().for_each(|key| _ = out.shown(key..head.end));
}

/// Opens `{#await promise}`, or its short forms with `then` and `catch`.
fn promise(out: &mut Writer<'_>, head: Range<usize>) {
    let source = out.source;
    let found = |word| Some((*code::keywords(source, head.clone(), word).first()?, word));
    let short = found("then").or_else(|| found("catch"));
    let end = short.map_or(head.end, |(at, _)| at);
    out.glue(format!("{{ const {AWAITED} = await ("))
        .code(head.start..end)
        .glue("); {")
        .enter("{await", "}}");
    if let Some((at, word)) = short {
        outcome(out, word, code::trimmed(source, at + word.len()..head.end));
    }
}

/// Declares what follows `then` or `catch`.
fn outcome(out: &mut Writer<'_>, keyword: &str, pattern: Range<usize>) {
    if !pattern.is_empty() {
        let value = if keyword == "then" { AWAITED } else { "undefined" };
        out.glue("const ").code(pattern).glue(format!(" = {value};"));
    }
}

fn element(out: &mut Writer<'_>, tag: &Tag, own_name: &str) {
    let name = out.text(&tag.name);
    out.anchor = tag.name.start;
    let slot_values: Vec<_> =
        tag.attributes.iter().filter(|it| out.text(&it.name).starts_with("let:")).collect();
    let has_scope = is_component(name) || !slot_values.is_empty();
    // An element that fills a named slot sees that slot's values in its own attributes.
    let fills_slot = tag.attribute(out.source, "slot").is_some() || !is_component(name);
    let declare = |out: &mut Writer<'_>| {
        for attribute in &slot_values {
            let own = attribute.name.start + "let:".len()..attribute.name.end;
            let pattern = only_code(out.source, attribute).unwrap_or(own);
            out.glue("let ").code(pattern).glue(" = undefined;");
        }
    };
    out.glue(if has_scope { "{" } else { "" });
    if fills_slot {
        declare(out);
    }
    if name == "svelte:self" {
        out.marked(Mark::Component).name(own_name.to_owned(), tag.name.start).glue(", {");
    } else {
        out.start_tag(tag, is_component(name));
    }
    tag.attributes.iter().for_each(|attribute| property(out, attribute));
    out.glue("}];").glue(if has_scope { "{" } else { "" });
    if !fills_slot {
        declare(out);
    }
    out.enter(name, if has_scope { "}}" } else { "" });
    out.leave_to(out.depth() - usize::from(tag.is_empty));
}

/// Writes an attribute or a directive as a member of its element's attributes.
fn property(out: &mut Writer<'_>, attribute: &Attribute) {
    let (written, start) = (out.text(&attribute.name), attribute.name.start);
    let (prefix, key) = written.split('|').next().and_then(|it| it.split_once(':')).unwrap_or(("", written));
    let key_start = if prefix.is_empty() { start } else { start + prefix.len() + 1 };
    let (key_range, code) = (key_start..key_start + key.len(), only_code(out.source, attribute));
    if matches!(prefix, "use" | "transition" | "in" | "out" | "animate") {
        out.name(prefix, start).glue(": ").path(key_range.clone()).glue(",");
    }
    match (prefix, code, attribute.value.clone()) {
        ("let", ..) => return,
        ("", Some(code), _) if written.is_empty() => match out.text(&code) {
            text if text.starts_with("...") => out.code(code),
            text if text.starts_with("@attach") => out
                .name("attach", code.start)
                .glue(": (")
                .code(code.start + "@attach".len()..code.end)
                .glue(")"),
            text if text.chars().all(code::is_word) => out.name(text, code.start).glue(": ").code(code),
            _ => out.glue("_: ").marked(Mark::Shown).code(code).glue("]"),
        },
        ("bind", code, _) => {
            out.name(key, key_start).glue(": ").marked(Mark::Bound).code(code.unwrap_or(key_range)).glue("]")
        }
        ("class" | "style", _, None) => out.name(prefix, start).glue(": ").name(key, key_start),
        (_, _, None) => return,
        (_, Some(code), _) => out.name(written, start).glue(": (").code(code).glue(")"),
        (_, None, Some(value)) if out.text(&value).contains('{') => {
            interpolated(out.name(written, start).glue(": "), value)
        }
        (_, None, Some(value)) => out.name(written, start).glue(": ").string(value),
    }
    .glue(",");
}

/// Writes a value such as `"/users/{id}"` as a template.
fn interpolated<'w, 's>(out: &'w mut Writer<'s>, value: Range<usize>) -> &'w mut Writer<'s> {
    let (text, mut at) = (&out.source[..value.end], value.start);
    let escaped = |plain: &str| plain.replace('\\', "\\\\").replace('`', "\\`").replace('$', "\\$");
    out.anchor = value.start.saturating_sub(1);
    out.glue("`");
    while let Some(open) = text[at..].find('{').map(|length| at + length) {
        let Some(close) = code::closing_brace(text, open) else { break };
        out.glue(escaped(&text[at..open])).glue("${").code(open + 1..close).glue("}");
        at = close + 1;
    }
    out.glue(escaped(&text[at..])).glue("`")
}

/// The code in an attribute's value, if that is one pair of braces and nothing else.
fn only_code(source: &str, attribute: &Attribute) -> Option<Range<usize>> {
    let value = attribute.value.clone().filter(|value| source[value.clone()].starts_with('{'))?;
    (code::closing_brace(source, value.start)? + 1 == value.end)
        .then(|| code::trimmed(source, value.start + 1..value.end - 1))
}

fn is_component(tag: &str) -> bool {
    tag.starts_with(char::is_uppercase) || (tag.contains('.') && !tag.contains([':', '-']))
}
