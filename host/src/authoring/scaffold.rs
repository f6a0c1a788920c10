//! Writes a new project.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::{Language, embedded, sdk};
use crate::plugin::manifest::is_object_name;
use crate::plugin::{base, source};
use crate::target::Target;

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
    let shown = folder.display();
    fs::create_dir_all(folder).with_context(|| format!("cannot create {shown}"))?;
    ensure!(
        fs::read_dir(folder)?.next().is_none(),
        "{shown} exists and is not empty; choose another name"
    );

    let extends = extends(target);
    let values = [
        ("{{extends}}\n", &*extends),
        ("{{name}}", &*name),
        ("{{apiVersion}}", &target.api_version),
        ("{{kind}}", &target.kind),
        ("{{source}}", language.source()),
    ];
    // A later part's files replace an earlier one's.
    let has_base =
        base::standing_for_karmada(target).is_some_and(|it| !it.starts_with(source::CATALOG));
    let parts = ["common", language.name()].into_iter();
    for part in parts.chain(has_base.then_some("extending")) {
        for (path, template) in embedded::below(&format!("host/templates/{part}")) {
            let mut text = String::from_utf8(template.into())?;
            for (placeholder, value) in values {
                text = text.replace(placeholder, value);
            }
            // Under their own names, Cargo, Go and Git would act on these in the checkout.
            let path = match path {
                "gitignore" => ".gitignore",
                path => path.strip_suffix(".in").unwrap_or(path),
            };
            sdk::write(&folder.join(path), text.as_bytes())?;
        }
    }
    sdk::install(folder, language)
}

/// The manifest's lines that keep what Karmada knows of the kind, if it knows anything.
fn extends(target: &Target) -> String {
    let why =
        "  # The base answers first, as Karmada would have, and the hooks add to its answers.";
    match base::standing_for_karmada(target) {
        Some(base) if base.starts_with(source::CATALOG) => format!(
            "{why}\n  # With this line, give each command the catalog's folder as --catalog.\n  \
             # extends: {base}\n"
        ),
        Some(base) => format!("{why}\n  extends: {base}\n"),
        None => String::new(),
    }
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
