use wasmada_rules_config::Config;

#[test]
fn every_path_is_listed_whole_with_its_place_and_shape() {
    let config = r#"{
        "retain": [{"path": "spec.sidecars[name]", "merge": true}, {"path": "data", "merge": true}],
        "aggregate": {"a.*": "sum", "ready": {"cel": "1"}},
        "dependencies": [
            {"podTemplate": "spec.template"},
            {"apiVersion": "v1", "kind": "Secret", "each": "spec.refs[*]", "name": "name", "namespace": "in"},
            {"apiVersion": "v1", "kind": "Secret", "labelSelector": "spec.selector"}
        ],
        "replicas": {"path": "spec.size", "default": 1, "affinity": "spec.affinity"},
        "components": [{"each": "spec.pools[*]", "nameFrom": "id", "path": "size", "resources": "needs"}]
    }"#;
    let config: Config = Config::read(&config.parse().unwrap()).unwrap();
    let found = config.mentions().into_iter().map(|one| {
        let mark = if one.optional { "?" } else { "" };
        format!(
            "{} {:?} {} {:?}{mark}",
            one.place, one.root, one.path, one.shape
        )
    });
    let wanted = [
        "config.retain[0].path Object spec.sidecars[name] Any",
        "config.retain[1].path Object data Mergeable",
        r#"config.aggregate["ready"] Status ready Any?"#,
        r#"config.aggregate["a.*"] Status a.* Amount"#,
        "config.dependencies[0].podTemplate Object spec.template PodTemplate",
        "config.dependencies[1].each Object spec.refs[*] Map",
        "config.dependencies[1].name Object spec.refs[*].name String",
        "config.dependencies[1].namespace Object spec.refs[*].in String?",
        "config.dependencies[2].labelSelector Object spec.selector LabelSelector",
        "config.replicas.path Object spec.size Integer?",
        "config.replicas.affinity Object spec.affinity Affinity",
        "config.components[0].each Object spec.pools[*] Map",
        "config.components[0].nameFrom Object spec.pools[*].id String",
        "config.components[0].path Object spec.pools[*].size Integer",
        "config.components[0].resources Object spec.pools[*].needs Resources",
    ];
    assert_eq!(Vec::from_iter(found), wanted);
    assert!(!config.reports_status());
}
