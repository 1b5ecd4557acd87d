//! JUnit XML, with one test case for each rule.

use cfdb::{CheckReply, RuleReply, Verdict};

pub fn suites(reply: &CheckReply) -> String {
    let count =
        |verdicts: &[Verdict]| reply.rules.iter().filter(|rule| verdicts.contains(&rule.verdict)).count();
    // "Cannot tell" counts as an error: as a skipped test it would let a build pass.
    let (failures, errors) = (count(&[Verdict::Fail]), count(&[Verdict::Error, Verdict::Unknown]));
    let totals =
        format!(r#"name="cfdb" tests="{}" failures="{failures}" errors="{errors}""#, reply.rules.len());
    let cases: String = reply.rules.iter().map(case).collect();
    let warnings: String = reply.warnings.iter().map(|warning| format!("{}\n", warning.message)).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n  <testsuite {totals}>\n{cases}    <system-err>{}</system-err>\n  </testsuite>\n</testsuites>\n",
        escape(&warnings)
    )
}

fn case(rule: &RuleReply) -> String {
    let details = rule
        .findings
        .iter()
        .chain(&rule.diagnostics)
        .map(|diagnostic| diagnostic.to_warning().message + "\n");
    let details = escape(&details.collect::<String>());
    let outcome = |tag: &str, message: &str| {
        format!(r#"<{tag} type="{}" message="{}">{details}</{tag}>"#, rule.verdict.name(), escape(message))
    };
    let body = match rule.verdict {
        Verdict::Pass if details.is_empty() => String::new(),
        Verdict::Pass => format!("<system-out>{details}</system-out>"),
        Verdict::Fail => outcome("failure", &format!("violations: {}", rule.table.total)),
        Verdict::Unknown => outcome("error", "the facts are too incomplete to tell"),
        Verdict::Error => outcome("error", "the rule could not run"),
    };
    format!(
        "    <testcase classname=\"cfdb\" name=\"{}\" file=\"{}\">{body}</testcase>\n",
        escape(&rule.id),
        escape(&rule.file)
    )
}

fn escape(text: &str) -> String {
    // XML cannot hold most control characters, or these two, even as references.
    let lines: Vec<String> = text
        .split('\n')
        .map(|line| super::printable(line).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}"))
        .collect();
    lines.join("\n").replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
