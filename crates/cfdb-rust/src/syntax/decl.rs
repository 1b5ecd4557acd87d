//! The declarations in a run of tokens. Bodies are skipped; one bad item does not spoil the others.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use syn::parse::Parse;

use super::attrs::{self, Attrs};
use super::lexer::SyntaxError;
use super::signature::{Anchor, Input, Lower, Path, Segment, Shape, Signature, Type};
use super::split::{self, Extent, Part};
use super::{Name, Region, Token, Tokens, bridge};

const MAX_NESTING: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum DefKind {
    Module,
    /// The scope of the items in a block.
    Block,
    Fn,
    Struct,
    Union,
    Enum,
    Variant,
    Trait,
    Impl,
    Alias,
    Const,
    Static,
    Macro,
    Primitive,
    Import,
    Glob,
    ExternCrate,
    /// A macro call in item position.
    Invocation,
    /// `extern { … }`, whose items belong to the module.
    ExternBlock,
}

#[derive(Debug)]
pub(crate) struct Decl {
    pub kind: DefKind,
    /// For an import, the name that it binds.
    pub name: Name,
    pub attrs: Attrs,
    pub signature: Arc<Signature>,
    pub extent: Extent,
    pub children: Vec<Decl>,
}

#[derive(Default)]
pub(crate) struct Decls {
    pub decls: Vec<Decl>,
    pub errors: Vec<SyntaxError>,
}

/// How much of the code matters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    Everything,
    /// Only what another crate can use.
    Interface,
}

/// The items in `range`, in which there must be nothing else.
pub(crate) fn items(tokens: &[Token], range: Range<usize>, detail: Detail) -> Decls {
    let mut reader = Reader { tokens, detail, errors: Vec::new(), depth: 0 };
    let decls = reader.list(range, Container::Module);
    Decls { decls, errors: reader.errors }
}

/// The items among the statements in `range`, without macro calls.
pub(crate) fn among_statements(tokens: &[Token], range: Range<usize>) -> Decls {
    let tokens = &tokens[..range.end];
    let mut reader = Reader { tokens, detail: Detail::Everything, errors: Vec::new(), depth: 0 };
    let (mut decls, mut at) = (Vec::new(), attrs::inner_end(tokens, range.start));
    while at < range.end {
        at = match split::item(tokens, at).filter(|extent| !is_invocation(tokens, extent)) {
            Some(extent) => reader.item(extent, Container::Module, &mut decls),
            None => statement_end(tokens, at),
        };
    }
    Decls { decls, errors: reader.errors }
}

/// The group that holds the fields or parameters of the struct, variant or function with this extent.
pub(crate) fn parts_group(tokens: &[Token], extent: &Extent) -> Option<usize> {
    let next = extent.name + 1;
    let next = if tokens.word(next) == "<" { split::angles_end(tokens, next) } else { next };
    if next < extent.end && tokens.word(next) == "(" { Some(next) } else { extent.body }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Container {
    Module,
    Trait,
    TraitImpl,
}

struct Reader<'a> {
    tokens: &'a [Token],
    detail: Detail,
    errors: Vec<SyntaxError>,
    depth: usize,
}

