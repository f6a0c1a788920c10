use serde_json::{Value, json};

use crate::harness::{Live, becomes, stays, until};

const SHOP: &str = "rollout/shop";
const ROLLOUT: &str = "
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: shop}
spec: {image: one}
";

#[crate::support::needs("KARMADA_BIN", "KARMADA_SRC")]
#[test]
fn a_pause_set_in_a_member_survives_and_the_writes_stop() {
    let live = Live::take("paused");
    let [member, other] = &live.members;
    let pause = || member.patch(SHOP, json!({"spec": {"paused": true}}));
    let field = |pointer| {
        member
            .get(SHOP)
            .pointer(pointer)
            .cloned()
            .unwrap_or_default()
    };
    live.define("argoproj.io/v1alpha1", "Rollout");
    live.propagate("argoproj.io/v1alpha1", "Rollout", json!({}));
    live.karmada.apply(ROLLOUT);
    let generation = || field("/metadata/generation").as_i64().unwrap();

    member.receive(SHOP);
    let before = generation();
    for _ in 0..3 {
        pause();
        until(
            "Karmada reverts the pause",
            || field("/spec/paused"),
            Value::is_null,
        );
    }
    becomes("writes after three pauses, each reverted", json!(6), || {
        json!(generation() - before)
    });

    live.install_example("member-owned-fields", "Rollout");
    let before = generation();
    pause();
    stays("writes after one pause", json!(1), || {
        json!(generation() - before)
    });

    live.karmada.patch(SHOP, json!({"spec": {"image": "two"}}));
    becomes(
        "member1 after an update",
        json!({"image": "two", "paused": true}),
        || field("/spec"),
    );
    becomes("member2 after an update", json!({"image": "two"}), || {
        other.get(SHOP)["spec"].clone()
    });
    let version = field("/metadata/resourceVersion");
    stays("member1's resourceVersion", version, || {
        field("/metadata/resourceVersion")
    });
}
