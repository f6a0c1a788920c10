use std::path::PathBuf;
use std::time::Duration;

/// How to reach servers, and where to keep what they gave.
#[derive(Clone, Debug)]
pub struct PullOptions {
    /// PEM files of authorities to trust, besides the system's.
    pub authorities: Vec<PathBuf>,
    /// The registries, as `HOST[:PORT]`, that may do without TLS, besides those on loopback.
    pub plain_http: Vec<String>,
    /// How long one download may take, with its retries.
    pub timeout: Duration,
    /// Where modules are kept between runs, if anywhere.
    pub cache_dir: Option<PathBuf>,
    /// The bytes to which that folder is held.
    pub cache_size: u64,
}

impl Default for PullOptions {
    fn default() -> Self {
        Self {
            authorities: Vec::new(),
            plain_http: Vec::new(),
            timeout: Duration::from_secs(60),
            cache_dir: None,
            cache_size: 256 << 20,
        }
    }
}