impl Reader<'_> {
    fn list(&mut self, range: Range<usize>, container: Container) -> Vec<Decl> {
        let tokens = &self.tokens[..range.end];
        let (mut decls, mut at) = (Vec::new(), range.start);
        let mut is_recovering = false;
        while at < range.end {
            let next = attrs::inner_end(tokens, at) + usize::from(tokens.word(at) == ";");
            if next > at {
                at = next;
            } else if let Some(extent) = split::item(tokens, at) {
                (at, is_recovering) = (self.item(extent, container, &mut decls), false);
            } else {
                let culprit = &tokens[attrs::outer_end(tokens, at).min(range.end - 1)];
                let end = statement_end(tokens, at);
                let region = self.region(at..end, culprit.place);
                match self.errors.last_mut().filter(|_| is_recovering) {
                    Some(error) => error.region.extend(region),
                    None => self
                        .errors
                        .push(SyntaxError { region, ..SyntaxError::new(culprit.place, "expected an item") }),
                }
                (at, is_recovering) = (end, true);
            }
        }
        decls
    }

    /// Returns the item's end.
    fn item(&mut self, extent: Extent, container: Container, decls: &mut Vec<Decl>) -> usize {
        let (tokens, start, end) = (self.tokens, extent.start, extent.end);
        let mut attrs = Attrs::default();
        attrs.read(tokens, extent.start..extent.head);
        if let Some(open) =
            extent.body.filter(|&open| tokens.word(open) == "{" && !is_invocation(tokens, &extent))
        {
            attrs.read(tokens, open + 1..attrs::inner_end(tokens, open + 1));
        }
        let is_value = matches!(tokens.word(extent.keyword), "fn" | "const" | "static")
            && tokens.word(extent.name) != "_";
        let is_public = tokens.word(extent.head) == "pub" && extent.qualifiers == extent.head + 1;
        let is_internal = attrs.cfg.is_test || (is_value && !is_public && container != Container::Trait);
        if self.detail == Detail::Interface && is_internal {
            return end;
        }
        let name = Segment::at(tokens, extent.name).name;
        let mut decl = Decl {
            kind: DefKind::Invocation,
            name,
            attrs,
            signature: Arc::default(),
            extent,
            children: Vec::new(),
        };
        self.depth += 1;
        let outcome = match tokens.word(decl.extent.keyword) {
            _ if self.depth > MAX_NESTING => {
                let message = format!("items nest more than {MAX_NESTING} levels deep");
                Err(SyntaxError {
                    is_limit: true,
                    ..SyntaxError::new(tokens[decl.extent.name].place, message)
                })
            }
            "use" => self.imports(&decl, decls),
            _ => self.fill(&mut decl).map(|()| decls.push(decl)),
        };
        self.depth -= 1;
        if let Err(error) = outcome {
            self.errors.push(SyntaxError { region: self.region(start..end, error.place), ..error });
        }
        end
    }

    /// Nobody is told of a dependency's errors.
    fn region(&self, range: Range<usize>, place: super::Place) -> Region {
        let tokens = self.tokens.get(range).filter(|_| self.detail == Detail::Everything);
        Region::of_tokens(tokens.unwrap_or_default(), place)
    }

    fn fill(&mut self, decl: &mut Decl) -> Result<(), SyntaxError> {
        // Positions inside a signature count from the start of its item.
        let Extent { start, keyword, end, body, name, qualifiers, .. } = decl.extent;
        let own = &self.tokens[start..end];
        let lower = Lower(own);
        let group = parts_group(self.tokens, &decl.extent).map(|open| open - start);
        let hollow: Vec<usize> = group.into_iter().chain(body.map(|open| open - start)).collect();
        let (header, inside) =
            (keyword - start..own.len(), body.map_or(0..0, |open| open + 1..self.tokens.after(open) - 1));
        let before_body = header.start..body.map_or(own.len() - 1, |body| body - start);
        let has = |word| self.tokens[qualifiers..keyword].iter().any(|token| token.is(word));
        let (is_async, is_unsafe) = (has("async"), has("unsafe"));

        let (kind, signature) = match own.word(header.start) {
            _ if is_invocation(self.tokens, &decl.extent) => {
                let paths = vec![Path::simple(own, header.start..name + 1 - start)];
                (DefKind::Invocation, Signature { paths, ..Signature::default() })
            }
            "fn" => {
                let parsed = bridge::parse_with(own, before_body, &hollow, syn::Signature::parse)?;
                let mut signature = Signature {
                    output: Some(lower.result(&parsed.output)),
                    ..lower.generics(&parsed.generics)
                };
                read_inputs(own, group, true, &mut signature)?;
                (DefKind::Fn, signature)
            }
            word @ ("struct" | "union" | "enum") => {
                let parsed = bridge::parse_with(own, header, &hollow, syn::DeriveInput::parse)?;
                let mut signature = lower.generics(&parsed.generics);
                if word == "enum" {
                    decl.children = self.variants(start, inside)?;
                    (DefKind::Enum, signature)
                } else {
                    read_inputs(own, group, false, &mut signature)?;
                    // Looking at the type of a hidden field could read a crate that nothing else needs.
                    let hidden = signature.inputs.iter_mut().filter(|field| !field.is_public);
                    hidden
                        .filter(|_| self.detail == Detail::Interface)
                        .for_each(|field| field.ty = Type::Infer);
                    (if word == "union" { DefKind::Union } else { DefKind::Struct }, signature)
                }
            }
            "trait" if body.is_none() => {
                let parsed = bridge::parse::<syn::ItemTraitAlias>(own, header)?;
                (
                    DefKind::Trait,
                    Signature { paths: lower.bounds(&parsed.bounds), ..lower.generics(&parsed.generics) },
                )
            }
            "trait" => {
                let parsed = bridge::parse_with(own, header, &hollow, syn::ItemTrait::parse)?;
                decl.children = self.list(inside, Container::Trait);
                (
                    DefKind::Trait,
                    Signature {
                        paths: lower.bounds(&parsed.supertraits),
                        ..lower.generics(&parsed.generics)
                    },
                )
            }
            "impl" => {
                let hollow = Vec::from_iter(body.map(|open| open - start));
                let parsed = bridge::parse_with(own, header, &hollow, syn::ItemImpl::parse)?;
                let container =
                    if parsed.trait_.is_some() { Container::TraitImpl } else { Container::Module };
                decl.children = self.list(inside, container);
                let signature = Signature {
                    output: Some(lower.ty(&parsed.self_ty)),
                    paths: parsed.trait_.iter().map(|(_, path, _)| lower.path(path)).collect(),
                    is_negative: parsed.trait_.as_ref().is_some_and(|(bang, ..)| bang.is_some()),
                    ..lower.generics(&parsed.generics)
                };
                (DefKind::Impl, signature)
            }
            "type" => {
                let parsed = bridge::parse::<syn::TraitItemType>(own, header.clone());
                (
                    DefKind::Alias,
                    match parsed {
                        Ok(parsed) => Signature {
                            output: parsed.default.map(|(_, ty)| lower.ty(&ty)),
                            paths: lower.bounds(&parsed.bounds),
                            ..lower.generics(&parsed.generics)
                        },
                        Err(_) => {
                            let parsed = bridge::parse::<syn::ItemType>(own, header)?;
                            Signature {
                                output: Some(lower.ty(&parsed.ty)),
                                ..lower.generics(&parsed.generics)
                            }
                        }
                    },
                )
            }
            word @ ("const" | "static") => {
                if own.word(name + 1 - start) != ":" {
                    return Err(SyntaxError::new(own[name - start].place, "expected `:` and a type"));
                }
                let output = Some(written_type(own, name + 2 - start..body.unwrap_or(end) - 1 - start)?);
                (
                    if word == "const" { DefKind::Const } else { DefKind::Static },
                    Signature { output, ..Signature::default() },
                )
            }
            // std's own form with a single rule; all of those are known by name.
            "macro" if group != body.map(|open| open - start) => (DefKind::Macro, Signature::default()),
            "macro_rules" | "macro" => {
                (DefKind::Macro, Signature { rules: self.tokens[inside].to_vec(), ..Signature::default() })
            }
            "extern" if body.is_none() => {
                let paths = vec![Path::simple(own, name - start..name + 1 - start)];
                if self.tokens.word(name + 1) == "as" {
                    decl.name = Segment::at(self.tokens, name + 2).name;
                }
                (DefKind::ExternCrate, Signature { paths, ..Signature::default() })
            }
            word => {
                decl.children = self.list(inside, Container::Module);
                (if word == "mod" { DefKind::Module } else { DefKind::ExternBlock }, Signature::default())
            }
        };
        (decl.kind, decl.signature) = (kind, Arc::new(Signature { is_async, is_unsafe, ..signature }));
        Ok(())
    }

    /// Positions inside a variant's signature count from `origin`, the start of its enum.
    fn variants(&self, origin: usize, range: Range<usize>) -> Result<Vec<Decl>, SyntaxError> {
        let variant = |range: Range<usize>| {
            let tokens = &self.tokens[..range.end];
            let name = attrs::outer_end(tokens, range.start);
            let body = matches!(tokens.word(name + 1), "(" | "{").then_some(name + 1);
            let rest = body.map_or(name + 1, |open| tokens.after(open));
            if !tokens.get(name).is_some_and(Token::is_ident) || !matches!(tokens.word(rest), "=" | "<end>") {
                return Err(SyntaxError::new(self.tokens[name].place, "expected a variant"));
            }
            let (mut attrs, mut signature) = (Attrs::default(), Signature::default());
            attrs.read(tokens, range.start..name);
            read_inputs(&tokens[origin..], body.map(|open| open - origin), false, &mut signature)?;
            let extent = Extent {
                start: range.start,
                head: name,
                qualifiers: name,
                keyword: name,
                name,
                body,
                end: range.end,
            };
            let name = tokens[name].text.clone();
            Ok(Decl {
                kind: DefKind::Variant,
                name,
                attrs,
                signature: Arc::new(signature),
                extent,
                children: Vec::new(),
            })
        };
        split::commas(self.tokens, range).into_iter().map(variant).collect()
    }

    fn imports(&self, whole: &Decl, decls: &mut Vec<Decl>) -> Result<(), SyntaxError> {
        let Extent { start, keyword, end, .. } = whole.extent;
        let own = &self.tokens[start..end];
        let mut pending = vec![(Path::default(), keyword + 1 - start..own.len() - 1)];
        while let Some((mut path, range)) = pending.pop() {
            let is_step = |at: &usize| (own[*at].is_ident() && !own[*at].is("as")) || own[*at].is(":");
            let stop = range.clone().find(|at| !is_step(at)).unwrap_or(range.end);
            let more = Path::simple(own, range.start..stop);
            let is_well_formed = split::path_end(&own[..stop], range.start) == Some(stop);
            if path.segments.is_empty() && matches!(path.anchor, Anchor::Relative) {
                path.anchor = more.anchor;
            }
            path.segments.extend(more.segments);
            let named_at = if own.word(stop) == "*" { stop } else { stop.saturating_sub(1) };
            if path.segments.len() > 1 && path.name() == "self" {
                path.segments.pop();
            }
            let (kind, name) = match (own[..range.end].word(stop), range.end - stop) {
                ("{", _) if own.after(stop) == range.end && path.segments.len() < MAX_NESTING => {
                    let trees = split::commas(own, stop + 1..range.end - 1);
                    pending.extend(trees.into_iter().rev().map(|tree| (path.clone(), tree)));
                    continue;
                }
                ("*", 1) => (DefKind::Glob, Name::new_static("*")),
                ("as", 2) if is_well_formed => (DefKind::Import, own[stop + 1].text.clone()),
                (_, 0) if is_well_formed => (DefKind::Import, path.name().into()),
                _ => return Err(SyntaxError::new(own[stop].place, "malformed `use`")),
            };
            decls.push(Decl {
                kind,
                name,
                attrs: whole.attrs.clone(),
                signature: Arc::new(Signature { paths: vec![path], ..Signature::default() }),
                extent: Extent { name: start + named_at, ..whole.extent },
                children: Vec::new(),
            });
        }
        Ok(())
    }
}

