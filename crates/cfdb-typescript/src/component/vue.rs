//! Vue's single-file components.

use std::ops::Range;

use super::code::{self, is_word};
use super::markup::{Attribute, Scanner, Tag, Token};
use super::writer::{Section, Writer};
use super::{Framework, Mark, camel_case, pascal_case};

/// The tags of HTML, SVG and MathML in lower case, and Vue's own that are no components.
const ELEMENTS: &str = "a abbr address animate annotation annotation-xml area article aside audio b base bdi bdo big \
    blockquote body br button canvas caption center circle cite code col colgroup component data datalist dd defs del \
    desc details dfn dialog div dl dt ellipse em embed fieldset figcaption figure filter font footer form g h1 h2 h3 h4 \
    h5 h6 head header hgroup hr html i iframe image img input ins kbd label legend li line link main map mark marker \
    mask math menu meta metadata meter mfrac mi mn mo mover mpath mroot mrow ms mspace msqrt mstyle msub msubsup msup \
    mtable mtd mtext mtr munder nav noscript object ol optgroup option output p param path pattern picture polygon \
    polyline pre progress q rect rp rt ruby s samp script search section select semantics set slot small source span \
    stop strike strong style sub summary sup svg switch symbol table tbody td template text textarea tfoot th thead time \
    title tr track tspan tt u ul use var video view wbr \
    animateMotion animateTransform clipPath foreignObject linearGradient radialGradient textPath";
const ENTITIES: [(&str, &str); 6] =
    [("&amp;", "&"), ("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&apos;", "'"), ("&#39;", "'")];

/// An attribute such as `v-on:click.stop` or `@click`.
struct Directive<'s> {
    /// `on`, `bind`, `slot` and so on.
    name: &'s str,
    /// What follows the colon, without modifiers.
    argument: Range<usize>,
    /// Its code, unless that is blank.
    value: Option<Range<usize>>,
}

pub(super) fn translate(out: &mut Writer<'_>) {
    let (source, mut scanner) = (out.source, Scanner::new(out.source, Framework::Vue, 0));
    while let Some(token) = scanner.next_token() {
        let tag = match token {
            Token::Open(tag) => tag,
            Token::Unclosed(start) => return out.unclosed(start),
            _ => continue,
        };
        match (out.text(&tag.name), tag.value(source, "lang")) {
            ("template", "" | "html") if !tag.is_empty => template(out, &mut scanner),
            ("template", language) if !tag.is_empty => {
                out.skip(scanner.raw_content(&tag), format!("a template in `{language}` is not read"));
            }
            ("script", _) => script(out, &tag, scanner.raw_content(&tag)),
            ("style", _) => style(out, scanner.raw_content(&tag)),
            _ => _ = scanner.raw_content(&tag),
        }
    }
}

fn script(out: &mut Writer<'_>, tag: &Tag, content: Range<usize>) {
    let value = |name| tag.attribute(out.source, name).and_then(|attribute| attribute.value.clone());
    let (generic, file, is_setup) =
        (value("generic"), value("src"), tag.attribute(out.source, "setup").is_some());
    out.section = if is_setup { Section::Instance } else { Section::Module };
    if let Some(parameters) = generic {
        out.marked(Mark::Generic).glue("<").code(parameters).glue(">() => 0];");
    }
    if let Some(file) = file {
        out.anchor = file.start;
        out.glue("import options from ").string(file).glue("; export default options;");
    }
    out.script(tag, content, out.section);
    out.section = Section::Markup;
}

/// Takes the code in each `v-bind(…)` of a style sheet.
fn style(out: &mut Writer<'_>, content: Range<usize>) {
    for (at, call) in out.text(&content).match_indices("v-bind(") {
        let start = content.start + at + call.len();
        let line_end = out.source[start..content.end].find('\n').map_or(content.end, |end| start + end);
        let closer = code::outermost(out.source, start..line_end)
            .into_iter()
            .find(|&at| out.source[at..].starts_with(')'));
        let Some(inner) = closer.map(|end| code::trimmed(out.source, start..end)) else { continue };
        let quotes = usize::from(
            inner.len() > 1
                && out.text(&inner).starts_with(['"', '\''])
                && out.text(&inner).ends_with(['"', '\'']),
        );
        out.shown(inner.start + quotes..inner.end - quotes);
    }
}

