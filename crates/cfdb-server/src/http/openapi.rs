//! The OpenAPI document, generated from the table of verbs and the library's types.

use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use super::Refusal;
use super::routes::{Health, WARNINGS_HEADER};
use crate::service::Meta;
use crate::verbs::{DUMP, VERBS, Verb};

const ERRORS: [(&str, &str); 9] = [
    ("400", "The request or its query is wrong."),
    ("401", "The bearer token is missing or wrong."),
    ("403", "A foreign Host or Origin, or a path, URL or `hir` that the server does not allow."),
    ("404", "No such keyspace, revision, symbol, rule, query, file or project."),
    ("408", "The body did not arrive in time."),
    ("413", "The body is too large."),
    ("422", "The query ran out of time or memory, or the workspace or its settings cannot be read."),
    ("500", "A fault in cfdb, its engine or its db folder."),
    ("503", "The queue is full, or the server is shutting down."),
];

pub(super) fn document(has_token: bool) -> Value {
    let settings = SchemaSettings::draft2020_12().with(|s| s.definitions_path = "/components/schemas".into());
    // What a request may leave out, a reply may still always have. No type is part of both.
    let mut requests = settings.clone().for_deserialize().into_generator();
    let mut replies = settings.for_serialize().into_generator();

    let mut paths = json!({});
    for verb in VERBS.iter() {
        let request = verb.request_schema(&mut requests);
        let operation = |id: String| json!({ "operationId": id, "summary": verb.summary });
        let responses = responses(success(verb, &mut replies));
        let path = &mut paths[format!("/v1/{}", verb.name)];
        path["post"] = operation(verb.name.to_owned());
        path["post"]["requestBody"] =
            json!({ "required": request.get("required").is_some(), "content": content(&request) });
        if let Some(example) = example(verb.name) {
            path["post"]["requestBody"]["content"]["application/json"]["example"] = example;
        }
        path["post"]["responses"] = responses.clone();
        if verb.is_lookup {
            path["get"] = operation(format!("get_{}", verb.name));
            (path["get"]["parameters"], path["get"]["responses"]) = (parameters(&request), responses);
        } else if verb.name == "drop" {
            let mut delete = operation("delete_snapshot".to_owned());
            delete["parameters"] = json!([{ "name": "keyspace", "in": "path", "required": true, "schema": { "type": "string" } }]);
            delete["responses"] = responses;
            paths["/v1/snapshots/{keyspace}"]["delete"] = delete;
        }
    }
    let plain = |id, summary, schema: Value| {
        let responses = responses(json!({ "description": "The reply.", "content": content(&schema) }));
        json!({ "get": { "operationId": id, "summary": summary, "responses": responses } })
    };
    paths["/v1/health"] =
        plain("health", "Tell that the server is up", replies.subschema_for::<Health>().into());
    paths["/v1/openapi.json"] = plain("openapi", "This document", json!({ "type": "object" }));

    let error = content(&replies.subschema_for::<Refusal>().into());
    let errors = ERRORS.map(|(status, meaning)| {
        (format!("Error{status}"), json!({ "description": meaning, "content": error }))
    });
    let mut schemas = requests.take_definitions(true);
    schemas.extend(replies.take_definitions(true));
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "cfdb",
            "version": env!("CARGO_PKG_VERSION"),
            "description": "Ask questions about source code in Cypher. \
                Without a keyspace, a verb answers for the working tree as it is now.",
        },
        "security": if has_token { json!([{ "bearer": [] }]) } else { json!([]) },
        "paths": paths,
        "components": {
            "schemas": schemas,
            "responses": Map::from_iter(errors),
            "securitySchemes": { "bearer": { "type": "http", "scheme": "bearer" } },
        },
    })
}

fn success(verb: &Verb, replies: &mut SchemaGenerator) -> Value {
    let reply = (verb.reply)(replies);
    if verb.name == DUMP {
        let warnings = json!({ "description": "The codes of any warnings.", "schema": { "type": "string" } });
        return json!({
            "description": "One fact on each line.",
            "headers": { WARNINGS_HEADER: warnings },
            "content": { "application/x-ndjson": {} },
        });
    }
    let meta = json!({ "type": "object", "properties": { "meta": replies.subschema_for::<Meta>() } });
    let mut content = content(&json!({ "allOf": [reply, meta] }));
    if matches!(verb.name, "query" | "run" | "check") {
        content["text/plain"] =
            json!({ "schema": { "type": "string", "description": "If `format` asks for text." } });
    }
    json!({ "description": "The reply.", "content": content })
}

fn responses(success: Value) -> Value {
    let mut responses = json!({ "200": success });
    for (status, _) in ERRORS {
        responses[status] = json!({ "$ref": format!("#/components/responses/Error{status}") });
    }
    responses
}

fn content(schema: &Value) -> Value {
    json!({ "application/json": { "schema": schema } })
}

/// A request's fields as those of a query string, which has no null and no list.
fn parameters(request: &Value) -> Value {
    let parameter = |(name, field): (&String, &Value)| {
        let is_required = request["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
        let ty = field["type"].get(0).unwrap_or(&field["type"]);
        json!({
            "name": name,
            "in": "query",
            "required": is_required,
            "description": field["description"].as_str().unwrap_or_default(),
            "schema": { "type": ty },
        })
    };
    request["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(_, field)| field["type"] != "array")
        .map(parameter)
        .collect()
}

fn example(verb: &str) -> Option<Value> {
    Some(match verb {
        "query" => {
            json!({ "cypher": "MATCH (i:Item {kind: $kind}) RETURN i.qname", "params": { "kind": "Trait" } })
        }
        "run" => json!({ "name": "callers", "params": { "symbol": "std::fs::read" } }),
        "check" => json!({ "since": "HEAD" }),
        "diff" => json!({ "a": "HEAD", "b": "worktree", "kinds": ["Item"] }),
        _ => return None,
    })
}
