//! The code in documentation that rustdoc runs.

/// The words after a code fence that leave it Rust.
const RUST_FENCES: &[&str] =
    &["rust", "should_panic", "no_run", "compile_fail", "standalone_crate", "test_harness"];

/// The lines of Markdown that rustdoc runs, and the fences that say how.
pub(super) fn code(markdown: &str) -> String {
    let (mut code, mut in_rust_fence, mut is_indented) = (String::new(), None, false);
    let mut follows_blank = true;
    for line in markdown.lines() {
        let trimmed = line.trim();
        let fence = trimmed.strip_prefix("```").or(trimmed.strip_prefix("~~~"));
        is_indented = line.starts_with("    ") && (follows_blank || is_indented);
        follows_blank = trimmed.is_empty();
        match (fence, in_rust_fence) {
            (Some(tags), None) => {
                let mut tags = tags.split([',', ' ', '`']).filter(|tag| !tag.is_empty());
                let is_rust = |tag: &str| {
                    RUST_FENCES.contains(&tag)
                        || ["edition", "E0", "ignore-"].iter().any(|t| tag.starts_with(t))
                };
                in_rust_fence = Some(tags.all(is_rust));
            }
            (Some(_), Some(_)) => in_rust_fence = None,
            (None, _) => {}
        }
        if in_rust_fence.unwrap_or(is_indented) && !trimmed.starts_with("//") {
            code.extend([trimmed, "\n"]);
        }
    }
    code
}
