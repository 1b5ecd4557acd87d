//! The types that the standard library hands back, so that a value is followed through its containers and pointers.
//!
//! An iterator is taken for a pointer to its element.

use std::rc::Rc;

use cfdb_extract::body::Sink;

use super::outside::{Extern, ExternKind};
use super::traits;
use super::ty::{OutsideType, Ty};
use crate::standard::{self, Kind};

/// What `sought` has for the type of a value that outside code made.
pub(crate) const FOREIGN: &str = "<outside>";

const STRING: &str = "std::basic_string";
const SEQUENCES: &[&str] = &[
    "vector",
    "deque",
    "list",
    "forward_list",
    "array",
    "span",
    "initializer_list",
    "valarray",
    "stack",
    "queue",
    "priority_queue",
];
const SETS: &[&str] = &["set", "multiset", "unordered_set", "unordered_multiset"];
const MAPS: &[&str] = &["map", "multimap", "unordered_map", "unordered_multimap"];
const HOLDERS: &[&str] = &["unique_ptr", "shared_ptr", "auto_ptr", "optional", "expected"];
const STRINGS: &[&str] = &["basic_string", "basic_string_view"];

impl OutsideType {
    /// Its name in `std`, or `""`.
    fn name(&self) -> &str {
        self.qname.strip_prefix("std::").unwrap_or_default()
    }

    fn arg(&self, position: usize) -> Ty {
        self.args.get(position).cloned().unwrap_or_default()
    }

    /// What a loop over it gives.
    pub fn element(&self) -> Option<Ty> {
        match self.name() {
            name if SEQUENCES.contains(&name) => Some(self.arg(0)),
            name if SETS.contains(&name) => Some(self.arg(0).const_if(true)),
            name if MAPS.contains(&name) => {
                Some(Ty::standard("std::pair", vec![self.arg(0).const_if(true), self.arg(1)]))
            }
            name if STRINGS.contains(&name) => {
                Some(self.args.first().cloned().unwrap_or(Ty::Primitive("char")))
            }
            _ => None,
        }
    }

    /// What `*` and `->` lead to.
    pub fn pointee(&self) -> Option<Ty> {
        match (self.name(), self.args.first().map(Ty::bare)) {
            ("atomic", Some(Ty::Pointer(pointee))) => Some(Ty::clone(pointee)),
            ("reverse_iterator" | "move_iterator", Some(Ty::Pointer(pointee))) => Some(Ty::clone(pointee)),
            (name, _) => HOLDERS.contains(&name).then(|| self.arg(0)),
        }
    }

    /// What `[]` gives.
    pub fn indexed(&self, is_const: bool) -> Option<Ty> {
        match (self.name(), self.args.first()) {
            ("unique_ptr" | "shared_ptr", Some(Ty::Pointer(element))) => Some(Ty::clone(element)),
            (name, _) if MAPS.contains(&name) => Some(self.arg(1).const_if(is_const)),
            _ => self.element().map(|element| element.const_if(is_const)),
        }
    }

    /// The types of a structured binding.
    pub fn parts(&self) -> &[Ty] {
        if matches!(self.name(), "pair" | "tuple") { &self.args } else { &[] }
    }

    pub fn is_string(&self) -> bool {
        STRINGS.contains(&self.name())
    }

    /// Whether it is known to be a class that turns into no number or pointer unasked.
    pub fn is_plain_class(&self) -> bool {
        let name = self.name();
        [SEQUENCES, SETS, MAPS, HOLDERS, STRINGS, &["pair", "tuple", "function", "weak_ptr"]]
            .iter()
            .any(|all| all.contains(&name))
            || name.ends_with("stream")
    }

    pub fn derives_from(&self, base: &str) -> bool {
        fn derives(qname: &str, base: &str, depth: u8) -> bool {
            let bases = standard::get(qname)
                .filter(|entry| entry.kind == Kind::Type && depth < 8)
                .map_or("", |entry| entry.related);
            bases.split_whitespace().any(|it| it == base || derives(it, base, depth + 1))
        }
        derives(&self.qname, base, 0)
    }
}