fn template(out: &mut Writer<'_>, scanner: &mut Scanner<'_>) {
    out.enter("template", "");
    // The depth of an element with `v-pre`, whose content is plain text.
    let mut verbatim: Option<usize> = None;
    while out.depth() > 0 {
        let Some(token) = scanner.next_token() else { return out.leave_to(0) };
        verbatim = verbatim.filter(|&depth| depth < out.depth());
        match token {
            Token::Open(tag) if matches!(out.text(&tag.name), "script" | "style") => {
                _ = scanner.raw_content(&tag)
            }
            Token::Open(tag) => {
                verbatim = verbatim.or(tag.attribute(out.source, "v-pre").map(|_| out.depth()));
                let closer = if verbatim.is_some() { String::new() } else { element(out, &tag) };
                out.enter(out.text(&tag.name), closer);
                out.leave_to(out.depth() - usize::from(tag.is_empty));
            }
            Token::Close(name) => {
                if out.leave(out.text(&name)) && verbatim.is_none() && is_component(out.text(&name)) {
                    out.closing_tag(name).glue(";");
                }
            }
            Token::Brace(start) if verbatim.is_none() && out.source[start..].starts_with("{{") => {
                let Some(length) = out.source[start..].find("}}") else {
                    scanner.at = out.source.len();
                    return out.unclosed(start);
                };
                out.anchor = start;
                out.marked(Mark::Shown);
                expression(out, start + 2..start + length).glue("];");
                scanner.at = start + length + 2;
            }
            Token::Brace(_) => {}
            Token::Comment(text) => out.comment(text),
            Token::Unclosed(start) => out.unclosed(start),
        }
    }
}

/// Writes an opening tag, and gives what ends the scopes that it opens.
fn element(out: &mut Writer<'_>, tag: &Tag) -> String {
    let directives: Vec<_> =
        tag.attributes.iter().map(|attribute| directive(out.source, attribute)).collect();
    let value = |names: &[&str]| {
        directives.iter().flatten().find(|directive| names.contains(&directive.name))?.value.clone()
    };
    let mut closer = String::new();
    out.anchor = tag.name.start;
    if let Some(condition) = value(&["if", "else-if"]) {
        expression(out.glue("if ("), condition).glue(") {");
        closer.push('}');
    }
    if let Some(head) = value(&["for"]) {
        repetition(out, head);
        closer.push('}');
    }
    // Vue 2's `slot-scope` is seen by the element's own attributes too.
    if let Some(parameters) = tag.attribute(out.source, "slot-scope").and_then(|it| it.value.clone()) {
        out.marked(Mark::Shown).glue("(").code(parameters).glue(") => {");
        closer.insert_str(0, "}];");
    }
    out.start_tag(tag, is_component(out.text(&tag.name)));
    for (attribute, directive) in tag.attributes.iter().zip(&directives) {
        match (directive, &attribute.value) {
            (Some(directive), _) => property(out, attribute, directive),
            (None, Some(value)) => {
                let key = camel_case(out.text(&attribute.name));
                out.name(key, attribute.name.start).glue(": ").string(value.clone()).glue(",");
            }
            (None, None) => {}
        }
    }
    out.glue("}];");
    if let Some(parameters) = value(&["slot"]) {
        out.marked(Mark::Shown).glue("(").code(parameters).glue(") => {");
        closer.insert_str(0, "}];");
    }
    closer
}

/// Opens the loop of `v-for="(value, key, index) in source"`.
fn repetition(out: &mut Writer<'_>, head: Range<usize>) {
    let source = out.source;
    let keyword = ["in", "of"].iter().flat_map(|word| code::keywords(source, head.clone(), word)).min();
    let Some(keyword) = keyword else {
        out.glue("for (").code(head).glue(") {");
        return;
    };
    let mut names = code::trimmed(source, head.start..keyword);
    if out.text(&names).starts_with('(') && out.text(&names).ends_with(')') {
        names = names.start + 1..names.end - 1;
    }
    let mut names = code::split_at_commas(source, names).into_iter();
    out.glue("for (const ");
    match names.next().filter(|value| !value.is_empty()) {
        Some(value) => out.code(value),
        None => out.glue("[]"),
    };
    expression(out.glue(" of ("), keyword + 2..head.end).glue(")) {");
    for name in names.filter(|name| !name.is_empty()) {
        out.glue("let ").code(name).glue(";");
    }
}

