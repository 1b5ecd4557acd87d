//! Writes the output of a macro that cfdb knows, around pieces of its input.

use crate::syntax::lexer::synthesize;
use crate::syntax::{Kind, Place, Token};

/// The tokens of `code`, with `$a` replaced by the first piece, `$b` by the second, and so on.
/// Its own tokens stand at `place`, as another crate's.
pub(super) fn fill(code: &str, pieces: &[&[Token]], place: Place) -> Vec<Token> {
    let (mut output, mut open) = (Vec::<Token>::new(), Vec::new());
    let mut tokens = synthesize(code, Place { is_foreign: true, ..place }).into_iter();
    while let Some(token) = tokens.next() {
        if token.is("$") {
            let letter = tokens.next().and_then(|name| name.text.bytes().next()).unwrap_or(b'a');
            output.extend_from_slice(pieces[usize::from(letter - b'a')]);
            if let Some(last) = output.last_mut().filter(|last| last.is_joint()) {
                last.kind = Kind::Punct { joint: false };
            }
            continue;
        }
        match token.kind {
            Kind::Open(_) => open.push(output.len()),
            Kind::Close => {
                let start = open.pop().expect("a template's brackets are balanced");
                output[start].kind = Kind::Open((output.len() - start) as u32);
            }
            _ => {}
        }
        output.push(token);
    }
    output
}

/// Copies that make no facts, for a word that the output repeats.
pub(super) fn silent(tokens: &[Token]) -> Vec<Token> {
    let copy = |token: &Token| Token { place: Place { is_foreign: true, ..token.place }, ..token.clone() };
    tokens.iter().map(copy).collect()
}