pub(super) fn named_type(item: &Extern, args: Vec<Ty>) -> Ty {
    // As a template's argument, a value reads like a type.
    if item.qname.starts_with("std::is_") && item.qname.ends_with("_v") {
        return variable(item, &args);
    }
    if !item.is_standard {
        return Ty::Outside(Rc::new(OutsideType { qname: item.qname.clone(), args, is_standard: false }));
    }
    let name = item.qname.trim_start_matches("std::");
    if let Some(ty) = name.strip_suffix("_t").and_then(|name| traits::ty(name, &args)) {
        return ty;
    }
    // The sizes are those of 64-bit Linux.
    Ty::Primitive(match name {
        "size_t" | "uint64_t" | "uintptr_t" | "uintmax_t" => "unsigned long",
        "ssize_t" | "ptrdiff_t" | "int64_t" | "intptr_t" | "intmax_t" | "off_t" | "time_t" | "streamsize" => {
            "long"
        }
        "uint32_t" | "mode_t" => "unsigned int",
        "int32_t" | "pid_t" => "int",
        "uint16_t" => "unsigned short",
        "int16_t" => "short",
        "uint8_t" => "unsigned char",
        "int8_t" => "signed char",
        "nullptr_t" => return Ty::Null,
        "true_type" | "false_type" => {
            return Ty::standard(
                "std::integral_constant",
                vec![Ty::BOOL, traits::constant(Some(name == "true_type"))],
            );
        }
        "wstring" | "wstring_view" => return Ty::standard(STRING, vec![Ty::Primitive("wchar_t")]),
        _ if item.kind != ExternKind::Alias => return Ty::standard(&item.qname, args),
        _ => {
            return match related(&item.qname) {
                Some(class) => Ty::standard(class, args),
                None if args.iter().any(Ty::may_be_own) => Ty::Unknown,
                None => Ty::Foreign,
            };
        }
    })
}

/// The one class that the index gives as what a name stands for, returns or holds.
fn related(qname: &str) -> Option<&'static str> {
    let related = standard::get(qname)?.related;
    standard::get(related).filter(|entry| entry.kind == Kind::Type).map(|entry| entry.qname)
}

