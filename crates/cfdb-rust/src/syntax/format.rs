//! Format strings, read from the text of their literals.

/// One use of an argument by a format string.
#[derive(Debug, PartialEq)]
pub(crate) struct Placeholder<'a> {
    pub argument: Argument<'a>,
    /// Where its name starts in the literal, or where one would.
    pub offset: usize,
    /// The trait in `std::fmt` that formats it; none for a width or a precision.
    pub style: Option<&'static str>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Argument<'a> {
    /// The one after those that were taken so far.
    Next,
    Position(usize),
    Name(&'a str),
}

pub(crate) fn placeholders(literal: &str) -> Vec<Placeholder<'_>> {
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(open) = literal[at..].find('{').map(|distance| at + distance) {
        at = open + 1;
        let rest = &literal[at..];
        if rest.starts_with('{') {
            at += 1;
            continue;
        }
        let end = rest.find(['{', '}']).filter(|&end| rest[end..].starts_with('}'));
        let Some(inside) = end.map(|end| rest[..end].trim_end()) else { continue };
        let (name, spec) = inside.split_once(':').unwrap_or((inside, ""));
        let is_escape = literal.starts_with('"') && literal[..open].ends_with("\\u");
        let Some(subject) = argument(name.trim_end()).filter(|_| !is_escape) else { continue };
        if spec.contains(".*") {
            found.push(Placeholder { argument: Argument::Next, offset: at, style: None });
        }
        found.push(Placeholder { argument: subject, offset: at, style: Some(style(spec)) });
        for (dollar, _) in spec.match_indices('$') {
            let word = &spec[spec[..dollar].trim_end_matches(unicode_ident::is_xid_continue).len()..dollar];
            // A zero before a name is a flag.
            let word = word.strip_prefix('0').filter(|rest| !rest.is_empty()).unwrap_or(word);
            let offset = at + name.len() + 1 + dollar - word.len();
            let count = argument(word).filter(|count| *count != Argument::Next);
            found.extend(count.map(|argument| Placeholder { argument, offset, style: None }));
        }
    }
    found
}

fn argument(word: &str) -> Option<Argument<'_>> {
    let is_name = word.starts_with(|c| c == '_' || unicode_ident::is_xid_start(c))
        && word.chars().all(unicode_ident::is_xid_continue);
    match word {
        "" => Some(Argument::Next),
        _ if is_name => Some(Argument::Name(word)),
        _ => word.parse().ok().map(Argument::Position),
    }
}

fn style(spec: &str) -> &'static str {
    match spec.chars().next_back() {
        Some('?') => "Debug",
        Some('x') => "LowerHex",
        Some('X') => "UpperHex",
        Some('o') => "Octal",
        Some('b') => "Binary",
        Some('e') => "LowerExp",
        Some('E') => "UpperExp",
        Some('p') => "Pointer",
        _ => "Display",
    }
}
