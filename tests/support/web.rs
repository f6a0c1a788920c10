//! A web server on loopback that answers as a test says, for what a registry will not do on demand.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;
use tokio::task::JoinHandle;
use wasmada_tls::Identity;

use super::registry::Certificates;

pub enum Answer {
    /// A status, header lines that each end with CRLF, and a body.
    Whole(u16, String, Vec<u8>),
    /// Promises this many bytes, sends a few, and closes.
    Cut(u64),
    /// Promises no length, and never ends.
    Endless,
    Silence,
}

impl Answer {
    pub fn ok(body: impl Into<Vec<u8>>) -> Self {
        Self::Whole(200, String::new(), body.into())
    }

    pub fn status(status: u16) -> Self {
        Self::Whole(status, String::new(), Vec::new())
    }

    pub fn busy(status: u16, retry_after: &str) -> Self {
        Self::Whole(
            status,
            format!("retry-after: {retry_after}\r\n"),
            Vec::new(),
        )
    }

    pub fn redirect(to: &str) -> Self {
        Self::Whole(307, format!("location: {to}\r\n"), Vec::new())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Asked {
    /// The path and the query.
    pub target: String,
    pub authorization: Option<String>,
    pub body: String,
}

type Script = Box<dyn FnMut(&Asked) -> Answer + Send>;

pub struct Web {
    pub address: String,
    state: Arc<Mutex<(Script, Vec<Asked>)>>,
    folder: tempfile::TempDir,
    task: JoinHandle<()>,
}

impl Web {
    pub async fn start(script: impl FnMut(&Asked) -> Answer + Send + 'static) -> Self {
        let (folder, Certificates { ca, chain, key }) =
            (tempfile::tempdir().unwrap(), Certificates::new());
        std::fs::write(folder.path().join("ca.crt"), ca).unwrap();
        let identity = Arc::new(Identity::default());
        identity.set(&chain, &key).unwrap();
        let tls = identity.acceptor().unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let state = Arc::new(Mutex::new((Box::new(script) as Script, Vec::new())));
        let shared = state.clone();
        let task = tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let (tls, state) = (tls.clone(), shared.clone());
                tokio::spawn(async move {
                    let mut stream = BufReader::new(tls.accept(stream).await?);
                    let asked = read(&mut stream).await?;
                    let answer = {
                        let (script, log) = &mut *state.lock().unwrap();
                        log.push(asked.clone());
                        script(&asked)
                    };
                    write(&mut stream, answer).await
                });
            }
        });
        Self {
            address,
            state,
            folder,
            task,
        }
    }

    pub fn now_answers(&self, script: impl FnMut(&Asked) -> Answer + Send + 'static) {
        self.state.lock().unwrap().0 = Box::new(script);
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.state.lock().unwrap().1.clone()
    }

    pub fn url(&self, path: &str) -> String {
        format!("https://{}/{path}", self.address)
    }

    pub fn ca_file(&self) -> PathBuf {
        self.folder.path().join("ca.crt")
    }
}

impl Drop for Web {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// A proxy whose tunnels all lead to one server of the test's, whatever name was asked for.
pub struct Proxy {
    pub address: String,
    log: Arc<Mutex<Vec<Asked>>>,
    cut: Arc<Notify>,
    task: JoinHandle<()>,
}

impl Proxy {
    pub async fn to(server: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let (log, cut) = (Arc::<Mutex<Vec<_>>>::default(), Arc::<Notify>::default());
        let shared = (server.to_owned(), log.clone(), cut.clone());
        let task = tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let (server, log, cut) = shared.clone();
                tokio::spawn(async move {
                    let (mut near, cut) = (BufReader::new(stream), cut.notified());
                    let asked = read(&mut near).await?;
                    log.lock().unwrap().push(asked);
                    let mut far = TcpStream::connect(server).await?;
                    near.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
                    tokio::select! {
                        biased;
                        () = cut => std::future::pending().await,
                        ended = tokio::io::copy_bidirectional(&mut near, &mut far) => ended,
                    }
                });
            }
        });
        Self {
            address,
            log,
            cut,
            task,
        }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.log.lock().unwrap().clone()
    }

    /// The tunnels that are open now stay open, and carry nothing more.
    pub fn drop_silently(&self) {
        self.cut.notify_waiters();
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn read(stream: &mut (impl AsyncBufReadExt + Unpin)) -> std::io::Result<Asked> {
    let (mut asked, mut length) = (Asked::default(), 0);
    let mut lines = stream.lines();
    while let Some(line) = lines.next_line().await? {
        match line.split_once(' ') {
            Some(("GET" | "HEAD" | "POST" | "PUT" | "CONNECT", rest)) => {
                asked.target = rest.replace(" HTTP/1.1", "")
            }
            Some(("authorization:" | "proxy-authorization:", value)) => {
                asked.authorization = Some(value.into())
            }
            Some(("content-length:", value)) => length = value.parse().unwrap(),
            Some(_) => {}
            None => break,
        }
    }
    let mut body = Vec::new();
    stream.take(length).read_to_end(&mut body).await?;
    asked.body = String::from_utf8_lossy(&body).into();
    Ok(asked)
}

async fn write(stream: &mut (impl AsyncWriteExt + Unpin), answer: Answer) -> std::io::Result<()> {
    let head =
        |status, headers| format!("HTTP/1.1 {status} -\r\nconnection: close\r\n{headers}\r\n");
    let length = |length| format!("content-length: {length}\r\n");
    match answer {
        Answer::Whole(status, headers, body) => {
            let head = head(status, headers + &length(body.len() as u64));
            stream.write_all(&[head.as_bytes(), &body].concat()).await?;
        }
        Answer::Cut(size) => {
            (stream.write_all((head(200, length(size)) + "some").as_bytes())).await?
        }
        Answer::Endless => {
            stream
                .write_all(head(200, String::new()).as_bytes())
                .await?;
            loop {
                stream.write_all(&[0; 16 << 10]).await?;
            }
        }
        Answer::Silence => std::future::pending().await,
    }
    stream.shutdown().await
}
