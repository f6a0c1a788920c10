//! Signed modules in a cluster.

use serde_json::json;

use crate::release::*;
use crate::support::cosign::Signer;
use crate::support::registry::Registry;

#[tokio::test(flavor = "multi_thread")]
async fn an_unsigned_update_keeps_the_last_good_version_and_a_copy_is_verified_without_the_registry()
 {
    let (mut registry, author) = (Registry::open().await, Signer::new(3));
    let mut release = Release::with(json!({"modules": {"requireSignature": {"name": "keys"}}}));
    let require = |release: &Release, signer: &Signer| {
        release.mount(
            "/etc/wasmada/signing-keys/cosign.pub",
            read(signer.key_file()),
        );
    };
    require(&release, &author);
    let host = release.replica().await;
    let digest = registry.push("puppet:1", &puppet_module());
    author.sign(&registry, &format!("puppet@{digest}"));
    let spec = |tag: &str| {
        let mut spec = puppet_spec(&registry.reference(&format!("puppet:{tag}")), tag);
        spec["verify"] = author.verify();
        spec
    };
    release.declare("puppet", spec("1"));
    release.until("puppet", "Ready", "Serving");
    registry.push("puppet:2", &puppet_variant(b'2'));
    release.declare("puppet", spec("2"));
    assert!(
        release
            .message("puppet", "Ready", "VerificationFailed")
            .contains("is not signed")
    );
    assert_eq!(answered_by(&host).await, "1");

    registry.stop();
    assert_eq!(answered_by(&release.replica().await).await, "1");
    require(&release, &Signer::new(3));
    let distrusting = release.spawn().await;
    distrusting.logged("not ready").await;
    assert!(distrusting.lines_with(r#""loaded""#).is_empty());
}
