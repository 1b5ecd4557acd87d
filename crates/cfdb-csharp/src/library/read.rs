//! Reads one line of the index.
//!
//! ```text
//! line       container ⇥ name ⇥ arity ⇥ kind and flags ⇥ type parameters ⇥ bases ⇥ members, with `;` between them
//! member     name, kind and flags, type parameters, type, parameters; with spaces between them
//! parameter  flags:name:type
//! type       12 (the type on that line), 12<a,b>, 'T, [1a (an array of that rank), *a, (x=a,y=b), or ?
//! ```
//!
//! Type parameters have `|` between them. Each is its marks, its name, and its constraints after `&`.

use cfdb_extract::driver::Aside;

use super::Entry;
use crate::outline::{
    Flag, Flags, Member, MemberKind, Param, Passing, TypeDecl, TypeKind, TypeName, TypeParam,
};

pub(super) fn declaration(entry: &Entry, is_nested: bool) -> TypeDecl {
    let mut cells = entry.rest.split('\t');
    let [letters, params, bases, members] = std::array::from_fn(|_| cells.next().unwrap_or_default());
    let mut members = Vec::from_iter(members.split_terminator(';').map(member));
    members.sort_by(|a, b| a.name.cmp(&b.name));
    TypeDecl {
        key: TypeDecl::key_of(entry.container, entry.name, entry.arity),
        name: entry.name.into(),
        kind: match letters.chars().next() {
            Some('S') => TypeKind::Struct,
            Some('I') => TypeKind::Interface,
            Some('E') => TypeKind::Enum,
            Some('D') => TypeKind::Delegate,
            _ => TypeKind::Class,
        },
        flags: flags(letters).with(Flag::Nested, is_nested),
        type_params: type_params(params),
        bases: bases.split_terminator(' ').map(whole_type).collect(),
        members: Aside(members),
        ..TypeDecl::default()
    }
}

fn member(text: &str) -> Member {
    let mut words = text.split(' ');
    let [name, letters, generics, ty] = std::array::from_fn(|_| words.next().unwrap_or_default());
    Member {
        name: name.into(),
        kind: match letters.chars().next() {
            Some('C') => MemberKind::Constructor,
            Some('P') => MemberKind::Property,
            Some('F') => MemberKind::Field,
            Some('K') => MemberKind::Constant,
            _ => MemberKind::Method,
        },
        flags: flags(letters),
        ty: whole_type(ty),
        type_params: type_params(generics),
        params: words.map(param).collect(),
        ..Member::default()
    }
}

fn param(text: &str) -> Param {
    let mut cells = text.split(':');
    let [letters, name, ty] = std::array::from_fn(|_| cells.next().unwrap_or_default());
    let passing = match letters.chars().next() {
        Some('r') => Passing::Ref,
        Some('o') => Passing::Out,
        Some('i') => Passing::In,
        _ => Passing::Value,
    };
    let (is_optional, is_params) = (letters.contains('d'), letters.contains('p'));
    Param { name: name.into(), ty: whole_type(ty), passing, is_optional, is_params, ..Param::default() }
}

fn flags(letters: &str) -> Flags {
    use Flag::{Extension, Obsolete, Open, Override, Protected, Public, Static, Virtual};
    let all = [
        ('s', Static),
        ('p', Protected),
        ('v', Virtual),
        ('o', Override),
        ('d', Obsolete),
        ('x', Extension),
        ('u', Open),
    ];
    let public = Flags::default().with(Public, !letters.contains('p'));
    all.into_iter().fold(public, |flags, (letter, flag)| flags.with(flag, letters.contains(letter)))
}

fn type_params(text: &str) -> Vec<TypeParam> {
    let read = text.split_terminator('|').map(|param| {
        let mut parts = param.split('&');
        let head = parts.next().unwrap_or_default();
        TypeParam {
            name: head.trim_start_matches(['+', '-', '$', '^']).into(),
            variance: i8::from(head.contains('+')) - i8::from(head.contains('-')),
            is_struct: head.contains('$'),
            is_class: head.contains('^'),
            constraints: parts.map(whole_type).collect(),
        }
    });
    read.collect()
}

fn whole_type(mut text: &str) -> TypeName {
    take_type(&mut text)
}

fn take_type(text: &mut &str) -> TypeName {
    if take(text, '\'') {
        TypeName::dotted(take_word(text))
    } else if take(text, '*') {
        TypeName::Pointer(Box::new(take_type(text)))
    } else if take(text, '[') {
        let rank = ('1'..='9').position(|digit| take(text, digit)).unwrap_or(0) as u8 + 1;
        TypeName::Array(Box::new(take_type(text)), rank)
    } else if take(text, '(') {
        TypeName::Tuple(take_list(text, ')', |text| {
            let name = take_word(text).into();
            take(text, '=');
            (name, take_type(text))
        }))
    } else if let Ok(number) = take_word(text).parse() {
        TypeName::Library(number, if take(text, '<') { take_list(text, '>', take_type) } else { Vec::new() })
    } else {
        take(text, '?');
        TypeName::Inferred
    }
}

fn take_list<T>(text: &mut &str, end: char, element: fn(&mut &str) -> T) -> Vec<T> {
    let mut all = vec![element(text)];
    while take(text, ',') {
        all.push(element(text));
    }
    take(text, end);
    all
}

fn take_word<'t>(text: &mut &'t str) -> &'t str {
    let word;
    (word, *text) =
        text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()));
    word
}

fn take(text: &mut &str, mark: char) -> bool {
    text.strip_prefix(mark).inspect(|rest| *text = rest).is_some()
}
