//! Types as facts spell them: without paths, and with aliases expanded.

use cfdb_core::Id;

use super::Emitter;
use crate::check::{Target, Ty, Type};
use crate::program::At;
use crate::summary::{Collection, DeclId, DeclKind, ExprId, ExprKind, Home};

/// How many parts of one annotation and its aliases are read.
const MAX_STEPS: usize = 200;

impl Emitter<'_> {
    pub(super) fn normalized(&mut self, annotation: At<ExprId>) -> String {
        self.spell(annotation, &mut { MAX_STEPS })
    }

    /// The items that an annotation names, also through aliases.
    pub(super) fn types_inside(&mut self, annotation: At<ExprId>) -> Vec<Id> {
        let (program, mut ids, mut pending) = (self.program, Vec::new(), vec![annotation]);
        for _ in 0..MAX_STEPS {
            let Some(expr) = pending.pop() else { break };
            pending.extend(self.parts(expr).into_iter().chain(self.alias_value(expr)));
            if program[expr].kind.name().is_some() {
                let found = self.checker.find(expr);
                let items = found
                    .hits
                    .iter()
                    .filter(|hit| !matches!(hit.target, Target::Decl(it) if program[it].is_field()));
                ids.extend(items.filter_map(|hit| self.node_of(hit, false)).map(|named| named.id));
            }
        }
        ids
    }

    /// Empty if it is not known.
    pub(super) fn type_text(&self, ty: &Type) -> String {
        let name = |decl: &At<DeclId>| self.program[*decl].name.as_str();
        let generic = |name: &str, args: &[Type]| {
            let args: Vec<String> = args.iter().map(|arg| self.type_text(arg)).collect();
            if args.iter().all(String::is_empty) {
                name.to_owned()
            } else {
                format!(
                    "{name}[{}]",
                    args.iter()
                        .map(|it| if it.is_empty() { "Any" } else { it })
                        .collect::<Vec<_>>()
                        .join(", ")
                )
            }
        };
        let parts = ty.parts().iter().map(|part| match part {
            Ty::None => Some("None".to_owned()),
            Ty::Text(_) => Some("str".to_owned()),
            Ty::Tuple(elements) => Some(generic("tuple", elements)),
            Ty::Instance(class, args) => Some(generic(name(class), args)),
            Ty::Class(class, _) | Ty::This { class, is_class: true } => {
                Some(format!("type[{}]", name(class)))
            }
            Ty::This { class: decl, .. } | Ty::Super(decl) | Ty::Var(decl) => Some(name(decl).to_owned()),
            Ty::Rows(model, None) => Some(format!("QuerySet[{}]", name(model))),
            Ty::Made(path) => path.rsplit('.').next().map(str::to_owned),
            _ => None,
        });
        let mut parts: Vec<String> = parts.collect::<Option<_>>().unwrap_or_default();
        parts.dedup();
        parts.join(" | ")
    }

    fn spell(&mut self, expr: At<ExprId>, steps: &mut usize) -> String {
        let Some(left) = steps.checked_sub(1) else { return "...".to_owned() };
        *steps = left;
        if let Some(value) = self.alias_value(expr) {
            return self.spell(value, steps);
        }
        let parts: Vec<String> = self.parts(expr).into_iter().map(|part| self.spell(part, steps)).collect();
        match (&self.program[expr].kind, &parts[..]) {
            (ExprKind::Subscript { .. }, [name, args]) => match name.as_str() {
                "Optional" => format!("{args} | None"),
                "Annotated" => args.clone(),
                // The arguments of an alias that was expanded.
                _ if name.contains(['[', '|']) => name.clone(),
                _ => format!("{name}[{args}]"),
            },
            (ExprKind::Binary { .. }, _) => parts.join(" | "),
            (ExprKind::Collection(Collection::List, _), _) => format!("[{}]", parts.join(", ")),
            (ExprKind::String(text), _) => format!("{:?}", text.as_str()),
            (ExprKind::Number(text), _) => text.to_string(),
            (ExprKind::Bool(flag), _) => if *flag { "True" } else { "False" }.to_owned(),
            (ExprKind::None, _) => "None".to_owned(),
            (kind, []) => match kind.name().map_or("...", |name| name.as_str()) {
                name @ ("List" | "Dict" | "Set" | "FrozenSet" | "Tuple" | "Type") => name.to_lowercase(),
                name => self
                    .checker
                    .find(expr)
                    .decls()
                    .next()
                    .map_or(name, |decl| &self.program[decl].name)
                    .to_owned(),
            },
            _ => parts.join(", "),
        }
    }

    /// The types of which an annotation is made.
    fn parts(&self, expr: At<ExprId>) -> Vec<At<ExprId>> {
        let (program, at) = (self.program, |id| expr.file.at(id));
        match &program[expr].kind {
            ExprKind::Subscript { object, index } => match &program[at(*index)].kind {
                ExprKind::Collection(_, args)
                    if program[at(*object)].kind.name().is_some_and(|it| it == "Annotated") =>
                {
                    [object].into_iter().chain(args.first()).copied().map(at).collect()
                }
                _ => vec![at(*object), at(*index)],
            },
            ExprKind::Binary { left, right, .. } => vec![at(*left), at(*right)],
            ExprKind::Collection(_, elements) => elements.iter().copied().map(at).collect(),
            ExprKind::Quoted(inner) | ExprKind::Starred(inner) => vec![at(*inner)],
            _ => Vec::new(),
        }
    }

    /// What the alias of the workspace that a name means stands for.
    pub fn alias_value(&mut self, name: At<ExprId>) -> Option<At<ExprId>> {
        let program = self.program;
        program[name].kind.name()?;
        let alias = self.checker.find(name).decls().next().filter(|decl| !program.is_library(decl.file))?;
        let value = match program[alias].kind {
            DeclKind::TypeAlias(value) => value,
            DeclKind::Variable { value, home: Home::Module | Home::Local } => value?,
            _ => return None,
        };
        let value = alias.file.at(value);
        (program[value].kind.name().is_some() || !self.parts(value).is_empty()).then_some(value)
    }
}
