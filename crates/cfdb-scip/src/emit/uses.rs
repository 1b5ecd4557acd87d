//! Accounts for each name: as a declaration, a keyword, a local, or a use that is bound or unbound.

use std::collections::BTreeMap;
use std::ops::Range;

use cfdb_core::schema::{CallKind, ItemKind};
use cfdb_core::{EdgeLabel as E, Id, Label, Node, key};

use super::Emitter;
use super::outside::Target;
use crate::file::{Mention, Name};
use crate::proto::role;
use crate::symbol::{Form, SymbolId};
use crate::table::Sort;
use crate::{RESOLVER, stale};

/// One name, and what is known of it.
struct Use<'n, 'a> {
    name: &'n Name<'a>,
    /// The item around it.
    user: Id,
    /// The name of the type around it.
    class: &'a str,
    call: Option<CallKind>,
    targets: Vec<Target>,
}

impl<'a> Emitter<'a, '_> {
    pub(super) fn uses(&mut self) {
        let (file, table) = (self.file, self.program.table);
        // What an import declares stands for something that the index may not know.
        let is_imported =
            |name: &Name<'_>| name.token.is_some_and(|at| file.code.import_around(at).is_some());
        let declared = file.names.iter().filter(|name| !is_imported(name)).flat_map(|name| {
            name.mentions.iter().filter(|it| it.is_definition()).map(|it| (it.symbol, name.text))
        });
        let declared: BTreeMap<SymbolId, &str> = declared.collect();

        let (mut extents, mut around) = (table.extents[self.number].iter().peekable(), Vec::new());
        for name in &file.names {
            around.extend(std::iter::from_fn(|| extents.next_if(|(extent, _)| extent.start <= name.offset)));
            around.retain(|(extent, _)| name.offset < extent.end);
            let user = around.last().map_or(self.top_level, |(_, at)| table.definitions[*at].id);
            let is_declaration =
                name.mentions.iter().any(|it| it.is_definition() || it.has(role::FORWARD_DEFINITION));
            let call = name.token.filter(|_| !is_declaration).and_then(|at| file.code.call(at));
            let mut targets = Vec::<Target>::new();
            let used = Vec::from_iter(name.mentions.iter().filter(|it| self.is_use(name, it)));
            for target in used.into_iter().flat_map(|it| self.targets(it.symbol, name.token)) {
                targets.extend(targets.iter().all(|known| known.ends.id != target.ends.id).then_some(target));
            }

            let is_generic = |&at: &usize| {
                let takes_types = |it: &Target| it.sort.is_type() || it.sort == Sort::Item(ItemKind::Fn);
                !is_declaration && targets.iter().any(takes_types) && file.code.has_arguments_after_index(at)
            };
            let call = call.or(name.token.filter(is_generic).map(|_| CallKind::Call));
            let class = around.iter().map(|(_, at)| &table.definitions[*at]).rfind(|it| it.sort.is_type());
            let used = Use { name, user, class: class.map_or("", |it| it.name), call, targets };
            // A string that names a module imports it, wherever it stands.
            let is_module =
                |it: &&Mention| !it.is_definition() && table.symbols[it.symbol].form() == Form::Namespace;
            let is_specifier = |at: usize| {
                file.code.text(at).starts_with(['"', '\'', '`']) && name.mentions.iter().any(is_module)
            };
            let statement =
                |at: usize| file.code.import_around(at).or(is_specifier(at).then_some(at..at + 1));
            match name.token.and_then(|at| Some((at, statement(at)?))) {
                Some((at, statement)) if call.is_none() => self.import(&used, at, statement),
                _ if !used.targets.is_empty() => self.bound(&used),
                _ => self.without_target(&used, &declared),
            }
        }
    }

    /// To define a variable again is to write to it.
    fn is_use(&self, name: &Name<'_>, mention: &Mention) -> bool {
        let mut definitions = self.program.table.of(mention.symbol, self.number);
        if mention.is_definition() {
            definitions.any(|it| it.offset != name.offset && !it.sort.is_function() && !it.sort.is_type())
        } else {
            !mention.has(role::FORWARD_DEFINITION)
        }
    }

    fn bound(&mut self, used: &Use<'_, 'a>) {
        let (code, name, symbols) = (&self.file.code, used.name, self.program.table.symbols);
        let is_spelt = name.mentions.iter().any(|it| stale::spells(name, &symbols[it.symbol]))
            || self.program.aliases.contains(name.text)
            || name.token.is_some_and(|at| code.is_keyword(at));
        // After `Other = Class`, a call of the variable is one of the class.
        let is_renamed = used.call.is_none()
            && used.targets.iter().any(|it| it.sort == Sort::Item(ItemKind::Class))
            && name
                .token
                .is_some_and(|at| code.previous(code.path_start(at)) == "=" && !code.is_qualifier(at));
        let is_certain = is_spelt && !is_renamed && used.targets.iter().all(|it| !it.is_supposed);
        let is_assigned = name.mentions.iter().any(|it| it.is_definition() || it.has(role::WRITE))
            || name.token.is_some_and(|at| code.is_assigned(at) || code.is_key(at));

        let is_function = |target: &&Target| target.sort.is_function();
        let kind = match (used.call, name.token) {
            _ if used.targets.iter().any(|it| it.sort == Sort::Item(ItemKind::Macro)) => {
                Some(CallKind::Macro)
            }
            (Some(CallKind::Call | CallKind::Method), _)
                if used.targets.iter().all(|it| it.sort.is_type()) =>
            {
                Some(CallKind::New)
            }
            (Some(CallKind::Method), _)
                if used.targets.iter().all(|it| it.sort == Sort::Item(ItemKind::Fn)) =>
            {
                Some(CallKind::Call)
            }
            (Some(kind), _) => Some(kind),
            _ if !used.targets.iter().any(|it| is_function(&it)) => None,
            _ if !name.text.contains(crate::lexer::is_word) => Some(CallKind::Implicit),
            (None, None) if self.is_in_comment(name.offset) => None,
            (None, Some(_)) if is_assigned => None,
            (None, Some(at)) if code.dialect.calls_need_no_brackets => Some(code.plain_call(at)),
            _ => Some(CallKind::FnPtr),
        };
        // A name may be both a type's and a value's. A call of a class is of the class.
        let is_callee = |target: &&Target| match target.sort {
            Sort::Item(_) => used.call.is_some() || is_function(target),
            _ => false,
        };
        let callees = Vec::from_iter(used.targets.iter().filter(is_callee).map(|it| it.ends.id));
        let node = match kind.filter(|_| !callees.is_empty()) {
            Some(kind) => self.site(used, kind).and(key::RESOLVER, RESOLVER),
            None if used.targets.iter().all(|it| it.sort.is_type()) => self.reference(used, "type"),
            None => self.reference(used, if is_assigned { "write" } else { "read" }),
        };
        // An alias is sought by the name that it stands for, but a name that differs for no known reason by its own.
        let sought = name.mentions.iter().map(|it| &symbols[it.symbol]).find(|it| it.form() != Form::Other);
        let sought =
            sought.filter(|it| is_spelt && !it.is_constructor()).map_or(name.text, |symbol| symbol.name());
        let node = if is_certain { node } else { unbound(node, "supposed", name.text, sought) };
        if node.label == Label::CALL_SITE {
            self.out.add_site(used.user, node, &callees);
        } else {
            self.out.add_reference(
                used.user,
                node,
                &Vec::from_iter(used.targets.iter().map(|it| it.ends)),
                true,
            );
        }
    }

    /// `declared` has the name of each symbol that the file defines.
    fn without_target(&mut self, used: &Use<'_, 'a>, declared: &BTreeMap<SymbolId, &str>) {
        let (code, name, symbols) = (&self.file.code, used.name, self.program.table.symbols);
        let Some(at) = name.token.filter(|&at| code.is_name(at)) else { return };
        let is_local = |it: &&Mention| match &symbols[it.symbol] {
            symbol if symbol.form() != Form::Other => false,
            symbol if symbol.parts.is_empty() => declared.get(&it.symbol) == Some(&name.text),
            symbol => stale::spells(name, symbol),
        };
        // An indexer may give a name that it cannot resolve the symbol of the module that it came from.
        let is_namespace = |it: &&Mention| {
            let (symbol, is_alias) = (&symbols[it.symbol], self.file.aliases.contains_key(name.text));
            let is_named =
                symbol.parts.iter().any(|part| part.name.split(['.', '/']).any(|it| it == name.text));
            symbol.form() == Form::Namespace
                && used.call.is_none()
                && (is_named || is_alias && code.is_qualifier(at))
        };
        let defines = name.mentions.iter().find(|it| it.is_definition() || it.has(role::FORWARD_DEFINITION));
        let is_variable = |it: &Mention| {
            symbols[it.symbol].form() == Form::Other
                && self.program.table.of(it.symbol, self.number).next().is_none()
        };
        // In `{ now } = value` and in `{ now }`, the name that is declared is also used.
        let is_member = code.is_member(at) || defines.is_some() && code.is_shorthand(at);
        if defines.copied().is_some_and(is_variable) {
            self.locals.entry(used.user).or_default().insert(name.text);
        }
        let mut others = name.mentions.iter().filter(|it| !it.is_definition());
        let is_known = match defines {
            Some(_) => !code.is_shorthand(at) || others.any(is_local) || self.is_variant(name),
            None => others.any(|it| is_local(it) || is_namespace(it)),
        };

        let sought =
            self.file.aliases.get(name.text).filter(|_| !code.is_member(at)).map_or(name.text, |it| it);
        let why = if is_member { "member" } else { "name" };
        match used.call {
            // These make an object of the class around them, or of its base.
            Some(kind) if matches!(name.text, "cls" | "super" | "this") && !is_member => {
                let sought =
                    if name.text == "cls" || kind == CallKind::New { used.class } else { "constructor" };
                let site = unbound(self.site(used, kind), why, name.text, sought);
                self.out.add_site(used.user, site, &[]);
            }
            // What an object holds under a key may be any function of that name.
            Some(kind) if is_known && !is_member => {
                let site = self.site(used, kind).and(key::IS_INDIRECT, true);
                self.out.add_site(used.user, site, &[]);
            }
            None if is_known || code.is_key(at) => {}
            _ if code.is_keyword(at) || code.is_argument_name(at) => {}
            Some(kind) => {
                let site = unbound(self.site(used, kind), why, name.text, sought);
                self.out.add_site(used.user, site, &[]);
            }
            None => {
                let reference = self.reference(used, if code.is_assigned(at) { "write" } else { "read" });
                self.out.add_reference(used.user, unbound(reference, why, name.text, sought), &[], true);
            }
        }
    }

    /// Whether what is declared here is a type's part, as each name in `enum { A, B }` is.
    fn is_variant(&self, name: &Name<'_>) -> bool {
        let mut definitions =
            name.mentions.iter().flat_map(|it| self.program.table.of(it.symbol, self.number));
        definitions.any(|it| matches!(it.sort, Sort::Variant | Sort::Field))
    }

    fn import(&mut self, used: &Use<'_, 'a>, at: usize, statement: Range<usize>) {
        let (code, name, symbols) = (&self.file.code, used.name, self.program.table.symbols);
        let modules = name.mentions.iter().filter(|it| symbols[it.symbol].form() == Form::Namespace);
        let is_module = modules.clone().next().is_some();
        let is_glob = statement.clone().any(|at| code.text(at) == "*");
        let is_source = code.previous(code.path_start(at)) == "from" && !is_glob;
        let is_word = code.is_name(at) && !code.is_keyword(at) && code.text(at) != "from";
        if code.is_qualifier(at)
            || is_source
            || code.previous(at) == "as"
            || !is_word && name.mentions.is_empty()
        {
            return;
        }
        let items = used.targets.iter().filter(|it| it.sort != Sort::Field).map(|it| (it.ends.id, it.sort));
        let modules = modules.filter_map(|it| self.program.namespaces.get(&it.symbol));
        let ends = Vec::from_iter(items.chain(modules.map(|&id| (id, Sort::Item(ItemKind::Namespace)))));

        let id = self.out.next_id(self.top_level, Label::IMPORT, &[name.text]);
        let alias = if code.text(at + 1) == "as" { code.text(at + 2) } else { "" };
        let kind = if !is_module {
            "named"
        } else if is_glob {
            "glob"
        } else {
            "namespace"
        };
        let node = self.out.node(Label::IMPORT, id, self.position(name.offset)).and(key::KIND, kind);
        let node = node.and(key::NAME, name.text).and(key::ALIAS, alias).and(key::IS_USED, true);
        let node = node.and(key::PATH, if code.is_name(at) { code.path(at) } else { name.text.to_owned() });
        let node = match &used.targets[..] {
            [] if !is_module => node.and(key::UNBOUND, "name"),
            targets if targets.iter().any(|it| it.is_supposed) => node.and(key::UNBOUND, "supposed"),
            _ => node,
        };
        self.out.attach(self.module, E::HAS_IMPORT, node);
        for (end, sort) in ends {
            self.out.link(id, E::REFERS_TO, end);
            if sort != Sort::Variant {
                self.out.link(self.module, E::IMPORTS, end);
            }
        }
    }

    fn site(&mut self, used: &Use<'_, 'a>, kind: CallKind) -> Node {
        let (code, name) = (&self.file.code, used.name);
        let id = self.out.next_id(used.user, Label::CALL_SITE, &[kind.as_str(), name.text]);
        let path = name
            .token
            .filter(|&at| code.is_name(at))
            .map_or_else(|| name.text.to_owned(), |at| code.path(at));
        let node = self.out.node(Label::CALL_SITE, id, self.position(name.offset)).and(key::KIND, kind);
        let node = node.and(key::CALLEE_NAME, name.text).and(key::CALLEE_PATH, path);
        node.and(key::HAS_SPREAD, true).and(key::LANGUAGE, self.file.source.language)
    }

    fn reference(&mut self, used: &Use<'_, 'a>, kind: &str) -> Node {
        let id = self.out.next_id(used.user, Label::REFERENCE, &[kind, used.name.text]);
        let node = self.out.node(Label::REFERENCE, id, self.position(used.name.offset));
        node.and(key::KIND, kind).and(key::NAME, used.name.text)
    }
}

fn unbound(node: Node, why: &str, written: &str, sought: &str) -> Node {
    node.and(key::UNBOUND, why).and(key::SOUGHT, if sought == written { "" } else { sought })
}