/// The type of a field, what a member type stands for, or what a method returns.
pub(super) fn member(owner: &Rc<OutsideType>, is_const: bool, name: &str, kind: ExternKind) -> Ty {
    let (class, whole) = (owner.name(), Ty::Outside(Rc::clone(owner)));
    let element = |is_const: bool| owner.element().map(|element| element.const_if(is_const));
    let known = match name {
        _ if !owner.is_standard => None,
        "value" if class.starts_with("is_") || class == "integral_constant" => {
            Some(traits::constant(traits::value(class, &owner.args)))
        }
        "first" if class == "pair" => Some(owner.arg(0).const_if(is_const)),
        "second" if class == "pair" => Some(owner.arg(1).const_if(is_const)),
        "size" | "length" | "capacity" | "count" | "size_type" | "npos" if owner.element().is_some() => {
            Some(Ty::SIZE)
        }
        "empty" | "contains" | "has_value" | "good" | "eof" | "fail" => Some(Ty::BOOL),
        "c_str" | "what" => Some(element(true).unwrap_or(Ty::Primitive("char").const_if(true)).pointer()),
        "substr" | "append" | "assign" | "insert" | "erase" | "replace" if owner.is_string() => {
            Some(whole.clone())
        }
        "find" | "rfind" if owner.is_string() => Some(Ty::SIZE),
        "str" | "string" | "message" => Some(Ty::standard(STRING, Vec::new())),
        "insert" | "emplace" | "try_emplace" | "insert_or_assign"
            if (MAPS.contains(&class) || SETS.contains(&class)) && !class.contains("multi") =>
        {
            element(false).map(|element| Ty::standard("std::pair", vec![element.pointer(), Ty::BOOL]))
        }
        "rbegin" | "rend" | "reverse_iterator" | "crbegin" | "crend" | "const_reverse_iterator" => {
            element(is_const || name.starts_with('c'))
                .map(|element| Ty::standard("std::reverse_iterator", vec![element.pointer()]))
        }
        "begin" | "end" | "find" | "lower_bound" | "upper_bound" | "erase" | "insert" | "emplace"
        | "data" | "iterator" | "pointer" => element(is_const).map(Ty::pointer),
        "cbegin" | "cend" | "const_iterator" => element(true).map(Ty::pointer),
        "equal_range" => {
            element(is_const).map(|element| Ty::standard("std::pair", vec![element.pointer(); 2]))
        }
        "front" | "back" | "top" | "emplace_back" | "emplace_front" | "reference" => {
            element(is_const).map(|it| it.reference(false))
        }
        "const_reference" => element(true).map(|it| it.reference(false)),
        "value_type" => element(false).or(owner.pointee()),
        "key_type" | "element_type" => Some(owner.arg(0)),
        "mapped_type" => Some(owner.arg(1)),
        "at" => owner.indexed(is_const).map(|it| it.reference(false)),
        "get" | "release" if class.ends_with("_ptr") => Some(owner.arg(0).pointer()),
        "get" | "value" | "value_or" | "load" | "exchange" | "emplace_value" if !owner.args.is_empty() => {
            Some(owner.arg(0))
        }
        "lock" if class == "weak_ptr" => Some(Ty::standard("std::shared_ptr", owner.args.clone())),
        "shared_from_this" => Some(Ty::standard("std::shared_ptr", owner.args.clone())),
        "type" => traits::ty(class, &owner.args),
        _ => None,
    };
    known.unwrap_or_else(|| {
        let class = standard::member(&owner.qname, name)
            .filter(|_| owner.is_standard)
            .and_then(|entry| related(entry.qname));
        match class {
            _ if whole.may_be_own() => Ty::Unknown,
            _ if kind == ExternKind::Type => Ty::standard(&format!("{}::{name}", owner.qname), Vec::new()),
            Some(class) => Ty::standard(class, Vec::new()),
            None => Ty::Foreign,
        }
    })
}

/// The type of an outside variable or constant.
pub(super) fn variable(item: &Extern, args: &[Ty]) -> Ty {
    match item.qname.as_str() {
        qname if qname.starts_with("std::is_") => {
            traits::constant(traits::value(qname["std::".len()..].trim_end_matches("_v"), args))
        }
        "NULL" => Ty::Null,
        "errno" | "__LINE__" => Ty::INT,
        "__FILE__" | "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__" => {
            Ty::Primitive("char").const_if(true).pointer()
        }
        qname if item.is_standard => {
            related(qname).map_or(Ty::Foreign, |class| Ty::standard(class, Vec::new()))
        }
        // A header that is missing may have declared it with a type of the workspace.
        _ => Ty::Unknown,
    }
}

