//! The table of routes as an OpenAPI 3.1 document.

use anyhow::Result;
use axum::Json;
use axum::response::{IntoResponse, Response};
use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};
use shared::api::{EpisodeEvent, Method};
use shared::finding::Finding;

use super::table::{Route, Table};
use crate::access::Gate;
use crate::call::Call;

pub async fn document(call: Call, table: Table) -> Result<Response> {
    let settings =
        SchemaSettings::draft2020_12().with(|settings| settings.definitions_path = "/components/schemas".into());
    let mut schemas = settings.into_generator();
    let mut paths = json!({});
    for route in table.0 {
        paths[route.pattern.replace("{*", "{")][route.method.name().to_lowercase()] = operation(&route, &mut schemas);
    }
    schemas.subschema_for::<EpisodeEvent>();
    let document = json!({
        "openapi": "3.1.0",
        "info": { "title": "MEgoVista", "version": env!("CARGO_PKG_VERSION") },
        "servers": [{ "url": call.address().origin() }],
        "security": [{ "key": [] }],
        "paths": paths,
        "components": {
            "schemas": schemas.take_definitions(true),
            "securitySchemes": {
                "key": { "type": "http", "scheme": "bearer", "description": "An API token, or the key of a link" },
            },
        },
    });
    Ok(Json(document).into_response())
}

fn operation(route: &Route, schemas: &mut SchemaGenerator) -> Value {
    let content = |schema| json!({ "application/json": { "schema": schema } });
    let names =
        route.pattern.split('/').filter(|part| part.starts_with('{')).map(|part| part.trim_matches(['{', '*', '}']));
    let mut parameters: Vec<Value> = names
        .map(|name| json!({ "name": name, "in": "path", "required": true, "schema": { "type": "string" } }))
        .collect();
    let mut operation = json!({
        "summary": route.summary,
        "description": format!("For {}.", route.gate.who()),
        "responses": {
            "2XX": { "description": "Done" },
            "default": { "description": "Why not, and what to do", "content": content(schemas.subschema_for::<Finding>()) },
        },
    });
    match route.input.map(|input| input(schemas)) {
        Some(query) if route.method == Method::Get => {
            let fields = query.get("properties").and_then(Value::as_object).into_iter().flatten();
            parameters.extend(fields.map(|(name, schema)| json!({ "name": name, "in": "query", "schema": schema })));
        }
        Some(body) => operation["requestBody"] = json!({ "required": true, "content": content(body) }),
        None => {}
    }
    if let Some(output) = route.output {
        operation["responses"]["2XX"]["content"] = content(output(schemas));
    }
    if route.gate == Gate::Anyone {
        operation["security"] = json!([]);
    }
    operation["parameters"] = parameters.into();
    operation
}
