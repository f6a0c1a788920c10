//! Reads request bodies within a size, a time, and a budget that all requests share.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::StatusCode;
use hyper::body::{Body, Incoming};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;
use wasmada_engine::protocol::MAX_BODY;

const TIME: Duration = Duration::from_secs(10);
/// What each request may have of its body without drawing on [`ALL_BODIES`].
const SMALL_BODY: usize = 64 << 10;
/// The bytes of the larger bodies that may be in memory at once.
const ALL_BODIES: usize = 256 << 20;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Unread {
    #[error("the body is larger than 16 MiB")]
    TooLarge,
    #[error("the body did not arrive within 10 s")]
    Late,
    #[error("too many large requests at once; try again")]
    NoRoom,
    #[error("cannot read the body: {0}")]
    Broken(#[from] hyper::Error),
}

impl Unread {
    pub(crate) fn status(&self) -> StatusCode {
        match self {
            Self::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::Late => StatusCode::REQUEST_TIMEOUT,
            Self::NoRoom => StatusCode::TOO_MANY_REQUESTS,
            Self::Broken(_) => StatusCode::BAD_REQUEST,
        }
    }
}

pub(crate) struct Bodies(Arc<Semaphore>);

/// One body's part of the budget.
pub(crate) struct Room(Option<OwnedSemaphorePermit>);

impl Bodies {
    pub(crate) fn new() -> Self {
        Self(Arc::new(Semaphore::new(ALL_BODIES)))
    }

    pub(crate) async fn read(&self, body: &mut Incoming) -> Result<(Vec<u8>, Room), Unread> {
        timeout(TIME, self.collect(body))
            .await
            .map_err(|_| Unread::Late)?
    }

    /// Takes room as the bytes arrive, so that a client cannot hold any by a promise alone.
    async fn collect(&self, body: &mut Incoming) -> Result<(Vec<u8>, Room), Unread> {
        let promised = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
        if promised > MAX_BODY {
            return Err(Unread::TooLarge);
        }
        let (mut bytes, mut room) = (Vec::with_capacity(promised.min(SMALL_BODY)), Room(None));
        while let Some(frame) = body.frame().await {
            let Ok(data) = frame?.into_data() else {
                continue;
            };
            let size = bytes.len() + data.len();
            if size > MAX_BODY {
                return Err(Unread::TooLarge);
            } else if size > SMALL_BODY {
                let more = self.0.clone().try_acquire_many_owned(data.len() as u32);
                room.add(more.map_err(|_| Unread::NoRoom)?);
                // Growing by steps would copy, and leave holes in the heap. Untouched pages are free.
                bytes.reserve_exact(promised.saturating_sub(bytes.len()));
            }
            bytes.extend_from_slice(&data);
        }
        Ok((bytes, room))
    }
}

impl Room {
    fn add(&mut self, more: OwnedSemaphorePermit) {
        match &mut self.0 {
            Some(held) => held.merge(more),
            None => self.0 = Some(more),
        }
    }

    /// Keeps the room until the answer has been sent, since that may be as large.
    pub(crate) fn hold_for(self, answer: String) -> Bytes {
        struct Held(
            String,
            #[expect(dead_code, reason = "it is only dropped")] Room,
        );

        impl AsRef<[u8]> for Held {
            fn as_ref(&self) -> &[u8] {
                self.0.as_bytes()
            }
        }
        Bytes::from_owner(Held(answer, self))
    }
}

/// Reads and drops the rest of a refused body, since many clients
/// look for no response until they have sent everything.
pub(crate) fn discard(mut body: Incoming) {
    if !body.is_end_stream() {
        let drain = async move { while let Some(Ok(_)) = body.frame().await {} };
        tokio::spawn(timeout(TIME, drain));
    }
}
