//! A dependency of another namespace is in just the members that its owners are in.

use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{Live, becomes, stays, until};
use crate::support::grants::{appliance, config_map, grant, plugin};
use crate::support::{self, kubernetes::Cluster};

/// A tenant's namespace and a vendor's.
struct Market {
    live: Live,
    team: &'static str,
    vendor: &'static str,
}

impl Market {
    fn open(team: &'static str, vendor: &'static str) -> Self {
        let live = Live::take(team);
        live.define("example.io/v1", "Appliance");
        live.add_namespace(vendor);
        live.install("Grant", &plugin().to_string(), "Appliance");
        Self { live, team, vendor }
    }

    fn store(&self) -> Cluster {
        self.live.karmada.in_namespace(self.vendor)
    }

    fn apply(&self, object: Value) {
        let namespace = object["metadata"]["namespace"].as_str().unwrap();
        self.live
            .karmada
            .in_namespace(namespace)
            .apply(&object.to_string());
    }

    fn grant(&self) -> Value {
        grant(self.vendor, json!({"namespace": self.team}))
    }

    fn stock(&self, value: &str) {
        self.apply(config_map(&format!("{}/disk", self.vendor), value));
    }

    /// Makes an owner of the vendor's disk, or moves one.
    fn order(&self, namespace: &str, name: &str, member: &str) {
        let selected = json!({"apiVersion": "example.io/v1", "kind": "Appliance", "name": name});
        self.apply(policy(namespace, name, selected, member));
        self.apply(appliance(
            &format!("{namespace}/{name}"),
            &[&format!("{}/disk", self.vendor)],
        ));
    }

    /// One field of each member's disk.
    fn held(&self, pointer: &str) -> Value {
        let members = self.live.members.iter();
        let disks = members.map(|member| member.in_namespace(self.vendor).get("configmap/disk"));
        disks.map(|disk| disk.pointer(pointer).cloned()).collect()
    }

    #[track_caller]
    fn becomes(&self, what: &str, values: Value) {
        becomes(&format!("the members' disks, {what}"), values, || {
            self.held("/data/value")
        });
    }

    #[track_caller]
    fn stays(&self, what: &str, values: Value) {
        stays(&format!("the members' disks, {what}"), values, || {
            self.held("/data/value")
        });
    }

    /// Checks that nothing is written to the disk's binding or to a grant.
    fn rests(&self) {
        let versions = "--output=jsonpath={.items[*].metadata.resourceVersion}";
        let look = || {
            self.store()
                .run(&["get", "resourcebindings,dependencygrants", versions])
                .into()
        };
        std::thread::sleep(Duration::from_secs(3));
        stays("the resourceVersions", look(), look);
    }

    fn binding(&self) -> Value {
        self.store().get("resourcebinding/disk-configmap")
    }

    /// What a command prints. A plan is given a document.
    fn command(&self, args: &[&str], document: Option<Value>) -> String {
        let (mut command, file) = (support::wasmada(), tempfile::NamedTempFile::new().unwrap());
        command
            .args(args)
            .arg("--kubeconfig")
            .arg(&self.live.karmada.kubeconfig);
        if let Some(document) = document {
            std::fs::write(&file, document.to_string()).unwrap();
            command.arg("-f").arg(file.path());
        }
        let ran = command.args(["--namespace", self.team]).output().unwrap();
        let printed = String::from_utf8([ran.stdout, ran.stderr].concat()).unwrap();
        assert_ne!(ran.status.code(), Some(2), "{printed}");
        printed
    }

    #[track_caller]
    fn prints(&self, args: &[&str], document: Option<Value>, text: &str) {
        let printed = self.command(args, document);
        assert!(printed.contains(text), "{text:?} is not in:\n{printed}");
    }
}

