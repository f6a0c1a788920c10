//! A plugin: a [`Manifest`]'s module, loaded, with the routes that the two agree on.
//! It may extend a [`base`].

pub mod base;
pub mod builtin;
mod claims;
mod derived;
mod loader;
mod routes;
mod trust;

use std::sync::{Arc, LazyLock};

pub use base::Base;
pub use claims::Claims;
pub use loader::{Loader, Parts};
pub use routes::Route;
pub use wasmada_core::definition::{Additions, Definition};
pub use wasmada_core::manifest::{self, Manifest, Spec};
pub use wasmada_fetch::Login;
pub use wasmada_fetch::signature::{Keys, Proof};
pub use wasmada_fetch::source::{self, Module, Source};
use wasmada_sandbox::Guest;

use self::derived::Derived;
use crate::auto::Derivation;

/// A plugin that is ready for calls.
pub struct Plugin {
    pub name: Arc<str>,
    pub spec: Spec,
    /// The SHA-256 of the module, in hexadecimal.
    pub digest: String,
    /// The module's size in bytes.
    pub size: usize,
    pub routes: Vec<Route>,
    pub guest: Arc<Guest>,
}

/// What a [`Plugin`] has besides its fields, to which none can be added. Its guest holds this.
#[derive(Default)]
struct Extras {
    additions: Additions,
    base: Option<Base>,
    derived: Option<Derived>,
}

impl Plugin {
    /// The fields of its `spec` beyond [`Spec`]'s.
    pub fn additions(&self) -> &Additions {
        &self.extras().additions
    }

    /// The module that it extends.
    pub fn base(&self) -> Option<&Base> {
        self.extras().base.as_ref()
    }

    /// What it has derived, if it is `builtin:auto`.
    pub fn derivation(&self) -> Option<&Derivation> {
        self.extras().derived.as_ref().map(|it| &it.derivation)
    }

    /// The guest that answers on one of its own routes, and with which offer.
    pub(crate) async fn answering(&self, route: &Route) -> anyhow::Result<(&Arc<Guest>, u32)> {
        Ok(match &self.extras().derived {
            Some(derived) => (derived.guest(&self.name, route.offer).await?, 0),
            None => (&self.guest, route.offer),
        })
    }

    /// The same plugin, on those of its derived routes that are free.
    pub(crate) fn narrowed(&self, is_free: impl Fn(&Route) -> bool) -> Self {
        let derived = self.extras().derived.iter().flat_map(Derived::routes);
        let routes = derived.filter(is_free).collect();
        Self {
            name: self.name.clone(),
            spec: self.spec.clone(),
            digest: self.digest.clone(),
            size: self.size,
            guest: self.guest.clone(),
            routes,
        }
    }

    fn extras(&self) -> &Extras {
        static NONE: LazyLock<Extras> = LazyLock::new(Extras::default);
        let attached = self.guest.attachment.get();
        (attached.and_then(|it| it.downcast_ref::<Extras>())).unwrap_or_else(|| &NONE)
    }
}
