//! What is read from the tokens of all of a file's configurations together: hashes, texts and documentation.

use std::ops::Range;

use cfdb_extract::Fingerprint;

use super::{Node, Source};

/// The bytes of source that are rendered for a fact's text.
const TEXT_LIMIT: usize = 800;

pub(super) struct Token {
    pub start: u32,
    end: u32,
    class: Class,
    is_in_attribute: bool,
}

#[derive(Clone, Copy)]
enum Class {
    Name,
    Literal,
    Mark,
}

pub(super) fn collect(root: Node<'_>, tokens: &mut Vec<Token>) {
    let mut attribute_end = 0;
    for node in root.descendants() {
        let class = match node.kind() {
            "attribute_list" => {
                attribute_end = node.end();
                continue;
            }
            _ if !node.is_leaf() || node.range().is_empty() => continue,
            "identifier" | "implicit_parameter" => Class::Name,
            kind if kind.ends_with("literal") || kind == "string_content" => Class::Literal,
            _ => Class::Mark,
        };
        let (start, end) = (node.start() as u32, node.end() as u32);
        tokens.push(Token { start, end, class, is_in_attribute: node.start() < attribute_end });
    }
}

impl Source {
    pub fn add_tokens(&self, span: Range<usize>, code: &mut Fingerprint) {
        for (token, text) in self.tokens_in(span) {
            match token.class {
                Class::Name => code.name(text),
                Class::Literal if text.contains('\r') => code.literal(&text.replace("\r\n", "\n")),
                Class::Literal => code.literal(text),
                Class::Mark => code.mark(text),
            }
        }
    }

    pub fn fingerprint(&self, span: Range<usize>) -> Fingerprint {
        let mut code = Fingerprint::default();
        self.add_tokens(span, &mut code);
        code
    }

    /// Code on one line, without its comments.
    pub fn render(&self, span: Range<usize>) -> String {
        let (mut rendered, mut end) = (String::new(), span.start as u32);
        for (token, text) in self.tokens_in(span) {
            let is_tight = rendered.is_empty()
                || rendered.ends_with(['(', '[', '.'])
                || matches!(text, ")" | "]" | "," | "." | ";");
            if !is_tight && (token.start > end || rendered.ends_with(',') && text != ">") {
                rendered.push(' ');
            }
            rendered.extend(text.chars().filter(|&c| c != '\r').take(TEXT_LIMIT));
            end = token.end;
            if rendered.len() >= TEXT_LIMIT {
                break;
            }
        }
        rendered
    }

    /// The start and the words of the documentation that ends just before an offset.
    pub fn documentation(&self, offset: usize) -> Option<(usize, String)> {
        let comment = self.comments[..self.comments.partition_point(|it| it.start < offset)].last()?;
        let text = self.text.get(comment.clone())?;
        let is_adjacent = self.tokens_in(comment.end..offset).next().is_none();
        (is_adjacent && (text.starts_with("///") || text.starts_with("/**"))).then_some(())?;
        let lines =
            text.trim_end_matches("*/").lines().map(|line| line.trim().trim_start_matches(['/', '*']));
        let marked = Vec::from_iter(lines.map(str::trim)).join("\n");
        // A tag that stands for a word, as `<see cref="Cart"/>` does, gives that word.
        let pieces = marked.split('<').map(|piece| match piece.split_once('>') {
            Some((tag, rest)) if tag.ends_with('/') => {
                [tag.split('"').nth(1).unwrap_or_default(), rest].concat()
            }
            Some((_, rest)) => rest.to_owned(),
            None => piece.to_owned(),
        });
        let words = String::from_iter(pieces).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
        Some((comment.start, words.trim().to_owned()))
    }

    /// An offset on the line that a comment speaks of.
    pub fn subject_of(&self, comment: &Range<usize>) -> usize {
        let (before, after) =
            self.tokens.split_at(self.tokens.partition_point(|it| (it.start as usize) < comment.start));
        let between = before.last().and_then(|last| self.text.get(last.end as usize..comment.start));
        if between.is_some_and(|between| !between.contains('\n')) {
            return comment.start;
        }
        after.iter().find(|token| !token.is_in_attribute).map_or(comment.start, |token| token.start as usize)
    }

    fn tokens_in(&self, span: Range<usize>) -> impl Iterator<Item = (&Token, &str)> {
        let first = self.tokens.partition_point(|token| (token.start as usize) < span.start);
        let inside = self.tokens[first..].iter().take_while(move |token| (token.start as usize) < span.end);
        inside
            .map(|token| (token, self.text.get(token.start as usize..token.end as usize).unwrap_or_default()))
    }
}
