//! `POST /interpret`, and the way to [`admission`].

use std::sync::Arc;

use bytes::Bytes;
use hyper::body::Incoming;
use hyper::header::{ALLOW, HeaderValue, RETRY_AFTER};
use hyper::http::request::Parts;
use hyper::{Method, StatusCode};
use wasmada_engine::admission::{Examiner, PATH as ADMISSION_PATH};
use wasmada_engine::interpreter::Interpreter;
use wasmada_engine::protocol::{self, Refusal};
use wasmada_karmada::registration::PATH;

use crate::admission;
use crate::body::{self, Bodies};
use crate::http::{Request, Response, plain, respond};

/// The handler of the webhook's listener.
pub struct Webhook {
    interpreter: Arc<Interpreter>,
    examiner: Option<Arc<Examiner>>,
    bodies: Bodies,
}

impl Webhook {
    pub fn new(interpreter: Arc<Interpreter>) -> Arc<Self> {
        Self::admitting(interpreter, None)
    }

    /// One that, given an examiner, is an admission webhook too.
    pub fn admitting(interpreter: Arc<Interpreter>, examiner: Option<Arc<Examiner>>) -> Arc<Self> {
        let bodies = Bodies::new();
        Arc::new(Self {
            interpreter,
            examiner,
            bodies,
        })
    }

    pub async fn handle(self: Arc<Self>, request: Request) -> Response {
        let (head, mut body) = request.into_parts();
        let (status, message) = match self.answer(&head, &mut body).await {
            Ok(answer) => return respond(StatusCode::OK, "application/json", answer),
            Err(refused) => refused,
        };
        self.interpreter.metrics.count_refusal(status.as_u16());
        if status != StatusCode::REQUEST_TIMEOUT {
            body::discard(body);
        }
        let mut response = plain(status, &message);
        let (name, value) = match status {
            StatusCode::TOO_MANY_REQUESTS => (RETRY_AFTER, "1"),
            StatusCode::METHOD_NOT_ALLOWED => (ALLOW, "POST"),
            _ => return response,
        };
        response
            .headers_mut()
            .insert(name, HeaderValue::from_static(value));
        response
    }

    async fn answer(
        &self,
        head: &Parts,
        body: &mut Incoming,
    ) -> Result<Bytes, (StatusCode, String)> {
        let misdirected = |status| Err((status, format!("calls go to POST {PATH}")));
        let examiner = (self.examiner.as_ref()).filter(|_| head.uri.path() == ADMISSION_PATH);
        if head.uri.path() != PATH && examiner.is_none() {
            return misdirected(StatusCode::NOT_FOUND);
        } else if head.method != Method::POST {
            return misdirected(StatusCode::METHOD_NOT_ALLOWED);
        }
        let read = self.bodies.read(body).await;
        let (body, room) = read.map_err(|unread| (unread.status(), unread.to_string()))?;
        if let Some(examiner) = examiner {
            let review = Box::pin(admission::review(examiner.clone(), &body)).await;
            let review = review.map_err(|error| (StatusCode::BAD_REQUEST, format!("{error:#}")))?;
            return Ok(room.hold_for(review));
        }
        match protocol::exchange(&self.interpreter, body).await {
            Ok(answer) => Ok(room.hold_for(answer)),
            Err(Refusal::Overloaded(message)) => Err((StatusCode::TOO_MANY_REQUESTS, message)),
            Err(malformed) => Err((StatusCode::BAD_REQUEST, malformed.to_string())),
        }
    }
}