fn policy(namespace: &str, name: &str, selected: Value, member: &str) -> Value {
    json!({
        "apiVersion": "policy.karmada.io/v1alpha1",
        "kind": "PropagationPolicy",
        "metadata": {"namespace": namespace, "name": name},
        "spec": {
            "resourceSelectors": [selected],
            "propagateDeps": true,
            "placement": {"clusterAffinity": {"clusterNames": [member]}},
        },
    })
}

#[crate::support::needs("KARMADA_BIN", "KARMADA_SRC")]
#[test]
fn it_arrives_follows_its_owners_and_leaves_with_the_last() {
    let market = Market::open("buyers", "sellers");
    let karmada = &market.live.karmada;
    market.apply(market.grant());
    market.order("buyers", "shop", "member1");
    let reason = || {
        market.store().get("dependencygrant/images")["status"]["conditions"][0]["reason"].clone()
    };
    becomes(
        "the grant, before the disk exists",
        json!("Undelivered"),
        reason,
    );
    market.stock("one");
    market.becomes("once it exists", json!(["one", null]));
    market.stock("two");
    market.becomes("after an update", json!(["two", null]));
    let original = market.store().get("configmap/disk");
    market.order("buyers", "shop", "member2");
    market.becomes("after the owner has moved", json!([null, "two"]));

    let task = json!({"fromCluster": "member2", "reason": "Test", "producer": "test", "suppressDeletion": true});
    let evict = |tasks| {
        karmada.patch(
            "resourcebinding/shop-appliance",
            json!({"spec": {"gracefulEvictionTasks": tasks}}),
        )
    };
    evict(json!([task]));
    market.order("buyers", "shop", "member1");
    market.becomes("during an eviction", json!(["two", "two"]));
    market.stays("during an eviction", json!(["two", "two"]));
    evict(Value::Null);
    market.becomes("after it", json!(["two", null]));

    market.order("buyers", "till", "member1");
    let delivered = || market.store().get("dependencygrant/images")["status"]["delivered"].take();
    let both = json!([{"apiVersion": "v1", "kind": "ConfigMap", "name": "disk", "clusters": ["member1"], "owners": 2}]);
    becomes("the grant's list", both, delivered);
    market.rests();
    let copies = market.held("/metadata/uid");
    karmada.run(&["delete", "appliance/shop"]);
    stays("the copies, with one owner left", copies, || {
        market.held("/metadata/uid")
    });
    karmada.run(&["delete", "appliance/till"]);
    market.becomes("with none", json!([null, null]));
    becomes("its binding", Value::Null, || market.binding());
    assert_eq!(market.store().get("configmap/disk"), original);
}

#[crate::support::needs("KARMADA_BIN", "KARMADA_SRC")]
#[test]
fn it_shares_a_binding_with_a_neighbour_and_with_the_vendors_policy() {
    let market = Market::open("tenants", "landlords");
    market.apply(market.grant());
    market.stock("one");
    market.order("tenants", "shop", "member1");
    market.becomes("for a tenant", json!(["one", null]));
    market.order("landlords", "own", "member2");
    market.becomes("with an owner in its own namespace", json!(["one", "one"]));
    market.stock("two");
    market.becomes("after an update", json!(["two", "two"]));
    market.rests();
    market.store().run(&["delete", "appliance/own"]);
    market.becomes("without that owner", json!(["two", null]));

    let selected = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "disk"});
    market.apply(policy("landlords", "disk", selected, "member2"));
    market.becomes("with the vendor's policy", json!(["two", "two"]));
    market.stock("three");
    market.becomes("after an update", json!(["three", "three"]));
    market.rests();
    market.store().run(&["delete", "dependencygrant/images"]);
    market.becomes("after the revocation", json!([null, "three"]));
    market.stays("after the revocation", json!([null, "three"]));
    market.apply(market.grant());
    market.becomes("under a new grant", json!(["three", "three"]));
}

