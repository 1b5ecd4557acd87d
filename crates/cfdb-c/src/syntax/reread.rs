//! The other reading of code that a grammar cannot parse without knowing which names are types.

use super::{Expr, ExprKind, Name, Path, Pos, Signature, Span, Type, Variable};

/// The expression that is spelt like a type: `f(x)`, `a[i]` or `a`.
pub(crate) fn as_value(ty: &Type) -> Option<Expr> {
    let (kind, start) = match ty {
        Type::Named(path) if matches!(path.name().text.as_str(), "true" | "false") => {
            (ExprKind::Truth(path.name().text.clone()), path.name().at)
        }
        Type::Named(path) => {
            (ExprKind::Path(path.clone()), path.qualifier.first().unwrap_or(&path.last).name.at)
        }
        Type::Value(value) => return Some(Expr::clone(value)),
        Type::Array(element, Some(index)) => {
            let element = as_value(element)?;
            let span = Span { start: element.span.start, end: Pos(index.span.end.0 + 1) };
            return Some(Expr {
                kind: ExprKind::Index(Box::new(element), index.span.start, index.clone()),
                span,
            });
        }
        Type::Function(signature) => {
            let callee = as_value(&signature.returns)?;
            let end = signature.params.last().map_or(callee.span.end.0 + 2, |last| last.span.end.0 + 1);
            let span = Span { start: callee.span.start, end: Pos(end) };
            let kind = match (callee.constant(), &signature.params[..]) {
                (Some("sizeof" | "alignof"), [operand]) => ExprKind::Measure(operand.ty.clone(), None),
                _ => ExprKind::Call(Box::new(callee), arguments(signature)?),
            };
            return Some(Expr { kind, span });
        }
        _ => return None,
    };
    let last = ty.path()?.name();
    Some(Expr { kind, span: Span { start, end: Pos(last.at.0 + last.text.len() as u32) } })
}

/// The expression that is spelt like a declaration: `a * b`, `a & b`, `f(x)` or `f(*p)`.
pub(crate) fn declaration_as_value(variable: &Variable) -> Option<Expr> {
    let Variable { name, ty, span, .. } = variable;
    if name.text.is_empty() {
        return Some(Expr { span: *span, ..as_value(ty)? });
    }
    let right = as_value(&Type::Named(Box::new(Path::of(name.clone()))))?;
    let (operator, left) = match ty {
        Type::Pointer(left) => ("*", left),
        Type::Reference(left, is_double) => (if *is_double { "&&" } else { "&" }, left),
        _ => return None,
    };
    let operator = Name { text: operator.into(), at: name.at };
    Some(Expr { kind: ExprKind::Binary(operator, Box::new(as_value(left)?), Box::new(right)), span: *span })
}

/// The expression that is spelt like the prototype `a * name(b)`.
pub(crate) fn prototype_as_value(name: &Name, ty: &Type) -> Option<Expr> {
    let Type::Function(signature) = ty else { return None };
    let (Type::Pointer(left) | Type::Reference(left, _)) = &signature.returns else { return None };
    let left = as_value(left)?;
    let (span, operator) = (Span { end: name.at, ..left.span }, Name { text: "*".into(), at: left.span.end });
    let right = call(&Path::of(name.clone()), signature, Span { start: name.at, end: name.at })?;
    Some(Expr { kind: ExprKind::Binary(operator, Box::new(left), Box::new(right)), span })
}

/// The arguments that are spelt like a function's parameters.
pub(super) fn arguments(signature: &Signature) -> Option<Vec<Expr>> {
    signature.params.iter().map(declaration_as_value).collect()
}

/// The call that is spelt like a prototype without a type.
pub(super) fn call(callee: &Path, signature: &Signature, span: Span) -> Option<Expr> {
    let callee = as_value(&Type::Named(Box::new(callee.clone())))?;
    Some(Expr { kind: ExprKind::Call(Box::new(callee), arguments(signature)?), span })
}

/// The name in parentheses that `(name)(x)->y` starts with, which makes all of it a cast if it is a type.
pub(crate) fn leading_name(expr: &Expr) -> Option<&Path> {
    let (ExprKind::Member(head, ..) | ExprKind::Index(head, ..) | ExprKind::Call(head, _)) = &expr.kind
    else {
        return None;
    };
    match &head.kind {
        ExprKind::Call(callee, args)
            if args.len() == 1 && matches!(callee.kind, ExprKind::Parenthesized(_)) =>
        {
            if let ExprKind::Path(path) = &callee.bare().kind { Some(path) } else { None }
        }
        _ => leading_name(head),
    }
}

/// The same expression without its [`leading_name`].
pub(crate) fn without_leading_name(mut expr: Expr) -> Expr {
    match &mut expr.kind {
        ExprKind::Call(callee, args)
            if matches!(callee.kind, ExprKind::Parenthesized(_)) && args.len() == 1 =>
        {
            expr.kind = ExprKind::Parenthesized(Box::new(args.remove(0)));
        }
        ExprKind::Member(head, ..) | ExprKind::Index(head, ..) | ExprKind::Call(head, _) => {
            **head = without_leading_name(Expr::clone(head))
        }
        _ => {}
    }
    expr
}

/// What `(value) operand` is, if it is no cast: a call, or a binary operation.
pub(crate) fn cast_as_value(value: Expr, operand: &Expr) -> Expr {
    let span = Span { start: value.span.start, end: operand.span.end };
    let before = |value, first: &Expr| Box::new(cast_as_value(value, first));
    let kind = match &operand.kind {
        ExprKind::Parenthesized(list) => {
            let (mut arguments, mut rest) = (Vec::new(), &**list);
            while let ExprKind::Binary(operator, first, others) = &rest.kind
                && operator.text == ","
            {
                arguments.push(Expr::clone(first));
                rest = others;
            }
            arguments.push(rest.clone());
            ExprKind::Call(Box::new(value), arguments)
        }
        ExprKind::Member(object, arrow, name) => {
            ExprKind::Member(before(value, object), *arrow, name.clone())
        }
        ExprKind::Index(object, at, index) => ExprKind::Index(before(value, object), *at, index.clone()),
        ExprKind::Call(callee, arguments) => ExprKind::Call(before(value, callee), arguments.clone()),
        ExprKind::Unary(operator, right) => {
            ExprKind::Binary(operator.clone(), Box::new(value), right.clone())
        }
        // A sign is a part of a number.
        _ => ExprKind::Binary(
            Name { text: "+".into(), at: operand.span.start },
            Box::new(value),
            Box::new(operand.clone()),
        ),
    };
    Expr { kind, span }
}
