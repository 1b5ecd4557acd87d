//! A written type as text that does not depend on how it was imported or aliased, and as the items
//! that it names.

use cfdb_core::Id;

use super::Emitter;
use super::identity::primitive_id;
use crate::check::{Entity, Type};
use crate::program::{At, PRELUDE};
use crate::summary::{
    Annotation, DeclId, DeclKind, ExprId, ExprKind, ItemKind, LiteralKind, Meaning, Tables, Ty, TyId,
};

/// An alias is left as its name below this many others, or if it stands for a longer text.
const MAX_ALIAS_DEPTH: usize = 4;
const MAX_EXPANSION: usize = 200;
/// How many aliases one type is followed through for the items that it names.
const MAX_ALIASES: usize = 32;

/// The text of each type parameter of the alias that is being expanded.
type Arguments = Vec<(At<DeclId>, String)>;

impl<'p> Emitter<'p> {
    pub(super) fn normalized(&mut self, annotation: &Annotation) -> String {
        self.text(self.at(annotation.ty), &Vec::new(), 0)
    }

    /// Every type that is named inside an annotation, through aliases.
    pub(super) fn types_inside(&mut self, annotation: &Annotation) -> Vec<Id> {
        let program = self.program;
        let (mut ids, mut aliases) = (Vec::new(), Vec::new());
        let mut pending = vec![(self.file, annotation.parts.clone())];
        while let Some((file, parts)) = pending.pop() {
            for ty in parts.map(|ty| &program[file.at(TyId(ty))]) {
                match ty {
                    Ty::Primitive(name) => {
                        self.output.outside.primitives.insert(name.clone());
                        ids.push(primitive_id(name));
                    }
                    Ty::Named { name, .. } => {
                        ids.extend(self.items_named(file.at(*name), ItemKind::Interface));
                        let alias = self.expandable_alias(file.at(*name));
                        if let Some((alias, _)) = alias.filter(|(alias, _)| !aliases.contains(alias))
                            && aliases.len() < MAX_ALIASES
                        {
                            aliases.push(alias);
                            pending.push((alias.file, program.types_inside(alias)));
                        }
                    }
                    _ => {}
                }
            }
        }
        ids.sort();
        ids.dedup();
        ids
    }

    /// A short name for the type of a method's receiver.
    pub(super) fn receiver_text(&mut self, receiver: At<ExprId>) -> String {
        let ty = self.checker.type_of(receiver);
        self.type_text(&ty, 0)
    }

    pub(super) fn type_text(&mut self, ty: &Type, depth: usize) -> String {
        let program = self.program;
        let mut each =
            |types: &[Type]| types.iter().map(|ty| self.type_text(ty, depth + 1)).collect::<Vec<_>>();
        match ty {
            Type::Primitive(name) => name.to_string(),
            Type::Text(_) => "string".to_owned(),
            Type::Instance(decl, args) if depth < 2 => generic(&program[*decl].name, &each(args)),
            Type::Instance(decl, _) | Type::Param(decl) | Type::This(decl) => program[*decl].name.to_string(),
            Type::Static(decl) => format!("typeof {}", program[*decl].name),
            Type::Shape(shape, _) => {
                let owner = program[*shape]
                    .members
                    .first()
                    .map(|&member| &program[shape.file.at(program[shape.file.at(member)].parent)]);
                owner
                    .filter(|owner| owner.kind == DeclKind::Alias)
                    .map(|owner| owner.name.to_string())
                    .unwrap_or_default()
            }
            Type::Tuple(_) => "Array".to_owned(),
            Type::Join(parts) if depth == 0 && parts.len() <= 8 => {
                // A package's type is called as the workspace writes it.
                let is_path = |part: &&Type| matches!(part, Type::Extern(path, Some(_)) if path.is_declared);
                let paths: Vec<Type> = parts.iter().filter(is_path).cloned().collect();
                let mut names = each(if paths.is_empty() { &parts[..] } else { &paths[..] });
                names.retain(|name| !name.is_empty());
                names.dedup();
                names.join(" | ")
            }
            Type::Extern(path, Some(args)) if depth < 2 => generic(path.name(), &each(args)),
            Type::Extern(path, Some(_)) => path.name().to_owned(),
            Type::Made(function, call) => {
                let args =
                    program.summary(call.file).call(call.id).into_iter().flat_map(|call| &call.type_args);
                let args: Vec<String> =
                    args.map(|&arg| self.text(call.file.at(arg), &Vec::new(), MAX_ALIAS_DEPTH)).collect();
                format!("{}()", generic(function.name(), &args))
            }
            _ => String::new(),
        }
    }

