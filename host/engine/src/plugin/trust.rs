//! Whose signatures a plugin's modules must have.

use anyhow::{Context, Result, ensure};
use wasmada_core::manifest::Spec;
use wasmada_fetch::signature::{Keys, Proof, Unverified};
use wasmada_fetch::source::{self, Module};

/// Each is some keys and who names them. A remote module needs a signature for each.
pub(super) struct Demands(Vec<(&'static str, Keys)>);

impl Demands {
    /// `required` are the host's own keys.
    pub(super) fn of(spec: &Spec, required: Option<&Keys>) -> Result<Self> {
        let mut all = Vec::from_iter(required.map(|keys| ("--require-signature", keys.clone())));
        if let Some(verify) = &spec.verify {
            ensure!(
                !verify.public_keys.is_empty(),
                "spec.verify.publicKeys is empty"
            );
            let read = |(index, text): (usize, &String)| {
                Keys::parse(text).with_context(|| format!("spec.verify.publicKeys[{index}]"))
            };
            let keys = verify.public_keys.iter().enumerate().map(read);
            all.push(("spec.verify", keys.collect::<Result<_>>()?));
            for reference in spec.references() {
                ensure!(
                    is_remote(reference) || source::is_shipped(reference),
                    "spec.verify: only a module from oci:// or https:// has a signature, and not \
                     {reference:?}; pin that with spec.sha256"
                );
            }
        }
        Ok(Self(all))
    }

    /// The proofs that meet them for one module, of those that are offered.
    pub(super) fn meet(
        &self,
        reference: &str,
        module: &Module,
        offered: &[Proof],
    ) -> Result<Vec<Proof>, Unverified> {
        let mut proofs = Vec::new();
        for (who, keys) in self.0.iter().filter(|_| is_remote(reference)) {
            let proof = offered.iter().find(|proof| keys.accept(proof, module));
            let what = module
                .pinned
                .clone()
                .unwrap_or_else(|| format!("sha256:{}", module.digest));
            proofs.push(proof.cloned().ok_or_else(|| {
                Unverified(match offered.len() {
                    0 => format!("{what} is not signed, which {who} demands"),
                    _ => format!("{what} has no signature by a key of {who}"),
                })
            })?);
        }
        proofs.dedup();
        Ok(proofs)
    }
}

fn is_remote(reference: &str) -> bool {
    source::Source::read(reference, None).is_ok_and(|source| source.is_remote())
}