/// Writes a directive as a member of its element's attributes.
fn property(out: &mut Writer<'_>, attribute: &Attribute, directive: &Directive<'_>) {
    let Directive { name, argument, value } = directive;
    let key = out.text(argument);
    if key.starts_with('[') && key.ends_with(']') {
        out.name("key", argument.start).glue(": ").code(argument.start + 1..argument.end - 1).glue(",");
    }
    let own_name = format!("v-{name}");
    let is_built_in = matches!(*name, "if" | "else-if" | "for" | "slot" | "bind" | "on" | "model");
    // A directive that the script does not have is registered with the application.
    if !is_built_in && out.source.contains(&camel_case(&own_name)) {
        out.glue("directive: ").name(own_name.clone(), attribute.name.start).glue(",");
    }
    let Some(value) = value.clone() else {
        if *name == "bind" && !key.is_empty() && !key.starts_with('[') {
            let key = camel_case(key);
            out.name(key.clone(), argument.start).glue(": ").name(key, argument.start).glue(",");
        }
        return;
    };
    match *name {
        "if" | "else-if" | "for" | "slot" => return,
        "bind" | "on" if key.is_empty() => expression(out.glue("...("), value).glue(")"),
        "bind" => expression(out.name(camel_case(key), argument.start).glue(": ("), value).glue(")"),
        "model" => {
            let key = if key.is_empty() { "modelValue".to_owned() } else { camel_case(key) };
            expression(out.name(key, argument.start).glue(": ").marked(Mark::Bound), value).glue("]")
        }
        "on" => handler(out.name(format!("on{}", pascal_case(key)), argument.start).glue(": "), value),
        _ => expression(out.name(own_name, attribute.name.start).glue(": ("), value).glue(")"),
    }
    .glue(",");
}

/// Writes an event's handler, which is a function, the path of one, or statements.
fn handler<'w, 's>(out: &'w mut Writer<'s>, value: Range<usize>) -> &'w mut Writer<'s> {
    let (source, text) = (out.source, out.text(&value));
    let outermost = code::outermost(source, value.clone());
    let is_path = outermost.iter().all(|&at| source[at..].starts_with(|c| is_word(c) || ".?![".contains(c)));
    let is_function = text.strip_prefix("function").is_some_and(|rest| !rest.starts_with(is_word))
        || (outermost.iter().any(|&at| source[at..].starts_with("=>"))
            && !outermost.iter().any(|&at| source[at..].starts_with(';')));
    out.anchor = value.start;
    if is_path || is_function {
        expression(out.glue("("), value).glue(")")
    } else {
        expression(out.glue(if text.contains("$event") { "($event) => {" } else { "() => {" }), value)
            .glue("}")
    }
}

/// Copies code, with HTML's escapes undone.
fn expression<'w, 's>(out: &'w mut Writer<'s>, range: Range<usize>) -> &'w mut Writer<'s> {
    let mut start = range.start;
    for (at, _) in out.text(&range).match_indices('&') {
        let rest = &out.source[range.start + at..range.end];
        if let Some((entity, plain)) = ENTITIES.iter().find(|(entity, _)| rest.starts_with(entity)) {
            out.copy(start..range.start + at).glue(*plain);
            start = range.start + at + entity.len();
        }
    }
    out.code(start..range.end)
}

fn directive<'s>(source: &'s str, attribute: &Attribute) -> Option<Directive<'s>> {
    let written = &source[attribute.name.clone()];
    let (name, rest) = match written.split_at_checked(1)? {
        (":" | ".", rest) => ("bind", rest),
        ("@", rest) => ("on", rest),
        ("#", rest) => ("slot", rest),
        _ => {
            let named = written.strip_prefix("v-")?;
            let (name, rest) = named.split_at(named.find([':', '.']).unwrap_or(named.len()));
            (name, rest.strip_prefix(':').unwrap_or(rest))
        }
    };
    let length = if rest.starts_with('[') { rest.rfind(']').map(|at| at + 1) } else { rest.find('.') };
    let start = attribute.name.end - rest.len();
    let value = attribute.value.clone().map(|value| code::trimmed(source, value)).filter(|it| !it.is_empty());
    Some(Directive { name, argument: start..start + length.unwrap_or(rest.len()), value })
}

fn is_component(tag: &str) -> bool {
    let is_filter = tag.strip_prefix("fe").is_some_and(|rest| rest.starts_with(char::is_uppercase));
    !is_filter
        && tag != "Component"
        && !tag.contains(':')
        && !ELEMENTS.split(' ').any(|element| element == tag)
}
