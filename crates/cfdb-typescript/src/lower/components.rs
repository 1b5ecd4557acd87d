//! A component file. It is one function, which runs the code of an instance and then the markup.

use smol_str::SmolStr;

use super::statements::Exported;
use super::{Context, Flavor, Lowering, TEXT_LIMIT, gaps, key_name, skipped, unread};
use crate::component::{Framework, Mark, Translation, camel_case, pascal_case};
use crate::summary::{
    Argument, Call, CallKind, DeclId, DeclKind, ExprId, ExprKind, Func, ItemKind, Meaning, Role, Shape, Slot,
    Summary, Symbol, SymbolId, Tables, View,
};
use crate::syntax::{Fingerprint, Node, Pos, Tree};

/// The runes that are often used beside a variable of their name, as in `const props = $props()`.
const RUNES: [&str; 8] =
    ["$props", "$props.id", "$state", "$state.raw", "$state.snapshot", "$derived", "$derived.by", "$effect"];

/// What the walk knows of the component that it is in.
#[derive(Clone, Copy)]
pub(super) struct Component<'t> {
    pub framework: Framework,
    pub name: &'t str,
    pub source: &'t str,
    pub translation: &'t Translation,
}

/// Summarises the file of the component that is called `name`.
pub(crate) fn summarize_component(bytes: &[u8], flavor: Flavor, framework: Framework, name: &str) -> Summary {
    let source = match gaps::source_text(bytes) {
        Ok(source) => source,
        Err(gap) => return skipped(gap),
    };
    let translation = framework.translate(source, name);
    let Some(tree) = Tree::parse(&translation.masked, translation.dialect) else {
        return skipped(unread(bytes, "limit", "the parser gave up: the file takes too many steps", true));
    };
    let tree = tree.translated(&translation.text, source, &translation.segments);
    let component = Component { framework, name, source, translation: &translation };
    let mut summary =
        Lowering::run(&tree, Flavor { dialect: translation.dialect, ..flavor }, Some(component));
    summary.gaps.extend(translation.unread.iter().map(|part| gaps::in_component(source, part)));
    summary
}

