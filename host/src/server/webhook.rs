//! `POST /interpret`.

use std::sync::Arc;
use std::time::Duration;

use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use hyper::header::{ALLOW, HeaderValue, RETRY_AFTER};
use hyper::{Method, StatusCode};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::timeout;

use super::{Request, Response, plain, respond};
use crate::interpreter::Interpreter;
use crate::protocol::{self, MAX_BODY, Refusal};

/// The path that Karmada is told to call.
pub const PATH: &str = "/interpret";

const BODY_TIME: Duration = Duration::from_secs(10);
/// What each request may have of its body without drawing on [`ALL_BODIES`].
const SMALL_BODY: usize = 64 << 10;
/// The bytes of the larger bodies that may be in memory at once.
const ALL_BODIES: usize = 256 << 20;

/// The handler of the webhook's listener.
pub struct Webhook {
    interpreter: Arc<Interpreter>,
    room: Semaphore,
}

type Refused = (StatusCode, String);

impl Webhook {
    pub fn new(interpreter: Arc<Interpreter>) -> Arc<Self> {
        let room = Semaphore::new(ALL_BODIES);
        Arc::new(Self { interpreter, room })
    }

    pub async fn handle(self: Arc<Self>, request: Request) -> Response {
        let (head, mut body) = request.into_parts();
        let (status, message) = match self.answer(&head.method, head.uri.path(), &mut body).await {
            Ok(answer) => return respond(StatusCode::OK, "application/json", answer),
            Err(refused) => refused,
        };
        self.interpreter.metrics.count_refusal(status.as_u16());
        if status != StatusCode::REQUEST_TIMEOUT && !body.is_end_stream() {
            // Many clients read no response until they have sent everything.
            tokio::spawn(timeout(BODY_TIME, async move {
                while let Some(Ok(_)) = body.frame().await {}
            }));
        }
        let mut response = plain(status, &message);
        let headers = response.headers_mut();
        match status {
            StatusCode::TOO_MANY_REQUESTS => {
                headers.insert(RETRY_AFTER, HeaderValue::from_static("1"))
            }
            StatusCode::METHOD_NOT_ALLOWED => {
                headers.insert(ALLOW, HeaderValue::from_static("POST"))
            }
            _ => None,
        };
        response
    }

    async fn answer(
        &self,
        method: &Method,
        path: &str,
        body: &mut Incoming,
    ) -> Result<String, Refused> {
        if path != PATH {
            return Err((StatusCode::NOT_FOUND, format!("calls go to POST {PATH}")));
        } else if method != Method::POST {
            return Err((
                StatusCode::METHOD_NOT_ALLOWED,
                format!("calls go to POST {PATH}"),
            ));
        }
        let late = |_| {
            (
                StatusCode::REQUEST_TIMEOUT,
                "the body did not arrive within 10 s".into(),
            )
        };
        let (body, _room) = timeout(BODY_TIME, self.read(body)).await.map_err(late)??;
        protocol::exchange(&self.interpreter, body)
            .await
            .map_err(|refusal| match refusal {
                Refusal::Malformed(_) => (StatusCode::BAD_REQUEST, refusal.to_string()),
                Refusal::Overloaded(message) => (StatusCode::TOO_MANY_REQUESTS, message),
            })
    }

    /// Takes room as the bytes arrive, so that a client cannot hold any by a promise alone.
    async fn read(
        &self,
        body: &mut Incoming,
    ) -> Result<(Vec<u8>, Option<SemaphorePermit<'_>>), Refused> {
        let too_large = || {
            (
                StatusCode::PAYLOAD_TOO_LARGE,
                "the body is larger than 16 MiB".into(),
            )
        };
        let promised = body.size_hint().lower();
        if promised > MAX_BODY as u64 {
            return Err(too_large());
        }
        let mut bytes = Vec::with_capacity(SMALL_BODY.min(promised as usize));
        let mut room: Option<SemaphorePermit> = None;
        while let Some(frame) = body.frame().await {
            let frame = frame.map_err(|error| {
                (
                    StatusCode::BAD_REQUEST,
                    format!("cannot read the body: {error}"),
                )
            })?;
            let Some(data) = frame.data_ref() else {
                continue;
            };
            let size = bytes.len() + data.len();
            if size > MAX_BODY {
                return Err(too_large());
            } else if size > SMALL_BODY {
                let busy = |_| {
                    (
                        StatusCode::TOO_MANY_REQUESTS,
                        "too many large requests at once; try again".into(),
                    )
                };
                let more = self
                    .room
                    .try_acquire_many(data.len() as u32)
                    .map_err(busy)?;
                match &mut room {
                    Some(room) => room.merge(more),
                    None => room = Some(more),
                }
                // Growing by steps would copy, and leave holes in the heap. Untouched pages cost nothing.
                bytes.reserve_exact((promised as usize).saturating_sub(bytes.len()));
            }
            bytes.extend_from_slice(data);
        }
        Ok((bytes, room))
    }
}
