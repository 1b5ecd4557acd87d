//! The values of strings, and where strings and comments end.

use super::Node;

/// How deep interpolated strings are followed into each other.
const MAX_NESTING: usize = 32;

/// The value of a string. In an interpolated one, `hole` gives what stands for each expression.
pub(crate) fn value<'t>(literal: Node<'t>, mut hole: impl FnMut(usize) -> String) -> String {
    let (whole, mut text, mut from) = (literal.text(), String::new(), 0);
    let prefix = &whole[..whole.find('"').unwrap_or(0)];
    let quotes = match whole[prefix.len()..].bytes().take_while(|&byte| byte == b'"').count() {
        many @ 3.. if !prefix.contains('@') => many,
        _ => 1,
    };
    let start = prefix.len() + quotes;
    let end = (whole.trim_end_matches(['u', 'U', '8']).len().saturating_sub(quotes)).max(start);
    let holes = literal.parts().filter(|part: &Node<'t>| part.is("interpolation"));
    let holes = holes.map(|it| (it.start() - literal.start(), Some(it.end() - literal.start())));
    for (position, (until, next)) in holes.chain([(end, None)]).enumerate() {
        let mut plain = whole.get(from.max(start)..until).unwrap_or_default().replace("\r\n", "\n");
        if quotes == 1 && prefix.contains('$') {
            plain = plain.replace("{{", "{").replace("}}", "}");
        }
        text += &match quotes {
            1 if prefix.contains('@') => plain.replace("\"\"", "\""),
            1 => unescaped(&plain),
            _ => plain,
        };
        if let Some(next) = next {
            text += &hole(position);
            from = next;
        }
    }
    if quotes > 1 { dedented(text) } else { text }
}

pub(crate) fn unescaped(text: &str) -> String {
    let (mut units, mut chars) = (Vec::<u16>::new(), text.chars().peekable());
    while let Some(next) = chars.next() {
        let escape = if next == '\\' { chars.next() } else { None };
        let code = match escape {
            None => u32::from(next),
            Some(letter @ ('x' | 'u' | 'U')) => {
                let digits = std::iter::from_fn(|| chars.next_if(char::is_ascii_hexdigit)?.to_digit(16));
                digits.take(if letter == 'U' { 8 } else { 4 }).fold(0, |code, digit| code << 4 | digit)
            }
            Some(letter) => match "0abtnvfre".find(letter) {
                Some(at) => [0, 7, 8, 9, 10, 11, 12, 13, 27][at],
                None => u32::from(letter),
            },
        };
        match char::from_u32(code) {
            Some(whole) => units.extend_from_slice(whole.encode_utf16(&mut [0; 2])),
            None => units.push(code as u16),
        }
    }
    String::from_utf16_lossy(&units)
}

/// The end of the line that starts at an offset, or of the later one on which its comments and strings end.
pub(super) fn end_of_line(text: &str, at: usize) -> usize {
    skip_code(text.as_bytes(), at, b'\n', 0)
}

/// A raw string of several lines loses its first and its last, and the last one's indent.
fn dedented(text: String) -> String {
    let Some((inner, indent)) = text.split_once('\n').and_then(|(_, rest)| rest.rsplit_once('\n')) else {
        return text;
    };
    Vec::from_iter(inner.split('\n').map(|line| line.strip_prefix(indent).unwrap_or_default())).join("\n")
}

fn skip_code(text: &[u8], mut at: usize, stop: u8, nesting: usize) -> usize {
    let find = |from: usize, end: &[u8]| {
        text[from..].windows(end.len()).position(|it| it == end).map(|it| from + it)
    };
    let mut braces = 0usize;
    while let Some(rest) = text.get(at..).filter(|rest| !rest.is_empty() && (rest[0] != stop || braces > 0)) {
        at = match rest {
            [b'/', b'/', ..] if nesting == 0 => find(at, b"\n").unwrap_or(text.len()),
            [b'/', b'*', ..] => find(at + 2, b"*/").map_or(text.len(), |end| end + 2),
            [b'\'', b'\\', _, b'\'', ..] => at + 4,
            [b'\'', _, b'\'', ..] => at + 3,
            [b'"', ..] => skip_string(text, at, nesting),
            [brace @ (b'{' | b'}'), ..] if nesting > 0 => {
                braces = if *brace == b'{' { braces + 1 } else { braces.saturating_sub(1) };
                at + 1
            }
            _ => at + 1,
        };
    }
    at.min(text.len())
}

fn skip_string(text: &[u8], quote: usize, nesting: usize) -> usize {
    let has = |mark: u8| text[..quote].iter().rev().take_while(|it| b"$@".contains(it)).any(|&it| it == mark);
    let (is_verbatim, has_holes) = (has(b'@'), has(b'$') && nesting < MAX_NESTING);
    let quotes = text[quote..].iter().take_while(|&&byte| byte == b'"').count();
    if quotes >= 3 && !is_verbatim {
        let end = text[quote + quotes..].windows(quotes).position(|it| it == &text[quote..quote + quotes]);
        return end.map_or(text.len(), |end| quote + end + 2 * quotes);
    }
    let mut at = quote + 1;
    loop {
        at = match text.get(at..).unwrap_or_default() {
            [] => return text.len(),
            [b'"', b'"', ..] if is_verbatim => at + 2,
            [b'"', ..] => return at + 1,
            [b'\n', ..] if !is_verbatim => return at,
            [b'\\', ..] if !is_verbatim => at + 2,
            [b'{', b'{', ..] => at + 2,
            [b'{', ..] if has_holes => skip_code(text, at + 1, b'}', nesting + 1),
            _ => at + 1,
        };
    }
}
