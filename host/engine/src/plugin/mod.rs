//! A plugin: a [`Manifest`]'s module, loaded, with the routes that the two agree on.
//! It may extend a [`base`].

pub mod base;
pub mod builtin;
mod claims;
mod loader;
mod routes;

use std::sync::{Arc, LazyLock};

pub use base::Base;
pub use claims::Claims;
pub use loader::{Loader, Parts};
pub use routes::Route;
pub use wasmada_core::definition::{Additions, Definition};
pub use wasmada_core::manifest::{self, Manifest, Spec};
pub use wasmada_fetch::source::{self, Module, Source};
use wasmada_sandbox::Guest;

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

    fn extras(&self) -> &Extras {
        static NONE: LazyLock<Extras> = LazyLock::new(Extras::default);
        let attached = self.guest.attachment.get();
        (attached.and_then(|it| it.downcast_ref::<Extras>())).unwrap_or_else(|| &NONE)
    }
}
