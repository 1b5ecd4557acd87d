//! Which tokens of TypeScript and JavaScript are names.

use super::script_lexer::ends_value;
use super::tokens::{TokenKind, Tokens, is_among};
use super::{Kind, Word};

const KEYWORDS: &str = "await break case catch class const continue debugger default delete do else enum export \
    extends false finally for function if implements import in instanceof let new null return super switch this \
    throw true try typeof var void while with yield";
/// Keywords unless they are called, or a member is taken from them.
const TYPE_KEYWORDS: &str =
    "any arguments bigint boolean never number object string symbol undefined unknown";
/// Keywords where a word, a literal or a bracket follows them.
const MODIFIERS: &str = "abstract accessor assert asserts async declare from get global infer interface is module \
    namespace out override private protected public readonly set static type unique using";
/// Keywords that an expression or a type follows.
const OPERATORS: &str = "as async keyof of satisfies";
const DECLARERS: &str = "class enum function interface namespace type";

pub(super) fn words(tokens: &Tokens<'_>) -> Vec<Word> {
    let is_name = |&at: &usize| tokens.is(at, TokenKind::Word) || tokens.is(at, TokenKind::Tag);
    (0..tokens.all.len()).filter(is_name).filter_map(|at| word(tokens, at)).collect()
}

/// The name at a token, unless it is a keyword or a plain key.
fn word(tokens: &Tokens<'_>, at: usize) -> Option<Word> {
    let (previous, next) = (tokens.before(at, 1), tokens.text(at + 1));
    let is_member = matches!(previous, "." | "?.") || is_destructured(tokens, at);
    let is_meta =
        previous == "." && matches!(tokens.before(at, 2), "import" | "new") && tokens.before(at, 3) != ".";
    let is_word = tokens.is(at, TokenKind::Word);
    if is_meta
        || is_module_syntax(tokens, at)
        || (is_word && !is_member && (is_keyword(tokens, at) || is_key(tokens, at)))
    {
        return None;
    }
    let is_called = tokens.text(tokens.after_generics(at + 1)) == "(" || next.starts_with('`') || !is_word;
    let kind = match () {
        () if is_member && is_called => Kind::MethodCall,
        () if is_member => Kind::Member,
        () if is_among(previous, DECLARERS) => Kind::Declaration,
        () if is_called => Kind::Call,
        () => Kind::Name,
    };
    let next_segment = |&at: &usize| {
        let dot = at + 1 + usize::from(tokens.text(at + 1) == "!");
        (matches!(tokens.text(dot), "." | "?.") && dot + 1 < tokens.all.len()).then_some(dot + 1)
    };
    let mut tail: Vec<usize> = std::iter::successors(next_segment(&at), next_segment).collect();
    // The `Import` of a `require` stands at its specifier.
    tail.extend(
        (tokens.text(at) == "require" && next == "(" && tokens.is(at + 2, TokenKind::Literal))
            .then_some(at + 2),
    );
    let head = at.checked_sub(2).filter(|_| previous == "as");
    Some(Word { at, kind, may_be_local: !is_member, tail, head })
}

/// Whether a word is part of `module.exports =`, `exports.a =`, `import a = require(…)` or
/// `export as namespace a`, which use no name.
fn is_module_syntax(tokens: &Tokens<'_>, at: usize) -> bool {
    let targets: [&[&str]; 4] = [
        &["module", ".", "exports", "="],
        &["module", ".", "exports", ".", "", "="],
        &["exports", ".", "", "="],
        &["export", "as", "namespace", ""],
    ];
    let starts_at = |target: &[&str], start: usize| {
        tokens.before(start, 1) != "."
            && (start..).zip(target).all(|(at, text)| text.is_empty() || tokens.text(at) == *text)
    };
    targets
        .iter()
        .any(|target| (at.saturating_sub(target.len() - 1)..=at).any(|start| starts_at(target, start)))
        || (tokens.text(at) == "require"
            && tokens.before(at, 1) == "="
            && matches!(tokens.before(at, 3), "import" | "type"))
}

fn is_keyword(tokens: &Tokens<'_>, at: usize) -> bool {
    let (text, next) = (tokens.text(at), tokens.text(at + 1));
    let is_modifier = !tokens.is(at + 1, TokenKind::Mark) || matches!(next, "{" | "[" | "*");
    is_among(text, KEYWORDS)
        || (is_among(text, TYPE_KEYWORDS) && !matches!(next, "(" | "." | "?."))
        || (is_among(text, MODIFIERS) && is_modifier)
        || (is_among(text, OPERATORS) && !matches!(next, "." | "?." | "," | ")" | ";" | "}"))
        || (matches!(text, "readonly" | "is") && ends_value(tokens.before(at, 1)) && next == "(")
}

/// Whether a word is a key, a label, a parameter with a type, a method's signature, or the name
/// that `export { a as b }` gives.
fn is_key(tokens: &Tokens<'_>, at: usize) -> bool {
    let previous = tokens.before(at, 1);
    let starts_line = at == 0 || tokens.all[at - 1].line < tokens.all[at].line;
    let starts_member = matches!(previous, "" | "{" | "," | ";" | "}" | "*")
        || is_among(previous, MODIFIERS)
        || (starts_line && (ends_value(previous) || matches!(previous, ">" | "void")));
    let after = at + 1 + usize::from(tokens.text(at + 1) == "?");
    let parameters = tokens.after_generics(after);
    let is_signature = tokens.text(parameters) == "("
        && previous != "*"
        && tokens.partner(parameters).is_some_and(|close| matches!(tokens.text(close + 1), ":" | "{"));
    let is_exported_as = previous == "as"
        && tokens.all[at].parent.is_some_and(|open| matches!(tokens.before(open, 1), "export" | "type"));
    (tokens.text(after) == ":" && previous != "*" && (starts_member || matches!(previous, "(" | "[" | "...")))
        || (is_signature && starts_member)
        || is_exported_as
        || (matches!(previous, "break" | "continue") && !starts_line)
}

/// Whether a word is a key of `const { … }`.
fn is_destructured(tokens: &Tokens<'_>, at: usize) -> bool {
    let is_pattern =
        |open| tokens.text(open) == "{" && matches!(tokens.before(open, 1), "const" | "let" | "var");
    matches!(tokens.before(at, 1), "{" | ",")
        && tokens.all[at].parent.is_some_and(|open| is_pattern(open) && tokens.before(open, 2) != "as")
}