impl Lowering<'_> {
    pub(super) fn component_statements(&mut self, program: Node<'_>, component: Component<'_>) {
        self.out.is_module = true;
        let decl = self.add_decl(
            component.name,
            Pos { line: 1, col: 1 },
            DeclKind::Function,
            Role::Item(ItemKind::Fn),
        );
        let func = self.out.add(Func { has_body: true, ..Func::default() });
        self.out[decl].funcs.push(func);
        self.out[decl].is_component = true;
        self.export(decl, Exported::AsDefault);
        // An instance's names share the module's scope, so that its exported types can see them.
        let instance = Context { space_scope: self.block().scope, func: Some(func), ..self.inside(decl) };
        let markup = Context { scope: self.block().scope, ..instance };

        let Translation { instance_start, markup_start, .. } = *component.translation;
        let (mut options, mut tokens) = (None, Fingerprint::default());
        for node in program.children().filter(|node| node.start() < markup_start) {
            let is_instance = node.start() >= instance_start && !belongs_to_module(node, component.framework);
            if node.is("export_statement") && node.has("default") {
                options = self.within(instance, |this| this.default_export(node));
            } else if is_instance {
                self.within(instance, |this| this.instance_statement(node));
            } else {
                self.statement(node);
                continue;
            }
            tokens.add(node, &|_| false);
            self.is_owned[node.index] = true;
        }
        let labelled = program.children().filter(|node| node.is("labeled_statement"));
        self.within(instance, |this| labelled.for_each(|node| this.reactive_declaration(node)));
        let props = self.within(markup, |this| this.declare_interface(component.framework, options));

        let (first_expr, first_decl) = (self.out.exprs.len(), self.out.decls.len());
        for node in program.children().filter(|node| node.start() >= markup_start) {
            self.within(markup, |this| this.statement(node));
            tokens.add(node, &|_| false);
            self.is_owned[node.index] = true;
        }
        // A snippet is handed to the component whose element holds it.
        for snippet in self.out.decls[first_decl..].iter_mut().filter(|it| it.kind == DeclKind::Function) {
            snippet.is_inline |= component.framework == Framework::Svelte;
        }
        for expr in self.out.exprs[first_expr..].iter_mut().filter(|expr| expr.view == View::Plain) {
            if component.framework == Framework::Vue && matches!(expr.kind, ExprKind::Name { .. }) {
                expr.view = View::Template(props);
            }
        }
        if component.framework == Framework::Astro {
            self.type_astro_props();
        }
        self.describe_component(decl, component.source, &tokens);
    }

    /// Lowers an array that stands for a piece of markup, if it is one.
    pub(super) fn markup(&mut self, node: Node<'_>, slot: Slot) -> Option<ExprId> {
        let mark = self.component?.translation.mark_at(node.start())?;
        Some(match (mark, node.first(), node.children().nth(1)) {
            (Mark::Component, Some(name), Some(attributes)) => self.compound(node.pos(), slot, |this, id| {
                let callee = this.tag(name, Slot::Callee(id));
                let expr = this.attributes(attributes, Slot::Argument(id, 0));
                let text = attributes.render(TEXT_LIMIT);
                let args = vec![Argument { expr, pos: node.pos(), text, is_spread: false }];
                let (kind, type_args, guard) = (CallKind::Jsx, Vec::new(), this.cx.guard);
                ExprKind::Call(Box::new(Call { kind, callee, args, type_args, guard }))
            }),
            (Mark::Element, Some(attributes), None) => self.compound(node.pos(), slot, |this, id| {
                this.attributes(attributes, Slot::Inner(id));
                ExprKind::Markup
            }),
            (Mark::ClosingTag, Some(name), None) => self.tag(name, Slot::ClosingTag),
            (Mark::Bound, Some(target), None) => {
                self.target(target);
                self.add_expr(ExprKind::Other, node.pos(), slot)
            }
            (Mark::Generic, Some(function), None) => {
                self.out[self.cx.host].type_params = self.type_params(function);
                self.add_expr(ExprKind::Other, node.pos(), slot)
            }
            _ => {
                node.children().for_each(|value| _ = self.expr(value, Slot::Consumed));
                self.add_expr(ExprKind::Markup, node.pos(), slot)
            }
        })
    }

    /// What a component means by a name that no scope has as it is written: a tag in another case, the
    /// component itself, or the value of a Svelte store. A store's mention is changed to name the store.
    pub(super) fn respelt(
        &mut self,
        id: ExprId,
        find: impl Fn(&Self, &SmolStr) -> Option<SymbolId>,
    ) -> Option<SymbolId> {
        let component = self.component?;
        let ExprKind::Name { name, .. } = &self.out[id].kind else { return None };
        let is_tag = self.out[id].view == View::Tag;
        if component.framework == Framework::Vue && (is_tag || name.contains('-')) {
            let spellings = [camel_case(name), pascal_case(name)];
            if let Some(symbol) = spellings.iter().find_map(|spelling| find(self, &spelling.into())) {
                return Some(symbol);
            }
        }
        if is_tag && pascal_case(name) == component.name {
            return Some(self.out.add(Symbol { decls: vec![DeclId::COMPONENT] }));
        }
        let store: SmolStr =
            name.strip_prefix('$').filter(|_| component.framework == Framework::Svelte)?.into();
        let is_rune = match self.out[id].slot {
            Slot::Callee(_) => RUNES.contains(&name.as_str()),
            Slot::Object(member) => RUNES.iter().any(|rune| *rune == self.out.path(member)),
            _ => false,
        };
        let symbol = find(self, &store).filter(|_| !is_rune)?;
        let expr = &mut self.out[id];
        (expr.kind, expr.view) = (ExprKind::Name { name: store, symbol: None }, View::Store);
        expr.pos.col += 1;
        Some(symbol)
    }

    fn tag(&mut self, name: Node<'_>, slot: Slot) -> ExprId {
        let id = self.expr(name, slot);
        if name.is("identifier") {
            self.out[id].view = View::Tag;
        }
        id
    }

    /// The attributes of an element, which are an object like those of JSX.
    fn attributes(&mut self, node: Node<'_>, slot: Slot) -> ExprId {
        self.compound(node.pos(), slot, |this, id| {
            let shape = this.out.add(Shape { expr: Some(id), is_jsx: true, ..Shape::default() });
            for member in node.children() {
                match member.field("key").zip(member.field("value")) {
                    Some((key, value)) => {
                        let decl = this.add_member(shape, key, DeclKind::Property, Role::None);
                        this.out[decl].init = Some(this.expr(value, Slot::Init(decl)));
                    }
                    None if member.is("spread_element") => this.spread(member, shape, id),
                    None => _ = this.expr(member, Slot::Consumed),
                }
            }
            ExprKind::Object(shape)
        })
    }

    /// What an instance exports is a prop or a method, and no export of the module.
    fn instance_statement(&mut self, node: Node<'_>) {
        if !node.is("export_statement") {
            return self.statement(node);
        }
        if let Some(declaration) = node.field("declaration") {
            let first = self.out.decls.len();
            self.declaration(declaration, node, Exported::No);
            let owner = self.cx.parent;
            for decl in self.out.decls[first..].iter_mut().filter(|decl| decl.parent == owner) {
                decl.is_inline |= decl.is_item();
                decl.is_reassigned |= decl.kind == DeclKind::Variable && declaration.has("let");
            }
        }
        let specifiers = node.child("export_clause").into_iter().flat_map(Node::children);
        for name in specifiers.filter_map(|specifier| specifier.field("name")) {
            self.mention(name, Meaning::Value, Slot::Consumed);
        }
    }

    /// The default export of a Vue file describes the component. Gives that description.
    fn default_export(&mut self, node: Node<'_>) -> Option<ExprId> {
        let Some(declaration) = node.field("declaration") else {
            return Some(self.expr(node.children().last()?, Slot::Consumed));
        };
        self.declaration(declaration, node, Exported::No);
        let decl = self.visible_value(&key_name(declaration.field("name")?))?;
        self.out[decl].is_inline = true;
        Some(self.add_expr(ExprKind::Declared(decl), node.pos(), Slot::Consumed))
    }

    /// Svelte's `$: total = …` declares `total`, unless something else does.
    fn reactive_declaration(&mut self, node: Node<'_>) {
        let is_reactive = node.field("label").is_some_and(|label| label.text() == "$");
        let value = node.field("body").and_then(Node::first).map(super::peel);
        let assignment = value.filter(|value| is_reactive && value.is("assignment_expression"));
        let mut targets: Vec<_> =
            assignment.and_then(|assignment| assignment.field("left")).into_iter().collect();
        while let Some(target) = targets.pop() {
            let name = target.text();
            if target.kind().ends_with("_pattern") && target.first().is_some() {
                targets
                    .extend(target.children().filter(|part| !matches!(part.field_name(), "key" | "right")));
            } else if target.first().is_none() && !name.starts_with('$') && self.visible_value(name).is_none()
            {
                let decl = self.add_decl(name, target.pos(), DeclKind::Variable, Role::None);
                self.bind(self.cx.scope, decl);
            }
        }
    }

    /// The component's body is its whole file, since plain text and styles are part of what it shows.
    fn describe_component(&mut self, decl: DeclId, source: &str, tokens: &Fingerprint) {
        let (name, end_line) = (self.out[decl].name.clone(), self.out.lines.max(1));
        let details = self.out[decl].details.get_or_insert_default();
        (details.start_line, details.body_line, details.end_line) = (1, 1, end_line);
        details.signature = format!("<{name}>").into();
        details.body_hash = Some(Fingerprint::of_words(source).hash());
        (details.shape_hash, details.token_count) = (tokens.shape_hash(), tokens.token_count);
    }
}

/// Whether a statement among an instance's is hoisted out of it: an import, a type, or what Astro exports.
fn belongs_to_module(node: Node<'_>, framework: Framework) -> bool {
    let is_export = node.is("export_statement");
    let declaration = node.field("declaration").filter(|_| is_export).unwrap_or(node);
    (is_export && (framework != Framework::Svelte || node.has("type") || node.field("source").is_some()))
        || matches!(
            declaration.kind(),
            "import_statement" | "interface_declaration" | "type_alias_declaration" | "ambient_declaration"
        )
}
