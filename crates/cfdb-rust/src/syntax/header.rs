//! What other files can need of a declaration's tokens, so that its own file need not be lexed for them.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::decl::{self, DefKind};
use super::split::{self, Extent, Part};
use super::{Name, Token, Tokens, attrs, print};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Header {
    /// Its outer attributes, without documentation. A stored one has no places.
    pub attributes: Box<[Token]>,
    pub visibility: Name,
    /// The names of a function's parameters.
    pub params: Box<[Name]>,
    /// How many of those are under a `cfg`.
    pub conditional_params: usize,
    /// A hash of the declaration, if a type in it may be a macro call. A signature lacks the input of those.
    macro_inputs: u64,
}

impl Header {
    pub fn read(tokens: &[Token], kind: DefKind, extent: &Extent) -> Self {
        let visibility = visibility_text(&tokens[extent.head..extent.qualifiers]).into();
        if matches!(kind, DefKind::Import | DefKind::Glob | DefKind::Invocation | DefKind::Macro) {
            return Self { visibility, ..Self::default() };
        }
        let (mut attributes, mut at) = (Vec::new(), extent.start);
        while at < extent.head {
            let doc_end = tokens[at].is("#").then(|| attrs::doc_end(tokens, at)).flatten();
            let end = doc_end.unwrap_or(tokens.after(at));
            attributes.extend_from_slice(if doc_end.is_some() { &[] } else { &tokens[at..end] });
            at = end;
        }
        let group = decl::parts_group(tokens, extent).filter(|_| kind == DefKind::Fn);
        let parts = group.map(|open| split::parts(tokens, open)).unwrap_or_default();
        let has_cfg = group.is_some_and(|open| tokens.inside(open).iter().any(|token| token.is("cfg")));
        let has_code = matches!(
            kind,
            DefKind::Fn | DefKind::Const | DefKind::Static | DefKind::Impl | DefKind::Trait | DefKind::Module
        );
        let declared = &tokens[extent.head..extent.body.filter(|_| has_code).unwrap_or(extent.end)];
        let mut hasher = DefaultHasher::new();
        let has_macro = declared.iter().any(|token| token.is("!"));
        has_macro.then(|| declared.iter().for_each(|token| (&token.text, token.kind).hash(&mut hasher)));
        Self {
            attributes: attributes.into(),
            visibility,
            params: parts.iter().map(|part| param_name(tokens, part).0.into()).collect(),
            conditional_params: parts
                .iter()
                .filter(|it| has_cfg && attrs::is_conditional(tokens, it.attrs.start))
                .count(),
            macro_inputs: if has_macro { hasher.finish() } else { 0 },
        }
    }
}

pub(crate) fn visibility_text(written: &[Token]) -> String {
    match (written.len(), written.word(2)) {
        (0, _) | (_, "self") => "private".to_owned(),
        _ => print::declaration(written),
    }
}

/// The name that a parameter binds, or else its whole pattern; and where that stands.
pub(crate) fn param_name(tokens: &[Token], part: &Part) -> (String, usize) {
    match &tokens[part.name.clone()] {
        [] => ("_".to_owned(), part.name.start),
        [before @ .., last]
            if last.is("self")
                || before.iter().all(|token| token.is("mut") || token.is("ref")) && last.is_ident() =>
        {
            (last.text.to_string(), part.name.end - 1)
        }
        pattern => (print::code(pattern), part.name.start),
    }
}
