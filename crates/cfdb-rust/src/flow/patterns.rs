//! The names that a pattern binds, and the fields that it reads.

use syn::Pat;

use super::{Flows, Sink};
use crate::body::position;
use crate::body::tree::{member_position, name_position};
use crate::model::DefKind;

impl Flows<'_, '_> {
    /// Declares a pattern's variables, and gives the sink for the value that it is matched against.
    pub(super) fn pattern(&mut self, pattern: &Pat, kind: &'static str) -> Sink {
        match pattern {
            Pat::Type(typed) => self.pattern(&typed.pat, kind),
            Pat::Ident(name) if name.subpat.is_none() && self.is_variable(name) => {
                self.variable(position(name.ident.span()), kind, "assignment")
            }
            _ => self.parts(pattern, kind, &mut Vec::new()),
        }
    }

    /// `names` holds the positions of those bound so far, which the alternatives of `a | b` share.
    pub(super) fn parts(&mut self, pattern: &Pat, kind: &'static str, names: &mut Vec<usize>) -> Sink {
        let mut sink = Sink::default();
        match pattern {
            Pat::Ident(name) if self.is_variable(name) => {
                let (at, tokens) = (position(name.ident.span()), &self.walked.body.tokens);
                let is_same = |first: usize| {
                    tokens[first].text == tokens[at].text
                        && tokens[first].place.expansion == tokens[at].place.expansion
                };
                match names.iter().find(|&&first| is_same(first)) {
                    Some(&first) => self.alias(at, first),
                    None => names.push(at),
                }
                sink = self.variable(at, kind, "destructure");
                name.subpat.iter().for_each(|(_, inner)| sink.add(self.parts(inner, kind, names)));
            }
            Pat::Type(syn::PatType { pat, .. })
            | Pat::Paren(syn::PatParen { pat, .. })
            | Pat::Reference(syn::PatReference { pat, .. }) => {
                return self.parts(pat, kind, names);
            }
            Pat::Or(choices) => choices.cases.iter().for_each(|case| sink.add(self.parts(case, kind, names))),
            Pat::Tuple(syn::PatTuple { elems, .. }) | Pat::Slice(syn::PatSlice { elems, .. }) => {
                elems.iter().for_each(|element| sink.add(self.parts(element, kind, names)));
            }
            Pat::Struct(record) => {
                for field in &record.fields {
                    let (at, inner) = (member_position(&field.member), self.parts(&field.pat, kind, names));
                    match *field.pat {
                        Pat::Wild(_) => self.bindings.skip(at, true),
                        _ => self.read(at, &inner),
                    }
                    sink.add(inner);
                }
                sink.is_consumed |= !self.is_struct(&record.path);
            }
            Pat::TupleStruct(record) => {
                let at = name_position(&record.path);
                let owner = self.references.get(&(at, false)).map(|reference| reference.targets[0]);
                let count = owner.map_or(0, |owner| self.emitter.world.def(owner).signature.inputs.len());
                let rest = record.elems.iter().position(|element| matches!(element, Pat::Rest(_)));
                for (index, element) in record.elems.iter().enumerate() {
                    let inner = self.parts(element, kind, names);
                    let is_after_rest = rest.is_some_and(|rest| index > rest);
                    let index = if is_after_rest {
                        (count + index).saturating_sub(record.elems.len())
                    } else {
                        index
                    };
                    if let Some(owner) = owner.filter(|_| !matches!(element, Pat::Wild(_) | Pat::Rest(_))) {
                        self.read_field(owner, index, at, &inner);
                    }
                    sink.add(inner);
                }
                sink.is_consumed |= !self.is_struct(&record.path);
            }
            Pat::Wild(_) | Pat::Rest(_) => {}
            _ => sink.is_consumed = true,
        }
        sink
    }

    /// A capitalised name that nothing resolves and nothing uses is taken for a constant of a missing dependency.
    fn is_variable(&self, name: &syn::PatIdent) -> bool {
        let (at, body) = (position(name.ident.span()), self.walked.body);
        let is_used = || (at..body.tokens.len()).any(|later| body.locals.get(&later) == Some(&at));
        !self.references.contains_key(&(at, false))
            && (!body.tokens[at].text.starts_with(char::is_uppercase) || is_used())
    }

    /// Matching a struct tests nothing, unlike matching a variant.
    fn is_struct(&self, path: &syn::Path) -> bool {
        let named = self.references.get(&(name_position(path), false));
        named.is_some_and(|named| self.emitter.world.def(named.targets[0]).kind != DefKind::Variant)
    }
}