fn read_inputs(
    own: &[Token],
    group: Option<usize>,
    are_params: bool,
    signature: &mut Signature,
) -> Result<(), SyntaxError> {
    let Some(open) = group else {
        signature.shape = Shape::Unit;
        return Ok(());
    };
    signature.shape = if own.word(open) == "(" { Shape::Tuple } else { Shape::Named };
    for (position, part) in split::parts(own, open).into_iter().enumerate() {
        let is_self = are_params && !part.name.is_empty() && own.word(part.name.end - 1) == "self";
        let name = match signature.shape {
            _ if are_params => Name::default(),
            Shape::Named if part.name.len() == 1 => own[part.name.start].text.clone(),
            Shape::Tuple if part.name.is_empty() => position.to_string().into(),
            _ => return Err(SyntaxError::new(own[part.name.start].place, "expected a field")),
        };
        signature.has_self |= is_self;
        let ty = if is_self && part.ty.is_empty() {
            receiver(own, &part)
        } else {
            written_type(own, part.ty.clone())?
        };
        signature.inputs.push(Input {
            name,
            is_public: part.visibility.len() == 1,
            is_private: part.visibility.is_empty(),
            ty,
        });
    }
    Ok(())
}

fn receiver(own: &[Token], part: &Part) -> Type {
    let is_mut = own[part.name.clone()].iter().any(|token| token.is("mut"));
    match own.word(part.name.start) {
        "&" => Type::Ref { is_mut, to: Box::new(Type::named("Self")) },
        _ => Type::named("Self"),
    }
}

fn written_type(own: &[Token], range: Range<usize>) -> Result<Type, SyntaxError> {
    match own.get(range.clone()).unwrap_or_default() {
        [dot, _, _] if dot.is(".") => Ok(Type::Infer),
        // Most types are plain paths, which need no parser.
        [.., last] if !last.is("_") && split::path_end(&own[..range.end], range.start) == Some(range.end) => {
            Ok(Type::Path(Path::simple(own, range)))
        }
        _ => Ok(Lower(own).ty(&bridge::parse(own, range)?)),
    }
}

fn is_invocation(tokens: &[Token], extent: &Extent) -> bool {
    tokens.word(extent.name + 1) == "!"
        && tokens.word(extent.keyword) != "impl"
        && extent.body == Some(extent.name + 2)
}

/// The next position at which an item could start.
fn statement_end(tokens: &[Token], at: usize) -> usize {
    let last = tokens.trees(at).find(|&at| matches!(tokens.word(at), ";" | "{" | ""));
    last.map_or(tokens.len(), |last| tokens.after(last))
}
