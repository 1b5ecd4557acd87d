//! A file's expressions in a form that no language owns, and the layers that follow from them.
//!
//! A language walks its syntax once, as it binds names, and tells a [`Body`] of each expression after its
//! operands. [`Body::write`] then gives the arguments, literals, flow, metrics and operations, and
//! `Item.locals`. The language writes the call sites and references, since only it knows their targets.
//!
//! An expression that is given to nothing else counts as tested or otherwise used up. Places are byte
//! offsets. If no layer needs the expressions, none is kept.

mod arguments;
mod expressions;
mod flow;
mod outcomes;
mod rows;

use std::collections::BTreeSet;
use std::ops::Range;

use cfdb_core::schema::Construct;
use cfdb_core::{Id, Label, Layer, Node, key};

pub use self::rows::{Argument, Call, Callee, Entry, ExprId, LiteralKind, Outcome, Param, Sink, VarId};
use self::rows::{Expr, Fallback, Variable};
use crate::nesting::{Nesting, Operation};
use crate::writer::{Position, Writer};
use crate::{Fingerprint, Lines};

/// The expressions of all the items of one file.
pub struct Body<'l> {
    layers: &'l BTreeSet<Layer>,
    keeps_expressions: bool,
    around: Around,
    hosts: Vec<Host>,
    exprs: Vec<Expr>,
    variables: Vec<Variable>,
    fallbacks: Vec<Fallback>,
    sites: Vec<(Id, Nesting)>,
    operations: Vec<(Around, usize, Operation<'static>)>,
}

/// What stands around the code that is being walked. [`Body::leave`] goes back to an earlier one.
#[derive(Clone)]
#[must_use]
pub struct Around {
    host: usize,
    nesting: Nesting,
    failure: Option<Outcome>,
}

/// An item that holds code.
struct Host {
    id: Id,
    qname: String,
    is_test: bool,
    locals: BTreeSet<String>,
    branches: u32,
    /// The hash of its shape, and the number of its tokens.
    shape: Option<(String, u32)>,
}

/// What each layer is written with.
struct Output<'a> {
    writer: &'a mut Writer,
    lines: &'a Lines<'a>,
    render: &'a dyn Fn(Range<usize>) -> String,
    hosts: &'a [Host],
}

impl<'l> Body<'l> {
    /// Starts in the item that holds the file's loose code.
    pub fn new(layers: &'l BTreeSet<Layer>, top_level: Id, qname: &str, is_test: bool) -> Self {
        let needs_expressions = [Layer::Arguments, Layer::Literals, Layer::Flow];
        Self {
            layers,
            keeps_expressions: needs_expressions.iter().any(|layer| layers.contains(layer)),
            around: Around { host: 0, nesting: Nesting::of_item(false), failure: None },
            hosts: vec![Host::new(top_level, qname, is_test)],
            exprs: Vec::new(),
            variables: Vec::new(),
            fallbacks: Vec::new(),
            sites: Vec::new(),
            operations: Vec::new(),
        }
    }

    /// Whether anything reads the expressions, so that it is worth working out their details.
    pub fn keeps_expressions(&self) -> bool {
        self.keeps_expressions
    }

    pub fn wants(&self, layer: Layer) -> bool {
        self.layers.contains(&layer)
    }

    /// Starts the code of an item. Each item is entered once.
    pub fn enter_item(&mut self, id: Id, qname: &str, is_test: bool, is_async: bool) -> Around {
        self.hosts.push(Host::new(id, qname, is_test));
        let inner = Around { host: self.hosts.len() - 1, nesting: Nesting::of_item(is_async), failure: None };
        std::mem::replace(&mut self.around, inner)
    }

    pub fn enter(&mut self, construct: Construct) -> Around {
        self.enter_with(|nesting| nesting.inside(construct))
    }

    /// Starts any other nesting, such as that of a `while`, or of a function that is passed as a value.
    pub fn enter_with(&mut self, inside: impl FnOnce(&Nesting) -> Nesting) -> Around {
        let outer = self.around.clone();
        if self.wants(Layer::Operations) {
            self.around.nesting = inside(&outer.nesting);
        }
        outer
    }

    /// Starts a block whose calls' failures are caught. `failure` says what the catching code does with them.
    pub fn enter_try(&mut self, failure: Option<Outcome>) -> Around {
        let outer = self.enter(Construct::Try);
        self.around.failure = failure.or(outer.failure);
        outer
    }

