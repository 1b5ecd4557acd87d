//! The entry points that need no router: `Main`, tests, services and hubs. Also the requests that code sends.

use cfdb_core::schema::ItemKind;
use cfdb_core::{EdgeLabel as E, Id, Label as L, Layer, key};

use crate::bind::{Binder, CallView, Found};
use crate::outline::{Flag, MemberKind, TypeDecl};
use crate::project::module_qname;

/// The name of the item that stands for the tests of a class which cannot be named one by one.
pub(crate) const ALL_TESTS: &str = "<tests>";

impl<'a> Binder<'a> {
    /// The host is the handler.
    pub(crate) fn note_start(&mut self, at: usize, kind: &str, name: &str) {
        self.add_entry(at, kind, name, self.host.id);
    }

    pub(super) fn note_method_start(&mut self, found: &Found<'a>, owner: &'a TypeDecl) {
        let (member, classes) = (found.member, self.classes(&self.this()));
        let extends = |key: &str| classes.all.iter().any(|class| self.key_of(class) == key);
        let is_offered = member.flags.has(Flag::Public) && !member.flags.any(&[Flag::Static, Flag::Override]);
        let kind = match member.name.as_str() {
            _ if member.kind != MemberKind::Method => return,
            _ if member.flags.has(Flag::Test) && self.input.file.is_test => "test",
            "Main" if member.flags.has(Flag::Static) => "main",
            "ExecuteAsync" if extends("Microsoft.Extensions.Hosting.BackgroundService") => "job",
            _ if is_offered && extends("Microsoft.AspNetCore.SignalR.Hub") => "websocket",
            _ if member.attributes.iter().any(|it| it.short_name() == "ModuleInitializer") => "hook",
            _ => return,
        };
        let name = if kind == "main" { kind.to_owned() } else { format!("{}.{}", owner.name, member.name) };
        self.note_start(*member.at, kind, &name);
    }

    /// A runner names an inherited test after the heir, and one of a fixture with arguments after those too.
    pub(super) fn note_inherited_tests(&mut self, decl: &'a TypeDecl) {
        let (this, classes) = (self.this(), self.classes(&self.this()));
        if !self.input.file.is_test || self.item_of(&this) != Some(self.host.id) {
            return;
        }
        let mut attributes = decl.attributes.iter();
        let has_arguments = attributes.any(|it| {
            it.short_name().starts_with("TestFixture") && (it.text.is_some() || it.named.is_some())
        });
        let holders = Vec::from_iter(
            classes
                .all
                .iter()
                .skip(usize::from(!has_arguments))
                .filter(|class| self.item_of(class).is_some()),
        );
        let members = holders.into_iter().flat_map(|class| self.declared_in(class, None));
        let tests =
            Vec::from_iter(members.filter(|it| it.member.flags.has(Flag::Test)).filter_map(|it| it.id()));
        if tests.is_empty() {
            return;
        }
        let (id, line) = (self.host.id.child(&[ALL_TESTS]), self.input.lines.line(*decl.at));
        let item = self
            .placed(L::ITEM, id, *decl.at)
            .and(key::QNAME, format!("{}.{ALL_TESTS}", self.host.qname))
            .and(key::NAME, ALL_TESTS)
            .and(key::KIND, ItemKind::Test)
            .and(key::MODULE_QPATH, module_qname(self.namespace()))
            .and(key::START_LINE, line)
            .and(key::END_LINE, line)
            .and(key::VISIBILITY, "private");
        self.add_item(item);
        tests.into_iter().chain([self.host.id]).for_each(|needed| self.link_use(id, needed));
        self.add_entry(*decl.at, "test", &decl.name, id);
    }

    /// A call of `HttpClient` whose name tells the method.
    pub(super) fn note_request(&mut self, call: &CallView<'_, 'a>) {
        let Some(callee) = call.callee.filter(|_| self.body.wants(Layer::Entries)) else { return };
        let text = |at: usize| call.args.get(at).and_then(|arg| arg.value.text.as_deref()).unwrap_or("${}");
        let method_in = |text: &str| {
            ["Get", "Post", "Put", "Patch", "Delete"].into_iter().find(|it| text.starts_with(it))
        };
        let (method, url) = match (self.owner_key(callee), &call.args) {
            ("System.Net.Http.HttpClient" | "System.Net.Http.Json.HttpClientJsonExtensions", _)
                if call.name.ends_with("Async") =>
            {
                let Some(method) = method_in(call.name).filter(|_| call.receiver.is_some()) else { return };
                (method, text(0))
            }
            ("System.Net.Http.HttpRequestMessage", [method, _])
                if callee.member.kind == MemberKind::Constructor =>
            {
                let written = self.input.source.render(method.span.clone());
                (written.strip_prefix("HttpMethod.").and_then(method_in).unwrap_or_default(), text(1))
            }
            _ => return,
        };
        let node = self.placed(L::REQUEST, call.site.child(&["Request"]), call.at);
        self.out.add(node.and(key::METHOD, method.to_uppercase()).and(key::URL, url));
    }

    fn add_entry(&mut self, at: usize, kind: &str, name: &str, handler: Id) {
        if self.body.wants(Layer::Entries) {
            let node =
                self.occurrence(L::ENTRY_POINT, &[kind, name], at).and(key::KIND, kind).and(key::NAME, name);
            let id = self.out.add(
                node.and(key::FRAMEWORK, if matches!(kind, "job" | "websocket") { "aspnetcore" } else { "" }),
            );
            self.out.link(id, E::EXPOSES, handler);
        }
    }
}
