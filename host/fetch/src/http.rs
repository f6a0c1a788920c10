//! An HTTP client that waits for, reads and reveals no more than it should.

use std::error::Error;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};
use std::{io, iter};

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use reqwest::header::{
    AUTHORIZATION, DATE, HeaderMap, HeaderName, HeaderValue, LOCATION, RETRY_AFTER,
};
use reqwest::{Certificate, Method, Proxy, Response, StatusCode, Url, redirect};
use serde_json::Value;
use tokio::time::timeout;
use wasmada_core::yaml;

use crate::error::Failure;
use crate::options::PullOptions;
use crate::proxy::{self, is_loopback};

const CONNECT: Duration = Duration::from_secs(5);
/// How long a server may send nothing.
const SILENCE: Duration = Duration::from_secs(15);
/// How long it may take to accept a body and answer.
const UPLOAD: Duration = Duration::from_secs(600);
const REDIRECTS: usize = 10;
const MAX_ERROR: u64 = 64 << 10;
/// The longest `Retry-After` that is believed.
const LONGEST_PAUSE: Duration = Duration::from_secs(15 * 60);

#[derive(Clone)]
pub(crate) struct Request {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Option<Bytes>,
}

impl Request {
    pub(crate) fn new(method: Method, url: Url) -> Self {
        Self {
            method,
            url,
            headers: HeaderMap::new(),
            body: None,
        }
    }

    pub(crate) fn with(mut self, name: HeaderName, value: &'static str) -> Self {
        self.headers.insert(name, HeaderValue::from_static(value));
        self
    }
}

pub(crate) struct Client {
    client: reqwest::Client,
    plain_http: Vec<String>,
}

impl Client {
    /// A client for one transfer. It reads the authorities afresh, so that a mounted file can
    /// be rotated.
    pub(crate) fn new(options: &PullOptions) -> Result<Self> {
        let builder = reqwest::Client::builder()
            .user_agent(concat!("wasmada/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .proxy(Proxy::custom(proxy::for_url))
            .connect_timeout(CONNECT)
            .tls_certs_merge(authorities(&options.authorities)?);
        Ok(Self {
            client: builder.build().context("cannot set up TLS")?,
            plain_http: options.plain_http.clone(),
        })
    }

    pub(crate) fn allows_plain_http(&self, url: &Url) -> bool {
        let named = |name: &String| name.eq_ignore_ascii_case(&host(url));
        is_loopback(url) || self.plain_http.iter().any(named)
    }

    /// Where the server at `from` sends us, unless that would give up TLS.
    pub(crate) fn follow(&self, from: &Url, location: &str) -> Result<Url> {
        let url = (from.join(location)).context("the server points to an invalid URL")?;
        let allowed = url.origin() == from.origin() || self.allows_plain_http(&url);
        let plain = from.scheme() == "http" && allowed;
        ensure!(
            url.scheme() == "https" || url.scheme() == "http" && plain,
            "{} points to {}, which is not https://",
            host(from),
            shown(&url)
        );
        Ok(url)
    }

    /// Sends a request and follows redirects. Credentials go only to its own origin.
    pub(crate) async fn send(&self, request: &Request) -> Result<Response> {
        let mut request = request.clone();
        for _ in 0..=REDIRECTS {
            let response = self.send_once(request.clone()).await?;
            let redirected = response.status().is_redirection();
            let Some(location) = location(&response).filter(|_| redirected) else {
                return Ok(response);
            };
            let next = self.follow(&request.url, location)?;
            if next.origin() != request.url.origin() {
                // A body may be a token's form.
                ensure!(
                    request.method != Method::POST || request.body.is_none(),
                    "{} redirects a login to another server",
                    host(&request.url)
                );
                request.headers.remove(AUTHORIZATION);
            }
            request.url = next;
        }
        bail!("the server redirected more than {REDIRECTS} times")
    }

    async fn send_once(&self, request: Request) -> Result<Response> {
        let mut builder = (self.client)
            .request(request.method, request.url.clone())
            .headers(request.headers);
        let mut patience = SILENCE;
        if let Some(body) = request.body {
            builder = builder.body(body);
            patience = UPLOAD;
        }
        within(patience, &request.url, builder.send()).await
    }
}

pub(crate) fn location(response: &Response) -> Option<&str> {
    response.headers().get(LOCATION)?.to_str().ok()
}

/// The body of a successful response, of at most `limit` bytes.
pub(crate) async fn body(response: Response, limit: u64) -> Result<Bytes> {
    read(success(response).await?, limit).await
}

/// Turns any other status than success into an error, with the registry's own explanation.
pub(crate) async fn success(response: Response) -> Result<Response> {
    let status = response.status();
    if status.is_success() {
        return Ok(response);
    }
    let mut message = format!("{} answered {status}", host(response.url()));
    let pause = retry_after(response.headers());
    let body = read(response, MAX_ERROR).await.unwrap_or_default();
    let body: Value = serde_json::from_slice(&body).unwrap_or_default();
    if let Some(detail) = body["errors"][0]["message"].as_str() {
        message += &format!(" ({:?})", detail.chars().take(200).collect::<String>());
    }
    let may_pass = matches!(status.as_u16(), 408 | 429 | 500..=599);
    bail!(match (status, pause) {
        (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, _) => Failure::Denied(message),
        (StatusCode::NOT_FOUND | StatusCode::GONE, _) => Failure::Missing(message),
        (_, Some(pause)) if may_pass => Failure::Busy(message, pause),
        (_, None) if may_pass => Failure::Away(message),
        _ => bail!(message),
    })
}

/// The pause that a server asks for. A date is read by its own clock, which may not be ours.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = |name| headers.get(name)?.to_str().ok();
    let date = |name| httpdate::parse_http_date(text(name)?).ok();
    let value = text(RETRY_AFTER).filter(|value| !value.is_empty())?;
    let seconds = if value.bytes().all(|byte| byte.is_ascii_digit()) {
        value.parse().unwrap_or(u64::MAX)
    } else {
        let now = date(DATE).unwrap_or_else(SystemTime::now);
        let left = date(RETRY_AFTER)?.duration_since(now).unwrap_or_default();
        left.as_secs() + u64::from(left.subsec_nanos() > 0)
    };
    Some(Duration::from_secs(seconds).min(LONGEST_PAUSE))
}

async fn read(mut response: Response, limit: u64) -> Result<Bytes> {
    let url = response.url().clone();
    let fits = |size: u64| {
        let mebibytes = limit >> 20;
        ensure!(size <= limit, "the answer is larger than {mebibytes} MiB");
        Ok(size as usize)
    };
    let mut bytes = Vec::with_capacity(fits(response.content_length().unwrap_or(0))?);
    while let Some(chunk) = within(SILENCE, &url, response.chunk()).await? {
        fits((bytes.len() + chunk.len()) as u64)?;
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes.into())
}

async fn within<T>(
    patience: Duration,
    url: &Url,
    step: impl Future<Output = reqwest::Result<T>>,
) -> Result<T> {
    let host = host(url);
    let error = match timeout(patience, step).await {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(error)) => error.without_url(),
        Err(_) => bail!(Failure::Away(format!("{host} was silent for {patience:?}"))),
    };
    let root = causes(&error).last().expect("the error itself is first");
    let failed = format!("the connection to {host} failed: {root}");
    bail!(match root.downcast_ref() {
        Some(rustls::Error::InvalidMessage(_)) if error.is_connect() =>
            Failure::WithoutTls(format!(
                "{host} does not speak TLS; a registry without it needs --plain-http-registry {host}"
            )),
        Some(rustls::Error::InvalidCertificate(_)) => Failure::Untrusted(format!(
            "the certificate of {host} is not trusted ({root}); name a private CA with --module-ca"
        )),
        None if error.is_connect() && !error.is_timeout() => Failure::Unconnected(failed),
        _ => Failure::Away(failed),
    })
}