/// What an outside function returns.
pub(super) fn result(item: &Extern, given: &[Ty], args: &[Ty]) -> Ty {
    let (first, explicit) = (args.first().cloned().unwrap_or_default(), given.first().cloned());
    let holder = |name| Ty::standard(name, given.to_vec());
    let inner = if let Ty::Outside(outside) = first.bare() { Some(Rc::clone(outside)) } else { None };
    let known = match item.qname.strip_prefix("std::").unwrap_or(&item.qname) {
        _ if !item.is_standard => None,
        "move" if args.len() == 1 => Some(first.reference(true)),
        "forward" | "declval" | "any_cast" | "bit_cast" => explicit,
        "min" | "max" | "clamp" | "exchange" | "next" | "prev" | "find" | "find_if" | "lower_bound"
        | "upper_bound" | "min_element" | "max_element" | "remove_if" | "ref" | "launder"
        | "__builtin_expect" => explicit.or(Some(first.bare().clone())),
        "addressof" => Some(first.pointer()),
        "make_unique" => Some(holder("std::unique_ptr")),
        "make_shared"
        | "allocate_shared"
        | "static_pointer_cast"
        | "dynamic_pointer_cast"
        | "const_pointer_cast" => Some(holder("std::shared_ptr")),
        "make_pair" => Some(Ty::standard("std::pair", args.iter().map(|arg| arg.bare().clone()).collect())),
        "make_tuple" => Some(Ty::standard("std::tuple", args.iter().map(|arg| arg.bare().clone()).collect())),
        "get" => match explicit {
            Some(Ty::Constant(index)) => {
                inner.and_then(|it| it.args.get(index.parse::<usize>().ok()?).cloned())
            }
            other => other,
        },
        "get_if" => explicit.map(Ty::pointer),
        "begin" | "end" => inner.and_then(|it| it.element()).map(Ty::pointer),
        "to_string" => Some(Ty::standard(STRING, Vec::new())),
        "strlen" => Some(Ty::SIZE),
        "strerror" | "getenv" | "strdup" => Some(Ty::Primitive("char").pointer()),
        _ => None,
    };
    known.unwrap_or_else(|| match related(&item.qname).filter(|_| item.is_standard) {
        // C's functions return no type that they are given.
        _ if given.iter().chain(args).any(Ty::may_be_own)
            && (!item.is_standard || item.qname.starts_with("std::")) =>
        {
            Ty::Unknown
        }
        Some(class) if item.qname.starts_with("std::") => Ty::standard(class, Vec::new()),
        Some(class) => Ty::standard(class, Vec::new()).pointer(),
        None if item.is_standard => Ty::Foreign,
        None => Ty::Unknown,
    })
}

/// Whether an algorithm calls the function that it is given with elements of its first range, and nothing else.
pub(super) fn visits_elements(item: &Extern) -> bool {
    const NAMES: &[&str] = &[
        "for_each",
        "sort",
        "stable_sort",
        "all_of",
        "any_of",
        "none_of",
        "min_element",
        "max_element",
        "partition",
        "unique",
        "find_if_not",
    ];
    item.qname.strip_prefix("std::").is_some_and(|name| NAMES.contains(&name) || name.ends_with("_if"))
}

/// The type that a function or a method builds from its arguments.
pub(super) fn built(item: &Extern, given: &[Ty], receiver: Option<&Ty>) -> Option<Ty> {
    match (item.qname.rsplit("::").next()?, receiver.map(Ty::bare)) {
        ("make_unique" | "make_shared", None) => given.first().cloned(),
        ("emplace_back" | "emplace_front", Some(Ty::Outside(owner))) => owner.element(),
        _ => None,
    }
}

/// The kind of a call that ends the trace of a value.
pub(super) fn sink(item: &Extern) -> Option<Sink> {
    let (name, is_member) = (item.qname.rsplit("::").next()?, item.kind == ExternKind::Method);
    match name {
        "push_back" | "push_front" | "push" | "emplace_back" | "emplace" | "insert" | "erase" | "append"
            if is_member =>
        {
            Some(Sink::Mutation)
        }
        "printf" | "fprintf" | "dprintf" | "puts" | "fputs" | "fputc" | "fwrite" | "write" | "pwrite"
        | "syslog" => Some(Sink::Write),
        "send" | "sendto" | "connect" if item.is_standard => Some(Sink::ApiCall),
        _ => ["sqlite3_", "PQ", "mysql_", "curl_easy_"]
            .iter()
            .any(|start| name.starts_with(start))
            .then_some(Sink::ApiCall),
    }
}
