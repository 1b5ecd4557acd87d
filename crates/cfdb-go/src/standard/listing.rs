//! The qnames that the standard library defines, promoted members included.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{BUILTIN, package};
use crate::project::{Package, Symbol};
use crate::syntax::{DeclKind, Expr, ExprKind, InterfacePart, is_exported};

/// How deep types are embedded in the standard library, at most.
const MAX_DEPTH: usize = 8;

/// All the qnames in a package; `None` if it is no standard one.
pub(crate) fn qnames(path: &str) -> Option<BTreeSet<String>> {
    let (package, mut all) = (package(path)?, BTreeSet::new());
    for symbol in package.declared("", None).iter().map(|&place| package.symbol(place)) {
        let (qname, mut members) = (symbol.qname(), BTreeSet::new());
        add_members(&symbol, &mut members, true, MAX_DEPTH);
        all.extend(members.iter().filter(|name| is_exported(name)).map(|name| format!("{qname}.{name}")));
        all.insert(qname);
    }
    Some(all)
}

/// The qname of the type that a standard alias stands for.
pub(crate) fn aliased(path: &str, name: &str) -> Option<String> {
    let mut symbol = declared(&package(path)?, name)?;
    let original = symbol.clone();
    while let DeclKind::Type { is_alias: true, ty, .. } = &symbol.decl().kind {
        symbol = named_by(&symbol, ty)?;
    }
    (symbol != original).then(|| symbol.qname())
}

fn add_members(symbol: &Symbol, members: &mut BTreeSet<String>, has_methods: bool, depth: usize) {
    let (DeclKind::Type { is_alias, ty, .. }, 1..) = (&symbol.decl().kind, depth) else { return };
    let package = symbol.package();
    let methods = package.declared(&symbol.entry().name, None).iter().filter(|_| has_methods);
    members.extend(methods.map(|&place| package.symbol(place).entry().name.to_string()));
    let mut embedded = Vec::new();
    match &ty.kind {
        ExprKind::StructType(fields) => {
            embedded.extend(fields.iter().filter(|field| field.names.is_empty()).map(|field| &field.ty));
            let names = fields
                .iter()
                .flat_map(|field| &field.names)
                .chain(embedded.iter().filter_map(|ty| Some(ty.type_name()?.0)));
            members.extend(names.map(|name| name.text.to_string()));
        }
        ExprKind::InterfaceType(parts) => {
            for part in parts {
                match part {
                    InterfacePart::Method { name, .. } => drop(members.insert(name.text.to_string())),
                    InterfacePart::Embedded(ty) => embedded.push(ty),
                }
            }
        }
        _ => named_by(symbol, ty).iter().for_each(|other| add_members(other, members, *is_alias, depth - 1)),
    }
    embedded
        .into_iter()
        .filter_map(|ty| named_by(symbol, ty))
        .for_each(|other| add_members(&other, members, true, depth - 1));
}

/// The declaration of a type that another names. The index gives each import an alias.
fn named_by(user: &Symbol, ty: &Expr) -> Option<Symbol> {
    match &ty.kind {
        ExprKind::Unary(_, inner) | ExprKind::Index(inner, _) => named_by(user, inner),
        ExprKind::Name(name) => {
            declared(user.package(), &name.text).or_else(|| declared(&package(BUILTIN)?, &name.text))
        }
        ExprKind::Selector(alias, name) => {
            let (_, path) = user.file.outline.imports.iter().find(|(own, _)| alias.is(own))?;
            declared(&package(path)?, &name.text)
        }
        _ => None,
    }
}

fn declared(package: &Arc<Package>, name: &str) -> Option<Symbol> {
    package.declared("", Some(name)).first().map(|&place| package.symbol(place))
}
