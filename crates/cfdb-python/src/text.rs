//! Source as text: its encoding, and the one way in which facts space it.

use std::borrow::Cow;

use encoding_rs::Encoding;

/// A file's text by its coding line, and why that is not faithful if it is not.
pub(crate) fn decode(bytes: &[u8]) -> (Cow<'_, str>, Option<String>) {
    let label = coding(bytes).filter(|_| !bytes.is_ascii()).unwrap_or_else(|| "utf-8".to_owned());
    let spellings = [label.clone(), label.replace('_', "-"), label.replace(['_', '-'], "")];
    let encoding = match label.as_str() {
        "cp932" => Some(encoding_rs::SHIFT_JIS),
        "cp936" => Some(encoding_rs::GBK),
        "cp949" => Some(encoding_rs::EUC_KR),
        "cp950" => Some(encoding_rs::BIG5),
        _ if label.replace('_', "-").starts_with("utf-8") => Some(encoding_rs::UTF_8),
        _ => spellings.iter().find_map(|label| Encoding::for_label_no_replacement(label.as_bytes())),
    };
    match encoding.filter(|encoding| encoding.is_ascii_compatible()) {
        Some(encoding) => {
            let (text, is_invalid) = encoding.decode_without_bom_handling(bytes);
            (text, is_invalid.then(|| format!("the file is not valid {}", encoding.name())))
        }
        None => (String::from_utf8_lossy(bytes), Some(format!("cfdb does not know the encoding `{label}`"))),
    }
}

/// The encoding that a comment on one of the first two lines names.
fn coding(bytes: &[u8]) -> Option<String> {
    let lines = bytes.split(|&byte| byte == b'\n').take(2).map(<[u8]>::trim_ascii);
    lines.take_while(|line| line.is_empty() || line.starts_with(b"#")).find_map(|line| {
        let line = String::from_utf8_lossy(line).to_lowercase();
        let rest = line.split("coding").skip(1).find_map(|rest| rest.strip_prefix([':', '=']))?.trim_start();
        rest.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c)).next().map(str::to_owned)
    })
}

/// Code on one line, without comments, trailing commas, or spaces inside brackets.
pub(crate) fn spaced(code: &str) -> String {
    let (mut out, mut rest, mut is_apart) = (String::with_capacity(code.len()), code, false);
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '#' => rest.find('\n').unwrap_or(rest.len()),
            '"' | '\'' => string_length(rest),
            _ => first.len_utf8(),
        };
        if first.is_whitespace() || matches!(first, '#' | '\\') {
            is_apart = true;
        } else {
            let is_end = matches!(first, ')' | ']' | '}');
            // The comma of `(a,)` has a meaning, and no space after it.
            if is_end && is_apart && out.ends_with(',') {
                out.pop();
            }
            let may_part = !is_end && !matches!(first, ',' | '.') && !out.ends_with(['(', '[', '{']);
            let starts_dots = rest.starts_with("...") && !out.ends_with(['(', '[', '{', '.']);
            if (is_apart || out.ends_with(',')) && (may_part || starts_dots) && !out.is_empty() {
                out.push(' ');
            }
            out.extend(rest[..length].split('\r'));
            is_apart = false;
        }
        rest = &rest[length..];
    }
    out
}

/// The length of the string that starts a text, with its quotes.
fn string_length(text: &str) -> usize {
    let quote = &text[..if text.starts_with("\"\"\"") || text.starts_with("'''") { 3 } else { 1 }];
    let mut at = quote.len();
    while at < text.len() && !text.as_bytes()[at..].starts_with(quote.as_bytes()) {
        at += 1 + usize::from(text.as_bytes()[at] == b'\\');
    }
    text.len().min(at + quote.len())
}

/// A docstring without the indentation that its lines share.
pub(crate) fn dedented(doc: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let shared = doc.lines().skip(1).filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    let lines: Vec<&str> = doc.lines().map(|line| line[indent(line).min(shared)..].trim_end()).collect();
    lines.join("\n").trim().to_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn code_is_spaced_in_one_way() {
        let code = "f(\r\n  a,b = 'c  #',  # d\r\n  (e,), g\n  .h, ...,\n)";
        assert_eq!(super::spaced(code), "f(a, b = 'c  #', (e,), g.h, ...)");
    }

    #[test]
    fn the_coding_line_decides() {
        let decode = |bytes| super::decode(bytes);
        assert_eq!(decode(b"#!x\n# -*- coding: Latin-1 -*-\n\xe9").0.chars().last(), Some('é'));
        assert_eq!(decode(b"# vim: fileencoding=koi8_r\n\xc1").0.chars().last(), Some('а'));
        assert!(decode(b"x = 1\n# coding: latin-1\n\xe9").1.is_some());
        assert!(decode(b"# coding: ebcdic\n\xe9").1.is_some_and(|fault| fault.contains("ebcdic")));
    }
}
