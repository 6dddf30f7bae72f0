//! The one list of routes, from which both the router and the OpenAPI document are made.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use axum::extract::{ConnectInfo, FromRequestParts, RawPathParams, Request, State};
use axum::http::StatusCode;
use axum::http::header::WWW_AUTHENTICATE;
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, MethodRouter};
use axum::{Json, Router};
use futures::future::{BoxFuture, FutureExt};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;
use shared::api::{self, Endpoint, Method};
use shared::finding::OfServer;

use crate::access::{Caller, Gate};
use crate::call::{Call, Server};
use crate::intake::tus;
use crate::refusal::{Refusal, missing, refuse};
use crate::settings::limits;

type Handler = Box<dyn Fn(Call, Vec<u8>) -> BoxFuture<'static, Result<Response>> + Send + Sync>;

pub struct Route {
    pub method: Method,
    pub pattern: &'static str,
    pub gate: Gate,
    pub summary: &'static str,
    pub input: Option<fn(&mut SchemaGenerator) -> Schema>,
    /// Absent where the answer is not JSON.
    pub output: Option<fn(&mut SchemaGenerator) -> Schema>,
    handler: Handler,
}

#[derive(Default)]
pub struct Table(pub Vec<Route>);

impl Table {
    pub fn json<In, Out, Answer>(
        &mut self,
        endpoint: Endpoint<In, Out>,
        gate: Gate,
        handler: fn(Call, In) -> Answer,
        summary: &'static str,
    ) where
        In: DeserializeOwned + JsonSchema + 'static,
        Out: Serialize + JsonSchema + 'static,
        Answer: Future<Output = Result<Out>> + Send + 'static,
    {
        self.raw(
            endpoint,
            gate,
            move |call, input| handler(call, input).map(|out| Ok(Json(out?).into_response())),
            summary,
        )
    }

    /// For a handler that makes its own response.
    pub fn raw<In, Out, Answer>(
        &mut self,
        endpoint: Endpoint<In, Out>,
        gate: Gate,
        handler: impl Fn(Call, In) -> Answer + Send + Sync + 'static,
        summary: &'static str,
    ) where
        In: DeserializeOwned + JsonSchema,
        Out: JsonSchema,
        Answer: Future<Output = Result<Response>> + Send + 'static,
    {
        let Endpoint { method, pattern, .. } = endpoint;
        let has_input = size_of::<In>() > 0;
        let handler: Handler = Box::new(move |call, given| {
            let input = if has_input && method == Method::Get {
                serde_urlencoded::from_bytes(&given).map_err(|error| error.to_string())
            } else {
                serde_json::from_slice(if has_input { &given } else { b"null" }).map_err(|error| error.to_string())
            };
            match input {
                Ok(input) => handler(call, input).boxed(),
                Err(cause) => futures::future::err(refuse(OfServer::Malformed { cause: &cause })).boxed(),
            }
        });
        let input = has_input.then_some(In::json_schema as _);
        let output =
            (Out::schema_name() != api::Raw::schema_name()).then_some(SchemaGenerator::subschema_for::<Out> as _);
        self.0.push(Route { method, pattern, gate, summary, input, output, handler });
    }

    pub fn into_router(self) -> Router<Arc<Server>> {
        let mut paths: BTreeMap<&str, MethodRouter<Arc<Server>>> = BTreeMap::new();
        for route in self.0.into_iter().map(Arc::new) {
            let filter = match route.method {
                Method::Get => MethodFilter::GET,
                Method::Head => MethodFilter::HEAD,
                Method::Options => MethodFilter::OPTIONS,
                Method::Post => MethodFilter::POST,
                Method::Patch => MethodFilter::PATCH,
                Method::Delete => MethodFilter::DELETE,
            };
            let methods = paths.entry(route.pattern).or_default();
            *methods = std::mem::take(methods).on(filter, move |State(server), request| route.answer(server, request));
        }
        paths.into_iter().fold(Router::new(), |router, (pattern, methods)| router.route(pattern, methods))
    }
}

impl Route {
    async fn answer(self: Arc<Self>, server: Arc<Server>, request: Request) -> Response {
        let start = Instant::now();
        let method = self.method.name();
        let route = self.pattern;
        let mut response = self.admit_and_handle(server.clone(), request).await.unwrap_or_else(failure);
        if route.starts_with(api::TUS_CREATE.pattern) {
            tus::mark(&mut response);
        }
        // The pattern, never the address: what users typed stays out of the log.
        let status = response.status();
        let took = start.elapsed();
        server.requests.observe(method, route, status, took);
        let changed = status.is_success() && matches!(self.method, Method::Post | Method::Patch | Method::Delete);
        if changed && route != api::TUS_APPEND.pattern {
            server.app.announce_change();
            tracing::info!(method, route, status = status.as_u16(), ms = took.as_millis() as u64, "request");
        } else {
            tracing::debug!(method, route, status = status.as_u16(), ms = took.as_millis() as u64, "request");
        }
        response
    }

    async fn admit_and_handle(&self, server: Arc<Server>, request: Request) -> Result<Response> {
        let (mut parts, body) = request.into_parts();
        let parameters = RawPathParams::from_request_parts(&mut parts, &()).await.map_err(|_| missing("address"))?;
        let parameters = parameters.iter().map(|(name, value)| (name.into(), value.into())).collect();
        let ConnectInfo(peer) = ConnectInfo::<SocketAddr>::from_request_parts(&mut parts, &()).await?;
        let caller = Caller::holding(&server.app.db, &server.address.keys_in(&parts.headers)).await?;
        let gate = self.gate;
        let headers = parts.headers;
        let peer = peer.ip();
        let call = Call { server, caller, gate, parameters, headers, peer, body: body.into() };
        gate.admit(call.db(), &call.caller, call.id()).await?;
        let given = match self.method {
            _ if self.input.is_none() => Vec::new(),
            Method::Get => parts.uri.query().unwrap_or_default().into(),
            _ => {
                let max_bytes =
                    if self.pattern == api::SUBMIT.pattern { limits::FILE_LIST_BYTES } else { limits::REQUEST_BYTES };
                let body = axum::body::to_bytes(call.take_body(), max_bytes).await;
                body.map_err(|_| refuse(OfServer::LargeRequest { max_mib: max_bytes >> 20 }))?.into()
            }
        };
        (self.handler)(call, given).await
    }
}

pub fn failure(error: anyhow::Error) -> Response {
    let Refusal { status, finding } = Refusal::within(&error).unwrap_or_else(|| {
        tracing::error!(error = format!("{error:#}"), "a request failed");
        OfServer::Fault.into()
    });
    let challenge = (status == StatusCode::UNAUTHORIZED).then_some([(WWW_AUTHENTICATE, "Bearer")]);
    (status, challenge, Json(finding)).into_response()
}