#[crate::support::needs("KARMADA_BIN", "KARMADA_SRC")]
#[test]
fn plan_foresees_it_and_explain_shows_it() {
    let market = Market::open("planners", "makers");
    crate::plan::allow_proxy(&market.live);
    market.stock("one");
    market.order("planners", "shop", "member1");
    let warnings = [
        "get",
        "events",
        "--field-selector=type=Warning",
        "--output=jsonpath={.items[*].message}",
    ];
    let events = || market.live.karmada.run(&warnings);
    let event = until("an Event has the grant", events, |text| {
        text.contains("DependencyGrant")
    });
    println!("  Event: {event}");
    market.stays("without a grant", json!([null, null]));
    let explain = ["explain", "appliance/shop"];
    market.prints(
        &explain,
        None,
        "ConfigMap makers/disk for planners/shop-appliance: no DependencyGrant allows it",
    );

    market.prints(
        &["plan"],
        Some(market.grant()),
        "added to members\n    makers/disk in member1",
    );
    market.apply(market.grant());
    market.becomes("under the grant", json!(["one", null]));
    market.prints(
        &explain,
        None,
        "ConfigMap makers/disk for planners/shop-appliance, in member1, under the grant images",
    );
    market.prints(
        &["plan", "--uninstall"],
        None,
        "ConfigMap makers/disk would stay in the members",
    );
    assert!(
        !market
            .command(&["plan"], Some(plugin()))
            .contains("makers/disk")
    );

    let deleted = "deleted from members\n    makers/disk in member1";
    market.prints(
        &["plan"],
        Some(grant("makers", json!({"namespace": "others"}))),
        deleted,
    );
    let mut dropping = plugin();
    dropping["spec"]["crossNamespaceDependencies"] = "Drop".into();
    market.prints(&["plan"], Some(dropping.clone()), deleted);
    market.live.karmada.apply(&dropping.to_string());
    market.becomes("under Drop", json!([null, null]));
}

#[crate::support::needs("KARMADA_BIN", "KARMADA_SRC")]
#[test]
fn a_leader_that_is_killed_at_each_step_leaves_no_orphan() {
    let mut market = Market::open("mourners", "bearers");
    market.apply(market.grant());
    market.stock("one");
    market.order("mourners", "shop", "member1");
    until(
        "the binding is created",
        || market.binding(),
        Value::is_object,
    );
    let moved = policy(
        "mourners",
        "shop",
        json!({"apiVersion": "example.io/v1", "kind": "Appliance", "name": "shop"}),
        "member2",
    );
    market
        .live
        .without_wasmada(|live| live.karmada.apply(&moved.to_string()));
    market.becomes("after a move that no replica saw", json!([null, "one"]));

    market
        .live
        .without_wasmada(|live| _ = live.karmada.run(&["delete", "appliance/shop"]));
    let entries = || market.binding()["spec"]["requiredBy"].take();
    until("the entry is withdrawn", entries, Value::is_null);
    market.live.without_wasmada(|_| {});
    market.becomes("after a deletion that no replica saw", json!([null, null]));
    becomes("its binding", Value::Null, || market.binding());
}

#[test]
#[ignore = "takes minutes at Karmada's default rate limits"]
fn a_thousand_owners_converge() {
    const OWNERS: usize = 1000;
    let market = Market::open("crowd", "stall");
    market.apply(market.grant());
    market.stock("one");
    market.apply(policy(
        "crowd",
        "all",
        json!({"apiVersion": "example.io/v1", "kind": "Appliance"}),
        "member1",
    ));
    let owners =
        (0..OWNERS).map(|index| appliance(&format!("crowd/shop-{index}"), &["stall/disk"]));
    market.live.karmada.create(owners);
    let count = || {
        market.store().get("dependencygrant/images")["status"]["delivered"][0]["owners"].as_u64()
    };
    for step in 1..=10 {
        until("more are served", count, |count| {
            *count >= Some(step * OWNERS as u64 / 10)
        });
    }
    market.becomes("for all", json!(["one", null]));
    let writes = market.binding()["metadata"]["generation"].as_u64().unwrap();
    println!("  writes to its binding: {writes}");
    assert!(writes <= OWNERS as u64);
}
