//! Downloads where the environment names a proxy.

use crate::support::web::{Answer, Proxy, Web};
use crate::support::{self, assert_fails, run};

#[tokio::test(flavor = "multi_thread")]
async fn a_download_takes_the_proxy_with_its_login_unless_it_is_from_loopback() {
    let web = Web::start(|_| Answer::status(404)).await;
    let (proxy, no_login) = (Proxy::to(&web.address).await, tempfile::tempdir().unwrap());
    let inspect = |registry: &str| {
        let mut command = support::wasmada();
        (command.env("DOCKER_CONFIG", no_login.path()))
            .env("HTTPS_PROXY", format!("http://a:b@{}", proxy.address))
            .env("NO_PROXY", "other.invalid, lab.invalid:5000,")
            .args(["inspect", &format!("oci://{registry}/a:1"), "--module-ca"]);
        run(command.arg(web.ca_file()))
    };
    assert_fails(inspect(&web.address), "404 Not Found");
    assert!(proxy.asked().is_empty());

    // The server behind the proxy has no certificate for this name, which is not asked twice.
    assert_fails(inspect("lab.invalid"), "the certificate of lab.invalid");
    let [asked] = &proxy.asked()[..] else {
        panic!("the proxy was asked {:?}", proxy.asked());
    };
    assert_eq!(asked.target, "lab.invalid:443");
    assert_eq!(asked.authorization.as_deref(), Some("Basic YTpi"));
}
