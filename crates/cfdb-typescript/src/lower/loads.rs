//! The calls that load modules by a glob or by a computed path, and vitest's tests among the source.

use super::{Lowering, peel};
use crate::summary::Load;
use crate::syntax::Node;

/// A path that is nested deeper than this counts as unknown there.
const DEEPEST_PATH: usize = 32;

impl Lowering<'_> {
    pub(super) fn note_load(&mut self, callee: Node<'_>, arguments: Option<Node<'_>>) {
        let mut arguments = arguments.into_iter().flat_map(Node::children).map(peel);
        let Some(first) = arguments.next() else { return };
        let (patterns, is_glob) = match callee.text() {
            "import.meta.glob" | "import.meta.globEager" => {
                let strings = first.children().filter(|_| first.is("array")).chain([first]);
                (strings.filter_map(Node::string).collect(), true)
            }
            "require.context" | "import.meta.webpackContext" => (vec![path(first, 0) + "/*"], false),
            "import" | "require" if first.string().is_none() => (vec![path(first, 0)], false),
            "require.resolve" | "import.meta.resolve" | "jest.requireActual" | "vi.importActual" => {
                (vec![path(first, 0)], false)
            }
            _ => return,
        };
        let patterns = patterns.into_iter().map(Into::into).collect();
        self.out.loads.push(Load { patterns, is_glob, pos: first.pos(), host: self.cx.host });
    }

    /// Whether the file takes `it` and `test` from `import.meta.vitest`.
    pub(super) fn has_in_source_tests(&self) -> bool {
        self.tree.root().text().contains("import.meta.vitest")
    }
}

/// The path that an expression gives, with `*` for what only running it would tell, and `.` for the file's folder.
fn path(node: Node<'_>, depth: usize) -> String {
    let node = peel(node);
    let inner = |node: Node<'_>| path(node, depth + 1);
    let arguments = || node.field("arguments").into_iter().flat_map(Node::children);
    let head = node.first().map_or("", Node::text);
    let known = match node.kind() {
        _ if depth > DEEPEST_PATH => None,
        _ if matches!(node.text(), "__dirname" | "import.meta.dirname") => Some(".".to_owned()),
        "template_string" if node.child("template_substitution").is_some() => {
            let part = |part: Node<'_>| match part.first().filter(|_| part.is("template_substitution")) {
                Some(value) => inner(value),
                None => part.text().to_owned(),
            };
            Some(node.children().map(part).collect())
        }
        "binary_expression" if node.operator() == "+" => Some(node.children().map(inner).collect()),
        "member_expression" if node.text().ends_with(".href") => node.first().map(inner),
        "new_expression"
            if head == "URL" && arguments().nth(1).is_some_and(|it| it.text() == "import.meta.url") =>
        {
            arguments().next().map(|relative| format!("./{}", inner(relative)))
        }
        "call_expression" => match head.rsplit('.').next() {
            Some("join" | "resolve") => Some(arguments().map(inner).collect::<Vec<_>>().join("/")),
            Some("fileURLToPath" | "pathToFileURL") => arguments().next().map(inner),
            _ => None,
        },
        _ => node.string(),
    };
    known.unwrap_or_else(|| "*".to_owned())
}
