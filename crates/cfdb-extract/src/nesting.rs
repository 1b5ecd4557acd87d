//! The facts of the operations layer: what stands around a call, and what a body does besides calling.

use std::sync::Arc;

use cfdb_core::schema::{Construct, OperationKind};
use cfdb_core::{EdgeLabel as E, Id, Label, Node, key};

use crate::writer::{Position, Writer};

/// The constructs around a point of an item's body. A walk derives each from the one outside it.
///
/// ```
/// use cfdb_core::{Id, key, schema::Construct};
///
/// let body = cfdb_extract::nesting::Nesting::of_item(true);
/// let site = body.inside(Construct::Loop).in_closure(false, "spawn").patch(Id::of(&["sleep"])).unwrap();
/// assert_eq!(site.get(key::WITHIN), ["closure", "loop"]);
/// assert_eq!((site.get(key::IN_ASYNC), site.get(key::PASSED_TO)), (false, "spawn"));
/// ```
#[derive(Debug, Clone, Default)]
pub struct Nesting(Arc<Around>);

/// Its lists are innermost first.
#[derive(Debug, Clone, Default)]
struct Around {
    within: Vec<Construct>,
    handed_to: Vec<Arc<str>>,
    passed_to: Arc<str>,
    in_async: bool,
    per_element: bool,
}

#[derive(Debug, Clone)]
pub struct Operation<'a> {
    pub kind: OperationKind,
    pub operator: &'a str,
    /// Normalized; `""` for one that is unknown.
    pub operand_types: Vec<String>,
    pub result_type: String,
    /// The type of a cast or an annotation, as written.
    pub type_text: &'a str,
    /// The items that those types name. The base layer must hold each.
    pub types: Vec<Id>,
}

impl Nesting {
    /// At the top of an item's body.
    pub fn of_item(is_async: bool) -> Self {
        Self(Arc::new(Around { in_async: is_async, ..Around::default() }))
    }

    /// A `Loop` is taken for a `for`, and an `Async` for an async block.
    #[must_use]
    pub fn inside(&self, construct: Construct) -> Self {
        if construct == Construct::Closure {
            return self.in_closure(false, "");
        }
        self.changed(|around| {
            around.within.insert(0, construct);
            around.in_async |= construct == Construct::Async;
            around.per_element |= construct == Construct::Loop;
        })
    }

    /// In a `while` or an endless loop.
    #[must_use]
    pub fn inside_while(&self) -> Self {
        self.changed(|around| around.within.insert(0, Construct::Loop))
    }

    /// `passed_to` is the qname of what the closure is an argument of, or `""`.
    #[must_use]
    pub fn in_closure(&self, is_async: bool, passed_to: &str) -> Self {
        self.as_argument_of(passed_to).changed(|around| {
            around.within.insert(0, Construct::Closure);
            around.within.splice(0..0, is_async.then_some(Construct::Async));
            around.in_async = is_async;
        })
    }

    /// For the site of a function that is passed as a value.
    #[must_use]
    pub fn as_argument_of(&self, callee: &str) -> Self {
        self.changed(|around| {
            around.passed_to = callee.into();
            around.handed_to.insert(0, callee.into());
        })
    }

    /// Says that the callee which was given last is only the name of an unbound call.
    #[must_use]
    pub fn unbound(&self) -> Self {
        self.changed(|around| around.passed_to = Arc::default())
    }

    /// The attributes of a call site that stands here; none if all are empty.
    pub fn patch(&self, site: Id) -> Option<Node> {
        let Around { within, handed_to, passed_to, in_async, per_element } = &*self.0;
        (*in_async || !within.is_empty() || !handed_to.is_empty()).then(|| {
            Node::patch(Label::CALL_SITE, site)
                .and(key::WITHIN, self.within())
                .and(key::IN_ASYNC, *in_async)
                .and(key::PER_ELEMENT, *per_element)
                .and(key::PASSED_TO, passed_to)
                .and(key::HANDED_TO, Vec::from_iter(handed_to.iter().map(ToString::to_string)))
        })
    }

    fn within(&self) -> Vec<String> {
        self.0.within.iter().map(|construct| construct.as_str().to_owned()).collect()
    }

    fn changed(&self, change: impl FnOnce(&mut Around)) -> Self {
        let mut around = Around::clone(&self.0);
        change(&mut around);
        Self(Arc::new(around))
    }
}

impl Operation<'_> {
    pub fn new(kind: OperationKind) -> Self {
        Self {
            kind,
            operator: "",
            operand_types: Vec::new(),
            result_type: String::new(),
            type_text: "",
            types: Vec::new(),
        }
    }

    /// Gives its attributes to a node that has its place.
    pub fn describe(&self, node: Node, nesting: &Nesting) -> Node {
        node.and(key::KIND, self.kind)
            .and(key::OPERATOR, self.operator)
            .and(key::OPERAND_TYPES, self.operand_types.clone())
            .and(key::TYPE_TEXT, self.type_text)
            .and(key::TYPE_NORMALIZED, &self.result_type)
            .and(key::WITHIN, nesting.within())
    }
}

impl Writer {
    /// Says what stands around a call site.
    pub fn add_nesting(&mut self, site: Id, nesting: &Nesting) {
        nesting.patch(site).into_iter().for_each(|patch| _ = self.add(patch));
    }

    /// Adds an `Operation` in an item.
    pub fn add_operation(
        &mut self,
        item: Id,
        at: Position,
        nesting: &Nesting,
        operation: Operation<'_>,
    ) -> Id {
        let id = self.next_id(item, Label::OPERATION, &[operation.kind.as_str(), operation.operator]);
        operation.types.iter().for_each(|&ty| self.link(id, E::TYPE_OF, ty));
        self.attach(item, E::PERFORMS, operation.describe(self.node(Label::OPERATION, id, at), nesting))
    }
}