    fn text(&mut self, ty: At<TyId>, arguments: &Arguments, depth: usize) -> String {
        let (program, file) = (self.program, ty.file);
        let mut each = |types: &[TyId]| {
            types.iter().map(|&ty| self.text(file.at(ty), arguments, depth)).collect::<Vec<_>>()
        };
        match &program[ty] {
            Ty::Computed { .. } => String::new(),
            Ty::Opaque(text) | Ty::Primitive(text) | Ty::Shape { text, .. } | Ty::Like { text, .. } => {
                text.to_string()
            }
            Ty::Literal(literal) => match &program[file.at(*literal)].kind {
                ExprKind::Literal { kind: LiteralKind::String, text } => format!("{:?}", text.as_str()),
                ExprKind::Literal { text, .. } => text.to_string(),
                _ => String::new(),
            },
            Ty::This(_) => "this".to_owned(),
            Ty::Query(value) => format!("typeof {}", program.summary(file).last_name(*value).unwrap_or("_")),
            Ty::Array(element) => generic("Array", &each(&[*element])),
            Ty::Tuple(elements) => format!("[{}]", each(elements).join(", ")),
            Ty::Union(types) => each(types).join(" | "),
            Ty::Intersection(types) => each(types).join(" & "),
            Ty::Indexed { object, index } => each(&[*object, *index]).join("[") + "]",
            Ty::Named { name, args } => {
                let args = each(args);
                self.named_text(file.at(*name), args, arguments, depth)
            }
        }
    }

    fn named_text(
        &mut self,
        name: At<ExprId>,
        args: Vec<String>,
        arguments: &Arguments,
        depth: usize,
    ) -> String {
        let program = self.program;
        if let Some((alias, value)) = self.expandable_alias(name).filter(|_| depth < MAX_ALIAS_DEPTH) {
            let params = program[alias].type_params.iter().map(|&param| alias.file.at(param));
            // A longer union cannot fit, and is not worth the time.
            if program.types_inside(alias).len() < MAX_EXPANSION / 4 {
                let text = self.text(
                    alias.file.at(value.ty),
                    &params.zip(args.iter().cloned()).collect(),
                    depth + 1,
                );
                if text.len() <= MAX_EXPANSION {
                    return text;
                }
            }
        }
        let found = self.checker.find(name);
        match self.checker.with_meaning(&found, Meaning::Type).first() {
            Some(Entity::Decl(decl)) => match arguments.iter().find(|(param, _)| param == decl) {
                Some((_, text)) => text.clone(),
                None => generic(&program[*decl].name, &args),
            },
            Some(Entity::Extern(path)) if !path.path.is_empty() => generic(path.name(), &args),
            _ => generic(program.summary(name.file).last_name(name.id).unwrap_or_default(), &args),
        }
    }

    /// The alias that a name stands for, unless it declares members of its own as a struct does.
    fn expandable_alias(&mut self, name: At<ExprId>) -> Option<(At<DeclId>, &'p Annotation)> {
        let program = self.program;
        self.checker.find(name).entities().find_map(|entity| {
            let Entity::Decl(alias) = *entity else { return None };
            let is_alias = alias.file != PRELUDE && program[alias].kind == DeclKind::Alias;
            let value = program[alias].annotation.as_ref().filter(|_| is_alias)?;
            let declares = |ty| match &program[alias.file.at(TyId(ty))] {
                Ty::Shape { shape, .. } => !program[alias.file.at(*shape)].members.is_empty(),
                ty => matches!(ty, Ty::Like { .. }),
            };
            (!program.types_inside(alias).any(declares)).then_some((alias, value))
        })
    }
}

fn generic(name: &str, args: &[String]) -> String {
    if args.iter().all(String::is_empty) {
        return name.to_owned();
    }
    let args: Vec<&str> = args.iter().map(|arg| if arg.is_empty() { "_" } else { arg }).collect();
    format!("{name}<{}>", args.join(", "))
}