    /// `passed_to` is the qname of what the closure is an argument of, or `""`.
    pub fn enter_closure(&mut self, is_async: bool, passed_to: &str) -> Around {
        let outer = self.enter_with(|nesting| nesting.in_closure(is_async, passed_to));
        self.around.failure = None;
        outer
    }

    pub fn leave(&mut self, outer: Around) {
        self.around = outer;
    }

    /// Notes where a site stands that is no [`Body::call`], such as a function that is used as a value.
    pub fn site(&mut self, site: Id) {
        if self.wants(Layer::Operations) {
            self.sites.push((site, self.around.nesting.clone()));
        }
    }

    pub fn operation(&mut self, at: usize, operation: Operation<'static>) {
        if self.wants(Layer::Operations) {
            self.operations.push((self.around.clone(), at, operation));
        }
    }

    /// Notes a name that is declared in the item and holds no value, such as a label or a type parameter.
    pub fn local_name(&mut self, name: &str) {
        if self.wants(Layer::References) {
            self.hosts[self.around.host].locals.insert(name.to_owned());
        }
    }

    /// Counts one more way through the item.
    pub fn branch(&mut self) {
        self.hosts[self.around.host].branches += 1;
    }

    /// Gives the item, which is a function with a body, its metrics.
    pub fn measure(&mut self, body: &Fingerprint) {
        self.measured(body.shape_hash(), body.token_count());
    }

    /// As [`Body::measure`], with what was kept of the fingerprint.
    pub fn measured(&mut self, shape_hash: String, token_count: u32) {
        self.hosts[self.around.host].shape = Some((shape_hash, token_count));
    }

    /// Writes the layers that are wanted. `render` gives a span's source, spaced in the language's standard way.
    pub fn write(mut self, writer: &mut Writer, lines: &Lines<'_>, render: &dyn Fn(Range<usize>) -> String) {
        let operations = std::mem::take(&mut self.operations);
        let out = &mut Output { writer, lines, render, hosts: &self.hosts };
        // Arguments point to literals, in the layer of the literals.
        if self.wants(Layer::Arguments) || self.wants(Layer::Literals) {
            self.write_arguments(out);
        }
        if self.wants(Layer::Flow) {
            self.write_flow(out);
            self.write_outcomes(out);
        }
        self.sites.iter().for_each(|(site, nesting)| out.writer.add_nesting(*site, nesting));
        for (around, at, operation) in operations {
            let position = out.position(around.host, at);
            out.writer.add_operation(self.hosts[around.host].id, position, &around.nesting, operation);
        }
        for host in &self.hosts {
            let patch = || Node::patch(Label::ITEM, host.id);
            if !host.locals.is_empty() {
                out.writer.add(patch().and(key::LOCALS, Vec::from_iter(host.locals.iter().cloned())));
            }
            if let Some((shape, tokens)) = host.shape.as_ref().filter(|_| self.wants(Layer::Metrics)) {
                let node = patch().and(key::CYCLOMATIC, 1 + host.branches).and(key::UNWRAP_COUNT, 0u32);
                out.writer.add(node.and(key::SHAPE_HASH, shape).and(key::TOKEN_COUNT, *tokens));
            }
        }
    }
}

impl Host {
    fn new(id: Id, qname: &str, is_test: bool) -> Self {
        Self { id, qname: qname.to_owned(), is_test, locals: BTreeSet::new(), branches: 0, shape: None }
    }
}

impl Output<'_> {
    /// How many characters of source a fact holds.
    const TEXT_LIMIT: usize = 200;

    fn position(&self, host: usize, at: usize) -> Position {
        self.lines.position(at, self.hosts[host].is_test)
    }

    fn placed(&self, label: Label, id: Id, host: usize, at: usize) -> Node {
        self.writer.node(label, id, self.position(host, at))
    }

    /// A node that its host may have several like.
    fn occurrence(&mut self, label: Label, key: &[&str], host: usize, at: usize) -> Node {
        let id = self.writer.next_id(self.hosts[host].id, label, key);
        self.placed(label, id, host, at)
    }

    fn text(&self, span: &Range<usize>) -> String {
        let mut text = (self.render)(span.clone());
        text.truncate(text.char_indices().nth(Self::TEXT_LIMIT).map_or(text.len(), |(at, _)| at));
        text
    }
}
