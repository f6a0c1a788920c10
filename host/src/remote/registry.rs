//! The few calls of the OCI distribution API that one artifact needs.

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use docker_credential::DockerCredential::{IdentityToken, UsernamePassword};
use http_auth::{ChallengeParser, ChallengeRef};
use reqwest::header::{
    ACCEPT, AUTHORIZATION, CONTENT_LENGTH, CONTENT_TYPE, HeaderValue, WWW_AUTHENTICATE,
};
use reqwest::{Method, Response, StatusCode, Url};
use serde_json::Value;

use super::credentials::Credentials;
use super::http::{self, Client, Failure, Request};
use super::{Options, Reference};

/// The largest manifest or token. It is the size that registries are asked to accept.
const MAX_DOCUMENT: u64 = 4 << 20;

const MANIFEST_TYPES: &str = "application/vnd.oci.image.manifest.v1+json, \
    application/vnd.oci.image.index.v1+json, \
    application/vnd.docker.distribution.manifest.v2+json, \
    application/vnd.docker.distribution.manifest.list.v2+json";

/// A conversation with a registry about one repository.
pub(super) struct Repository<'a> {
    pub reference: &'a Reference,
    client: Client,
    credentials: &'a Credentials,
    /// `…/v2/NAME/`
    base: Url,
    actions: &'static str,
    authorization: Option<HeaderValue>,
}

/// A reference's digest, or else its tag.
pub(super) fn version(reference: &Reference) -> &str {
    reference.digest().or(reference.tag()).unwrap_or("latest")
}

impl<'a> Repository<'a> {
    pub fn new(
        options: &Options,
        reference: &'a Reference,
        credentials: &'a Credentials,
    ) -> Result<Self> {
        let (registry, name) = (reference.resolve_registry(), reference.repository());
        let base = Url::parse(&format!("https://{registry}/v2/{name}/"))?;
        Ok(Self {
            reference,
            client: Client::new(options, &base)?,
            credentials,
            base,
            actions: "pull",
            authorization: None,
        })
    }

    pub fn for_pushing(self) -> Self {
        let actions = "pull,push";
        Self { actions, ..self }
    }

    pub async fn manifest(&mut self, version: &str) -> Result<Bytes> {
        let request = self.request(Method::GET, "manifests", version);
        let response = self.send(request.with(ACCEPT, MANIFEST_TYPES)).await?;
        http::body(response, MAX_DOCUMENT).await
    }

    pub async fn blob(&mut self, digest: &str, limit: u64) -> Result<Bytes> {
        let request = self.request(Method::GET, "blobs", digest);
        http::body(self.send(request).await?, limit).await
    }

    pub async fn put_manifest(&mut self, media_type: &'static str, body: Bytes) -> Result<()> {
        let mut request = self.request(Method::PUT, "manifests", version(self.reference));
        request.body = Some(body);
        let response = self.send(request.with(CONTENT_TYPE, media_type)).await?;
        http::success(response).await.map(drop)
    }

    pub async fn put_blob(&mut self, digest: &str, body: Bytes) -> Result<()> {
        let request = self.request(Method::HEAD, "blobs", digest);
        if self.send(request).await?.status().is_success() {
            return Ok(());
        }
        let mut request = self.request(Method::POST, "blobs", "uploads");
        request.url.set_path(&format!("{}/", request.url.path()));
        let response = http::success(self.send(request.with(CONTENT_LENGTH, "0")).await?).await?;
        let location = http::location(&response).context("the registry began no upload")?;
        let mut url = self.client.follow(response.url(), location)?;
        url.query_pairs_mut().append_pair("digest", digest);
        let mut request = Request::new(Method::PUT, url);
        request.body = Some(body);
        let request = request.with(CONTENT_TYPE, "application/octet-stream");
        http::success(self.send(request).await?).await.map(drop)
    }

    fn request(&self, method: Method, collection: &str, name: &str) -> Request {
        let mut url = self.base.clone();
        (url.path_segments_mut().expect("it is an HTTP URL"))
            .pop_if_empty()
            .extend([collection, name]);
        Request::new(method, url)
    }

