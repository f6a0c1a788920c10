use std::path::Path;

use anyhow::{Result, bail};
use clap::ValueEnum;

/// A language that has an SDK.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Language {
    Rust,
    #[value(alias = "golang")]
    Go,
    #[value(alias = "javascript")]
    Js,
    #[value(alias = "py")]
    Python,
    C,
}

impl Language {
    /// Its name in `--lang`, and in the folders of its templates and SDK.
    pub fn name(self) -> &'static str {
        self.facts().0
    }

    /// The file that holds a new project's hooks.
    pub fn source(self) -> &'static str {
        self.facts().1
    }

    /// The file by which a project is known to be in this language.
    fn marker(self) -> &'static str {
        self.facts().2
    }

    fn facts(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Rust => ("rust", "src/lib.rs", "Cargo.toml"),
            Self::Go => ("go", "main.go", "go.mod"),
            Self::Js => ("js", "plugin.js", "package.json"),
            Self::Python => ("python", "plugin.py", "plugin.py"),
            Self::C => ("c", "plugin.c", "plugin.c"),
        }
    }

    /// The language of the project in a folder.
    pub(super) fn of(folder: &Path) -> Result<Self> {
        let all = Self::value_variants();
        let mut found = all.to_vec();
        found.retain(|language| folder.join(language.marker()).is_file());
        let markers = |languages: &[Self]| {
            Vec::from_iter(languages.iter().map(|language| language.marker())).join(", ")
        };
        let folder = folder.display();
        match found[..] {
            [language] => Ok(language),
            [] => bail!(
                "{folder} is not a plugin project: it has none of {}; `wasmada new` starts one",
                markers(all)
            ),
            _ => bail!(
                "{folder} has the files of several languages ({}); choose one with --lang",
                markers(&found)
            ),
        }
    }
}
