//! Accepts connections, bounds them in number and time, and lets them finish at a stop.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use hyper::header::{CONNECTION, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Notify, Semaphore};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::http::{Request, Response};

const MAX_CONNECTIONS: usize = 2048;
/// Bounds a request's head, and what is buffered of its body.
const BUFFER: usize = 64 << 10;
/// For a TLS handshake, for the head of the first request, and for taking any of an answer.
const PATIENCE: Duration = Duration::from_secs(10);
/// Longer than the 90 s for which Go keeps an idle connection. If the server closed
/// first, it could do so just as Karmada sent a call, which Go would not send again.
const IDLE: Duration = Duration::from_secs(120);
/// At a stop, how long a connection stays open for a request that may be on its way already.
const LAST_CALL: Duration = Duration::from_secs(1);
/// The longest that Karmada waits for an answer.
const DRAIN: Duration = Duration::from_secs(30);

/// Serves HTTP/1.1 until `stop`, and then until the requests under way have been answered.
pub async fn serve<F: Future<Output = Response> + Send + 'static>(
    listener: TcpListener,
    tls: Option<TlsAcceptor>,
    stop: CancellationToken,
    handler: impl Fn(Request) -> F + Clone + Send + Sync + 'static,
) {
    let (connections, places) = (
        TaskTracker::new(),
        Arc::new(Semaphore::new(MAX_CONNECTIONS)),
    );
    let start = |place: Option<_>, stream| {
        // A child token, so that connections do not contend for one lock at each wake.
        let (tls, stop, handler) = (tls.clone(), stop.child_token(), handler.clone());
        connections.spawn(async move {
            let _place = place;
            let Some(tls) = tls else {
                return converse(stream, stop, handler).await;
            };
            let handshake = tokio::select! {
                handshake = timeout(PATIENCE, tls.accept(stream)) => handshake,
                () = last_call(&stop) => return,
            };
            match handshake {
                Ok(Ok(stream)) => converse(stream, stop, handler).await,
                Ok(Err(error)) => tracing::debug!(%error, "TLS handshake failed"),
                Err(_) => {}
            }
        });
    };
    let next = async || {
        let place = places.clone().acquire_owned().await;
        (place.ok(), accept(&listener).await)
    };
    while let Some((place, stream)) = stop.run_until_cancelled(next()).await {
        start(place, stream);
    }
    // Those that the kernel has accepted already would be reset.
    for _ in 0..MAX_CONNECTIONS {
        match accept(&listener).now_or_never() {
            Some(stream) => start(None, stream),
            None => break,
        }
    }
    drop(listener);
    connections.close();
    _ = timeout(DRAIN, connections.wait()).await;
}

/// Once `stopping`, tells the client not to use the connection again. If the server just closed
/// it, a call that was being sent would be lost, and Go would not send that again.
pub async fn closing(
    stopping: CancellationToken,
    response: impl Future<Output = Response>,
) -> Response {
    let mut response = response.await;
    if stopping.is_cancelled() {
        let close = HeaderValue::from_static("close");
        response.headers_mut().insert(CONNECTION, close);
    }
    response
}

async fn last_call(stop: &CancellationToken) {
    stop.cancelled().await;
    sleep(LAST_CALL).await;
}

async fn accept(listener: &TcpListener) -> TcpStream {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => {
                _ = stream.set_nodelay(true);
                // Cuts off a client that has stopped reading, whose answer would be held for ever.
                #[cfg(target_os = "linux")]
                let _ = socket2::SockRef::from(&stream).set_tcp_user_timeout(Some(PATIENCE));
                return stream;
            }
            // Most often there are no file descriptors left, until some connection ends.
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

async fn converse<F: Future<Output = Response>>(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    stop: CancellationToken,
    handler: impl Fn(Request) -> F,
) {
    let heard = Notify::new();
    let service = service_fn(|request| {
        heard.notify_one();
        closing(stop.clone(), handler(request)).map(Ok::<_, Infallible>)
    });
    let mut builder = http1::Builder::new();
    builder
        .timer(TokioTimer::new())
        .header_read_timeout(IDLE)
        .max_buf_size(BUFFER);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), service));
    tokio::select! {
        biased;
        _ = connection.as_mut() => return,
        () = heard.notified() => {}
        () = sleep(PATIENCE) => return,
        () = last_call(&stop) => return,
    }
    tokio::select! {
        biased;
        _ = connection.as_mut() => return,
        () = last_call(&stop) => connection.as_mut().graceful_shutdown(),
    }
    _ = connection.await;
}
