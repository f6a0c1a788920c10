//! The references of an object that derived rules do not ship.

use wasmada_core::json::{items, text};
use wasmada_core::operation::Operation::InterpretDependency;
use wasmada_engine::interpreter::is_cluster_scoped;

use super::Scene;
use crate::inquiry::Finding;
use crate::inquiry::fleet::Answerer;
use crate::live::subject::Subject;

pub(super) fn skipped(scene: &Scene, subject: &Subject, findings: &[Finding]) -> Vec<String> {
    let kind = &subject.key.kind;
    if !matches!(
        scene.fleet.answerer(kind, InterpretDependency),
        Answerer::Plugin(_)
    ) {
        return Vec::new();
    }
    let answers = findings
        .iter()
        .filter_map(|finding| finding.reply.outputs());
    let shipped = Vec::from_iter(
        answers
            .filter_map(|it| it.get("dependencies"))
            .flat_map(items),
    );
    let mut skipped = scene.fleet.skipped(kind, &subject.template);
    // A rule of the user's own may ship it.
    skipped.retain(|it| {
        !shipped
            .iter()
            .any(|own| own["kind"] == it.kind && own["name"] == it.name)
    });
    let mut lines = Vec::from_iter(skipped.iter().map(ToString::to_string));
    let has_custom = shipped.iter().any(|it| {
        let (api_version, kind) = (text(&it["apiVersion"]), text(&it["kind"]));
        api_version.contains('.') && !is_cluster_scoped(api_version, kind)
    });
    if has_custom || !lines.is_empty() {
        lines.push(
            "Karmada does not follow a dependency's own references, so what a dependency names in \
             turn needs a policy of its own"
                .into(),
        );
    }
    lines
}
