//! Splits Rust source into words, for the code that has no facts, such as a procedural macro's input.

/// A name, a number, a quoted literal or one other character.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Word<'a> {
    pub text: &'a str,
    pub line: u32,
    pub col: u32,
}

impl Word<'_> {
    pub fn is_name(&self) -> bool {
        self.text.starts_with(|c: char| c.is_alphabetic() || c == '_') && !self.text.ends_with(['"', '#'])
    }
}

/// Everything but comments and spacing. Any text gives a result.
#[deprecated = "cfdb-rust has the lexer that cfdb uses"]
pub fn of_rust(text: &str) -> Vec<Word<'_>> {
    let mut words = Vec::new();
    let (mut rest, mut line, mut col) = (text, 1, 1);
    while let Some(first) = rest.chars().next() {
        let comment = comment_length(rest);
        let (text, after) = rest.split_at(comment.unwrap_or_else(|| word_length(rest, first)));
        if comment.is_none() && !first.is_whitespace() {
            words.push(Word { text, line, col });
        }
        for c in text.chars() {
            (line, col) = if c == '\n' { (line + 1, 1) } else { (line, col + 1) };
        }
        rest = after;
    }
    words
}

/// Where the bracket that opens at `open` closes; the end of the words if it never does.
#[deprecated = "cfdb-rust has the lexer that cfdb uses"]
pub fn closing(words: &[Word<'_>], open: usize) -> usize {
    let mut depth = 0;
    let is_closed = |word: &Word<'_>| {
        depth +=
            i32::from(matches!(word.text, "(" | "[" | "{")) - i32::from(matches!(word.text, ")" | "]" | "}"));
        depth <= 0
    };
    words.iter().skip(open).position(is_closed).map_or(words.len(), |length| open + length)
}

fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find('\n').unwrap_or(text.len()));
    }
    text.strip_prefix("/*")?;
    let (mut depth, mut at) = (1, 2);
    while depth > 0 && at < text.len() {
        (depth, at) = match text.as_bytes()[at..] {
            [b'/', b'*', ..] => (depth + 1, at + 2),
            [b'*', b'/', ..] => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    Some(at)
}

fn word_length(text: &str, first: char) -> usize {
    let name = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
    let unhashed = text[name..].trim_start_matches('#');
    if let ("r" | "br" | "cr", Some(body)) = (&text[..name], unhashed.strip_prefix('"')) {
        let end = format!("\"{}", &text[name..text.len() - unhashed.len()]);
        return body.find(&end).map_or(text.len(), |at| text.len() - body.len() + at + end.len());
    }
    // A lifetime has no closing quote.
    let is_character = first == '\'' && (text[1..].starts_with('\\') || text.chars().nth(2) == Some('\''));
    if first != '"' && !is_character {
        return name.max(first.len_utf8());
    }
    let mut is_escaped = false;
    let is_end = |c: char| {
        let is_end = c == first && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        is_end
    };
    text[1..].find(is_end).map_or(text.len(), |at| at + 2)
}

#[cfg(test)]
#[allow(deprecated)]
mod tests {
    #[test]
    fn comments_go_and_literals_stay_whole() {
        let text = "é /* a /* b */ c */ '\"' &'a r#\"x\" //\"# // d\n\"\\\"\" '\\'' \"open";
        let words = super::of_rust(text);
        let texts: Vec<&str> = words.iter().map(|word| word.text).collect();
        assert_eq!(texts, ["é", "'\"'", "&", "'", "a", "r#\"x\" //\"#", "\"\\\"\"", "'\\''", "\"open"]);
        assert_eq!((words[1].col, words[6].line), (21, 2));
    }
}