/// An error's chain, also through `io::Error`, whose `source` skips the error that it wraps.
fn causes<'a>(error: &'a reqwest::Error) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    iter::successors(Some(error as &(dyn Error + 'static)), |&error| match error
        .downcast_ref::<io::Error>()
    {
        Some(error) => error.get_ref().map(|inner| inner as _),
        None => error.source(),
    })
}

pub(crate) fn authorities(files: &[PathBuf]) -> Result<Vec<Certificate>> {
    let mut all = Vec::new();
    for file in files {
        let read = || {
            let text = yaml::read_file(file)?;
            let found =
                Certificate::from_pem_bundle(text.trim_start_matches('\u{feff}').as_bytes())?;
            ensure!(!found.is_empty(), "it holds no PEM certificate");
            Ok(found)
        };
        all.extend(read().with_context(|| format!("cannot use the CA in {}", file.display()))?);
    }
    Ok(all)
}

/// A URL without the parts that may be secret.
pub(crate) fn shown(url: &Url) -> String {
    format!("{}://{}{}", url.scheme(), host(url), url.path())
}

fn host(url: &Url) -> String {
    let port = url.port().map(|port| format!(":{port}"));
    url.host_str().unwrap_or_default().to_owned() + &port.unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_http_is_followed_only_from_plain_http_to_loopback_or_a_named_registry() {
        #[allow(deprecated, reason = "the host uses ring too")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let options = PullOptions {
            plain_http: vec!["lab.example:5000".into()],
            ..PullOptions::default()
        };
        let client = Client::new(&options).unwrap();
        for (from, to, allowed) in [
            ("https://a.example", "/next", true),
            ("https://a.example", "https://b.example", true),
            ("https://a.example", "http://a.example", false),
            ("https://a.example", "http://127.0.0.1", false),
            ("https://a.example", "http://lab.example:5000", false),
            ("https://a.example", "file:///module.wasm", false),
            ("http://localhost", "http://[::1]:5000", true),
            ("http://localhost", "http://lab.example:5000", true),
            ("http://localhost", "http://lab.example:5001", false),
            ("http://localhost", "http://localhost.example", false),
        ] {
            let followed = client.follow(&from.parse().unwrap(), to);
            assert_eq!(followed.is_ok(), allowed, "{from} to {to}");
        }
    }
}