    /// Sends a request, and logs in if the registry asks for that.
    async fn send(&mut self, mut request: Request) -> Result<Response> {
        let mut response = match self.send_as_we_are(&request).await {
            Err(error)
                if matches!(error.downcast_ref(), Some(Failure::Unconnected(_)))
                    && request.url.scheme() == "https"
                    && request.url.origin() == self.base.origin()
                    && self.client.allows_plain_http(&self.base) =>
            {
                for url in [&mut self.base, &mut request.url] {
                    url.set_scheme("http").expect("it is an HTTP URL");
                }
                self.send_as_we_are(&request).await?
            }
            response => response?,
        };
        let challenged = response.status() == StatusCode::UNAUTHORIZED
            && response.url().origin() == self.base.origin();
        if challenged && let Some(authorization) = self.log_in(&response).await? {
            self.authorization = Some(authorization);
            response = self.send_as_we_are(&request).await?;
        }
        self.admitted(response).await
    }

    async fn send_as_we_are(&self, request: &Request) -> Result<Response> {
        let mut request = request.clone();
        let own = request.url.origin() == self.base.origin();
        if let Some(authorization) = self.authorization.clone().filter(|_| own) {
            request.headers.insert(AUTHORIZATION, authorization);
        }
        self.client.send(&request).await
    }

    /// Turns a denial into an error that says what to do about it.
    async fn admitted(&self, response: Response) -> Result<Response> {
        if !matches!(response.status().as_u16(), 401 | 403) {
            return Ok(response);
        }
        let advise = |error| Failure::Denied(format!("{error}: {}", self.credentials.advice));
        Ok(http::success(response).await.map_err(advise)?)
    }

    async fn log_in(&self, response: &Response) -> Result<Option<HeaderValue>> {
        let challenges: Vec<_> = (response.headers().get_all(WWW_AUTHENTICATE).iter())
            .filter_map(|header| header.to_str().ok())
            .flat_map(|header| ChallengeParser::new(header).map_while(Result::ok))
            .collect();
        let is_bearer = |challenge: &&ChallengeRef| challenge.scheme.eq_ignore_ascii_case("bearer");
        match challenges.iter().find(is_bearer) {
            Some(challenge) => sensitive(&format!("Bearer {}", self.token(challenge).await?)),
            None => self.basic(),
        }
    }

    fn basic(&self) -> Result<Option<HeaderValue>> {
        let Some(UsernamePassword(user, password)) = &self.credentials.secret else {
            return Ok(None);
        };
        let pair = BASE64_STANDARD.encode(format!("{user}:{password}"));
        sensitive(&format!("Basic {pair}"))
    }

    async fn token(&self, challenge: &ChallengeRef<'_>) -> Result<String> {
        let parameter = |wanted: &str| {
            let mut all = challenge.params.iter();
            let (_, value) = all.find(|(name, _)| name.eq_ignore_ascii_case(wanted))?;
            Some(value.to_unescaped())
        };
        let realm = parameter("realm").context("the registry names no token service")?;
        let mut request = Request::new(Method::GET, self.client.follow(&self.base, &realm)?);
        let scope = format!(
            "repository:{}:{}",
            self.reference.repository(),
            self.actions
        );
        (request.url.query_pairs_mut())
            .append_pair("scope", &scope)
            .extend_pairs(parameter("service").map(|service| ("service", service)));
        if let Some(IdentityToken(token)) = &self.credentials.secret {
            (request.url.query_pairs_mut())
                .append_pair("client_id", "wasmada")
                .append_pair("grant_type", "refresh_token")
                .append_pair("refresh_token", token);
            request.body = request.url.query().map(|form| form.to_owned().into());
            request.url.set_query(None);
            request.method = Method::POST;
            request = request.with(CONTENT_TYPE, "application/x-www-form-urlencoded");
        } else if let Some(basic) = self.basic()? {
            request.headers.insert(AUTHORIZATION, basic);
        }
        let response = self.admitted(self.client.send(&request).await?).await?;
        let answer = http::body(response, MAX_DOCUMENT).await?;
        let answer: Value = serde_json::from_slice(&answer).unwrap_or_default();
        let token = |field| answer[field].as_str().filter(|token| !token.is_empty());
        match token("token").or(token("access_token")) {
            Some(token) => Ok(token.to_owned()),
            None => bail!("the registry's token service gave no token"),
        }
    }
}

fn sensitive(text: &str) -> Result<Option<HeaderValue>> {
    let mut value = HeaderValue::from_str(text).context("the registry's token is not text")?;
    value.set_sensitive(true);
    Ok(Some(value))
}
