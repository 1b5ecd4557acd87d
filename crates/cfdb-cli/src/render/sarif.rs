//! SARIF 2.1.0.

use camino::Utf8Path;
use cfdb::{CheckReply, Diagnostic, Error, Place, RuleReply, Severity, Verdict};
use serde_json::{Value, json};

/// GitHub refuses a run with more.
const MOST_RESULTS: usize = 25_000;

pub fn log(reply: &CheckReply, prefix: &Utf8Path) -> Value {
    let mut results = Vec::new();
    for (index, rule) in reply.rules.iter().enumerate() {
        // Code hosts refuse a result without a location, so one without a place points at its rule.
        let own_file = Place::new(&rule.file, 1, 0);
        results.extend(rule.findings.iter().map(|finding| {
            let mut result = json!({
                "ruleId": rule.id,
                "ruleIndex": index,
                "level": level(finding.severity),
                "message": message(&finding.message),
                "locations": [location(finding.place.as_ref().unwrap_or(&own_file), prefix)],
                "partialFingerprints": { "cfdb/v1": finding.fingerprint },
            });
            if finding.path.iter().any(|step| step.place.is_some()) {
                result["relatedLocations"] = related_locations(finding, prefix);
            }
            result
        }));
    }
    let notification = |diagnostic: &Diagnostic| {
        let places: Vec<Value> = diagnostic.place.iter().map(|place| location(place, prefix)).collect();
        json!({ "level": level(diagnostic.severity), "message": message(&diagnostic.to_warning().message), "locations": places })
    };
    let mut notifications: Vec<Value> =
        reply.all_diagnostics().into_iter().filter(|d| d.fingerprint.is_empty()).map(notification).collect();
    notifications.extend(reply.rules.iter().filter(|rule| rule.table.truncated).map(|rule| {
        json!({ "level": "note", "message": message(&format!("{}: {} of {} findings are shown", rule.id, rule.findings.len(), rule.table.total)) })
    }));
    if results.len() > MOST_RESULTS {
        let note = format!(
            "{} of {} findings are left out, since code hosts refuse more than {MOST_RESULTS}",
            results.len() - MOST_RESULTS,
            results.len()
        );
        notifications.push(json!({ "level": "warning", "message": message(&note) }));
        let findings: Vec<&Diagnostic> = reply.rules.iter().flat_map(|rule| &rule.findings).collect();
        let mut kept = super::weightiest_first(&findings);
        kept.truncate(MOST_RESULTS);
        kept.sort();
        results = kept.into_iter().map(|at| results[at].take()).collect();
    }
    let invocation = json!({
        "executionSuccessful": reply.rules.iter().all(|rule| matches!(rule.verdict, Verdict::Pass | Verdict::Fail)),
        "exitCode": reply.exit_code(),
        "toolExecutionNotifications": notifications,
    });
    one_run(reply.rules.iter().map(descriptor).collect(), invocation, results)
}

/// The log of a check that could not run.
pub fn failure(error: &Error) -> Value {
    let cause =
        json!({ "level": "error", "message": message(&Diagnostic::from(error).to_warning().message) });
    let invocation =
        json!({ "executionSuccessful": false, "exitCode": 2, "toolExecutionNotifications": [cause] });
    one_run(Vec::new(), invocation, Vec::new())
}

fn one_run(rules: Vec<Value>, invocation: Value, results: Vec<Value>) -> Value {
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "cfdb", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "columnKind": "unicodeCodePoints",
            "invocations": [invocation],
            "results": results,
        }],
    })
}

/// The steps of a finding's path that are in the workspace.
fn related_locations(finding: &Diagnostic, prefix: &Utf8Path) -> Value {
    let steps = finding.path.iter().filter_map(|step| Some((step.place.as_ref()?, &step.name)));
    let related = steps.zip(1..).map(|((place, name), id): (_, u32)| {
        let mut related = location(place, prefix);
        (related["id"], related["message"]) = (id.into(), message(name));
        related
    });
    related.collect()
}

fn descriptor(rule: &RuleReply) -> Value {
    let summary = if rule.summary.is_empty() { &rule.id } else { &rule.summary };
    json!({
        "id": rule.id,
        "shortDescription": message(summary),
        "help": message(if rule.help.is_empty() { summary } else { &rule.help }),
        "defaultConfiguration": { "level": level(rule.severity) },
    })
}

fn location(place: &Place, prefix: &Utf8Path) -> Value {
    let encode = |byte: u8| {
        if byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte) {
            char::from(byte).to_string()
        } else {
            format!("%{byte:02X}")
        }
    };
    let uri: String = prefix.join(&place.file).as_str().bytes().map(encode).collect();
    let mut physical = json!({ "artifactLocation": { "uri": uri } });
    if place.line > 0 {
        physical["region"] = json!({ "startLine": place.line });
        if place.col > 0 {
            physical["region"]["startColumn"] = place.col.into();
            physical["region"]["endColumn"] = place.col.saturating_add(place.len.max(1)).into();
        }
    }
    json!({ "physicalLocation": physical })
}

/// In SARIF's plain text, `[…](…)` is a link and `{0}` a placeholder.
fn message(text: &str) -> Value {
    let text = text.replace('{', "{{").replace('}', "}}");
    json!({ "text": if text.contains("](") { text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]") } else { text } })
}

fn level(severity: Severity) -> &'static str {
    if severity == Severity::Error { "error" } else { "warning" }
}
