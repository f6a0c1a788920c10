//! Where cosign leaves a module's signatures: in its repository, or beside its URL.

use anyhow::Result;
use reqwest::{Method, Url};

use crate::artifact::{self, Artifact, Manifest};
use crate::error::Failure;
use crate::http::{self, Client, Request};
use crate::registry::Repository;
use crate::signature::{Proof, Signed};

const CLAIM: &str = "application/vnd.dev.cosign.simplesigning.v1+json";
const SIGNATURE: &str = "dev.cosignproject.cosign/signature";
const BUNDLE: &str = "application/vnd.dev.sigstore.bundle";
/// What some registries list in place of an artifact's own type.
const UNTYPED: &str = "application/vnd.oci.empty.v1+json";

/// Of the referrers that are read, and of the signatures in each.
const MOST: usize = 32;
const MAX_SIZE: u64 = 1 << 20;

/// All that claims to sign the manifest that a repository's reference names.
pub(crate) async fn in_repository(repository: &mut Repository<'_>) -> Result<Vec<Proof>> {
    let Artifact {
        digest, manifests, ..
    } = Artifact::find(repository).await?;
    let manifests = manifests
        .into_iter()
        .map(|bytes| String::from_utf8(bytes.into()));
    let (manifests, tag) = (
        manifests.collect::<Result<Vec<_>, _>>()?,
        digest.replace(':', "-"),
    );

    // A registry without the referrers API has the same list under a tag.
    let listed = match repository.referrers(&digest).await {
        Err(error) if !Failure::is_outage(&error) => if_there(repository.manifest(&tag).await)?,
        index => Some(index?),
    };
    let listed = listed.and_then(|index| Manifest::parse(&index).ok()?.manifests);
    let may_sign =
        |kind: &str| kind.starts_with(BUNDLE) || kind.contains("cosign") || kind == UNTYPED;
    let listed = (listed.into_iter().flatten())
        .filter(|it| it.artifact_type.as_deref().is_none_or(may_sign));
    let mut versions = Vec::from_iter(listed.map(|it| it.digest).take(MOST));
    versions.push(format!("{tag}.sig"));

    // Anyone's referrer may be damaged or half collected, and must not hide a good signature.
    let (mut proofs, mut faults) = (Vec::new(), Vec::new());
    for version in versions {
        let manifest = if_readable(artifact::read(repository, &version).await, &mut faults)?;
        let layers = manifest.and_then(|bytes| Manifest::parse(&bytes).ok()?.layers);
        let layers = layers.into_iter().flatten();
        let signatures =
            layers.filter(|it| it.media_type == CLAIM || it.media_type.starts_with(BUNDLE));
        for layer in signatures.filter(|it| it.size <= MAX_SIZE).take(MOST) {
            let blob = repository.blob(&layer.digest, MAX_SIZE).await;
            let Some(blob) = if_readable(blob, &mut faults)? else {
                continue;
            };
            match (layer.annotation(SIGNATURE), str::from_utf8(&blob)) {
                (Some(signature), Ok(claim)) => {
                    proofs.push(Proof::new(
                        signature,
                        Signed::Claim(claim.into()),
                        &manifests,
                    ));
                }
                _ => proofs.extend(Proof::in_bundle(&blob, &manifests)),
            }
        }
    }
    // With nothing else found, what could not be read may well have been the signature.
    match faults.into_iter().next() {
        Some(fault) if proofs.is_empty() => Err(fault),
        _ => Ok(proofs),
    }
}

/// What `cosign sign-blob` wrote, as the same path with a further extension.
pub(crate) async fn beside(client: &Client, url: &Url) -> Result<Vec<Proof>> {
    let get = async |extension| {
        let mut url = url.clone();
        url.set_path(&format!("{}{extension}", url.path()));
        let response = client.send(&Request::new(Method::GET, url)).await?;
        match http::body(response, MAX_SIZE).await {
            // A bucket that may not be listed says this of a file that it lacks.
            Err(error) if matches!(error.downcast_ref(), Some(Failure::Denied(_))) => Ok(None),
            body => if_there(body),
        }
    };
    let mut proofs = Vec::new();
    for extension in [".sigstore.json", ".bundle"] {
        let bundle = get(extension).await?.unwrap_or_default();
        proofs.extend(Proof::in_bundle(&bundle, &[]));
    }
    let signature = get(".sig")
        .await?
        .and_then(|it| String::from_utf8(it.into()).ok());
    proofs.extend(signature.map(|it| Proof::new(&it, Signed::Module, &[])));
    Ok(proofs)
}

/// Sets aside any fault but an outage, for which the lookup is repeated or the cache answers.
fn if_readable<T>(result: Result<T>, faults: &mut Vec<anyhow::Error>) -> Result<Option<T>> {
    match if_there(result) {
        Err(error) if !Failure::is_outage(&error) => {
            faults.push(error);
            Ok(None)
        }
        result => result,
    }
}

fn if_there<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if matches!(error.downcast_ref(), Some(Failure::Missing(_))) => Ok(None),
        result => result.map(Some),
    }
}
