//! A [`Reading`] as [`Manifest`]s, for programs that load those.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use wasmada_core::definition::{Additions, Definition};

pub use super::reading::Key;
use super::reading::{Declared, Reading};
use crate::plugin::{Claims, Manifest};

pub struct Declaration {
    pub manifest: Result<Manifest>,
    pub claims: Claims,
    /// Its module, if that is a file.
    pub module: Option<PathBuf>,
}

#[derive(Default)]
pub struct Declarations {
    pub plugins: BTreeMap<Key, Declaration>,
    /// The files that may declare more than could be read from them.
    pub doubtful: BTreeSet<PathBuf>,
    /// The module files that manifests name.
    pub modules: Vec<PathBuf>,
}

impl Declarations {
    /// What some files declare together, with some texts that stand for files.
    pub fn of<'a>(
        files: impl IntoIterator<Item = &'a PathBuf>,
        texts: impl IntoIterator<Item = &'a (PathBuf, String)>,
    ) -> Self {
        let found = Reading::of(files, texts);
        let plugins = found.plugins.into_iter();
        Self {
            plugins: plugins.map(|(key, one)| (key, declaration(one))).collect(),
            doubtful: found.doubtful,
            modules: found.modules,
        }
    }
}

fn declaration(declared: Declared) -> Declaration {
    let whole = |definition: Definition| {
        ensure!(
            [Additions::default(), Additions::replacing()].contains(&definition.additions),
            "its spec has fields that a Manifest cannot hold"
        );
        Ok(definition.manifest)
    };
    Declaration {
        manifest: declared.definition.and_then(whole),
        claims: declared.claims,
        module: declared.module,
    }
}
