//! The custom kinds that a control plane serves, indexed for the references that may name them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use wasmada_rules_config::conventions::Words;
use wasmada_rules_config::dependencies::Kind;

/// One served version of a custom kind.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct InstalledKind {
    /// As in `example.io`.
    pub group: String,
    /// As in `v1`.
    pub version: String,
    /// As in `Widget`.
    pub kind: String,
    /// Whether its objects are in namespaces.
    pub namespaced: bool,
}

/// Some custom kinds, each in the version that the API server prefers.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Installed {
    kinds: Vec<Known>,
    by_project: BTreeMap<String, Vec<usize>>,
    by_last_word: BTreeMap<String, Vec<usize>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Known {
    pub kind: Kind,
    pub group: String,
    /// Those of its name.
    pub words: String,
    pub namespaced: bool,
}

impl FromIterator<InstalledKind> for Installed {
    fn from_iter<I: IntoIterator<Item = InstalledKind>>(kinds: I) -> Self {
        let mut kinds = Vec::from_iter(kinds);
        kinds.sort_by_cached_key(|it| {
            let rank = Reverse(priority(&it.version));
            (it.group.clone(), it.kind.clone(), rank, it.version.clone())
        });
        kinds.dedup_by(|a, b| a.group == b.group && a.kind == b.kind);
        let mut installed = Self::default();
        for (position, it) in kinds.into_iter().enumerate() {
            let words = Words::of(&it.kind).text().to_owned();
            for (index, key) in [
                (&mut installed.by_project, project(&it.group)),
                (&mut installed.by_last_word, last_word(&words)),
            ] {
                index.entry(key.into()).or_default().push(position);
            }
            installed.kinds.push(Known {
                kind: Kind {
                    api_version: format!("{}/{}", it.group, it.version),
                    name: it.kind,
                },
                group: it.group,
                words,
                namespaced: it.namespaced,
            });
        }
        installed
    }
}

impl Installed {
    /// Those of the project that has a group.
    pub(super) fn beside(&self, group: &str) -> impl Iterator<Item = &Known> + use<'_> {
        self.at(self.by_project.get(project(group)))
    }

    /// Those whose name ends in the same word as these.
    pub(super) fn ending_like(&self, words: &str) -> impl Iterator<Item = &Known> + use<'_> {
        self.at(self.by_last_word.get(last_word(words)))
    }

    pub(super) fn named<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Known> {
        let like = self.ending_like(Words::of(name).text());
        like.filter(move |it| it.kind.name == name)
    }

    fn at<'a>(&'a self, positions: Option<&'a Vec<usize>>) -> impl Iterator<Item = &'a Known> {
        (positions.into_iter().flatten()).map(|position| &self.kinds[*position])
    }
}

/// The domain that a project's groups share. Some domains are home to many projects.
pub(super) fn project(group: &str) -> &str {
    let shared = ["k8s.io", "github.io", "github.com", "gitlab.io"];
    let is_shared = shared.iter().any(|domain| group.ends_with(domain));
    let dot = group.rmatch_indices('.').nth(1 + usize::from(is_shared));
    &group[dot.map_or(0, |(dot, _)| dot + 1)..]
}

pub(super) fn last_word(words: &str) -> &str {
    words.rsplit(' ').next().unwrap_or_default()
}

/// Kubernetes prefers a stable version, then a beta, then an alpha, and of each the highest.
fn priority(version: &str) -> Option<(u8, u32, u32)> {
    let numbers = version.strip_prefix('v')?;
    for (stability, word) in [(1, "beta"), (0, "alpha")] {
        if let Some((major, minor)) = numbers.split_once(word) {
            return Some((stability, major.parse().ok()?, minor.parse().ok()?));
        }
    }
    Some((2, numbers.parse().ok()?, 0))
}
