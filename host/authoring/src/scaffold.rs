//! Writes a new project.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use wasmada_core::manifest::is_object_name;
use wasmada_core::operation::Operation;
use wasmada_core::target::Target;
use wasmada_engine::plugin::StandIn;

use super::language::is_unit_test;
use super::{Crd, Language, embedded, sdk};

/// Reads `GROUP/VERSION/KIND`, or `VERSION/KIND` for the core group.
pub fn parse_target(text: &str) -> Result<Target> {
    let Some((api_version, kind)) = text.rsplit_once('/') else {
        bail!("a target is like example.io/v1/Widget, or v1/Service in the core group");
    };
    let core = ["/", "core/"].map(|group| api_version.strip_prefix(group));
    let target = Target::new(core[0].or(core[1]).unwrap_or(api_version), kind);
    target.validate()?;
    ensure!(
        !text.contains('*'),
        "name one kind, for the first test cases; the plugin's source can widen it later"
    );
    Ok(target)
}

/// Makes a project in a folder that is new or empty. The folder's name is the plugin's.
pub fn scaffold(folder: &Path, language: Language, target: &Target) -> Result<()> {
    let start = Start {
        language,
        typescript: false,
        target,
        crd: None,
    };
    start.write(folder)
}

/// What a project starts from.
pub struct Start<'a> {
    pub language: Language,
    pub typescript: bool,
    pub target: &'a Target,
    pub crd: Option<&'a Crd>,
}

impl Start<'_> {
    /// The file that holds the hooks.
    pub fn source(&self) -> &'static str {
        match self.typescript {
            true => "plugin.ts",
            false => self.language.source(),
        }
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        let absolute = std::path::absolute(folder)?;
        let name = absolute.file_name().unwrap_or_default().to_string_lossy();
        // It must do as the name of a Kubernetes object, and of a package in every language.
        ensure!(
            is_object_name(&name)
                && name.len() <= 63
                && name.starts_with(char::is_alphabetic)
                && !name.contains('.'),
            "the name {name:?} must be up to 63 lower-case letters, digits and `-`, \
             with a letter first and no `-` last"
        );
        let files = self.files(&name)?;
        let shown = folder.display();
        fs::create_dir_all(folder).with_context(|| format!("cannot create {shown}"))?;
        ensure!(
            fs::read_dir(folder)?.next().is_none(),
            "{shown} exists and is not empty; choose another name"
        );
        for (path, text) in files {
            sdk::write(&folder.join(path), text.as_bytes())?;
        }
        sdk::install(folder, self.language)
    }

    fn files(&self, name: &str) -> Result<BTreeMap<String, String>> {
        let (target, extends) = (self.target, extends(self.target));
        let unit_tests = self
            .language
            .test_command()
            .filter(|_| self.crd.is_none())
            .map_or(String::new(), |command| {
                format!("    {command:37}# calls the hooks as plain functions\n")
            });
        let values = [
            ("{{extends}}\n", &*extends),
            ("{{unitTests}}\n", &unit_tests),
            ("{{name}}", name),
            ("{{apiVersion}}", &target.api_version),
            ("{{kind}}", &target.kind),
            ("{{source}}", self.source()),
        ];
        // A later part's files replace an earlier one's.
        let has_base = !extends.is_empty();
        let more = [
            self.typescript.then_some("ts"),
            has_base.then_some("extending"),
        ];
        let mut files = BTreeMap::new();
        for part in ["common", self.language.name()]
            .into_iter()
            .chain(more.into_iter().flatten())
        {
            for (path, template) in embedded::below(&format!("host/authoring/templates/{part}")) {
                let mut text = String::from_utf8(template.into())?;
                for (placeholder, value) in values {
                    text = text.replace(placeholder, value);
                }
                // Under their own names, Cargo, Go and Git would act on these in the checkout.
                let path = match path {
                    "gitignore" => ".gitignore",
                    path => path.strip_suffix(".in").unwrap_or(path),
                };
                files.insert(path.to_owned(), text);
            }
        }
        files.retain(|path, _| !(self.typescript && path.ends_with(".js")));
        if let Some(crd) = self.crd {
            // A CRD's cases expect what the hooks answer alone.
            let is_case = |path: &str| path.starts_with("cases/");
            files.retain(|path, _| (has_base || !is_case(path)) && !is_unit_test(path));
            let own = crd.files(self.language, self.typescript)?.into_iter();
            files.extend(own.filter(|(path, _)| !(has_base && is_case(path))));
        }
        Ok(files)
    }
}

/// The manifest's lines that keep what Karmada knows of the kind, if it knows anything.
fn extends(target: &Target) -> String {
    let why = "  # The base answers first, as Karmada would have, and the hooks add to its answers.\n  \
               # Since it is named here, an object is healthy only if both say so.";
    let mut bases = Operation::ALL
        .into_iter()
        .filter_map(|it| StandIn::of(target, it));
    (bases.next()).map_or(String::new(), |base| {
        format!("{why}\n  extends: {}\n", base.reference)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_core_group_may_be_left_out_or_called_core() {
        for text in ["v1/Service", "/v1/Service", "core/v1/Service"] {
            assert_eq!(parse_target(text).unwrap(), Target::new("v1", "Service"));
        }
    }

    #[test]
    fn a_target_names_one_whole_kind() {
        for text in [
            "Widget",
            "example.io/Widget",
            "a/v1/",
            "a/*/B",
            "a/v1/B\"",
            "a/b/v1/C",
        ] {
            assert!(parse_target(text).is_err(), "{text}");
        }
    }
}
