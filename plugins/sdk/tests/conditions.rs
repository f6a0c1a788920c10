use wasmada_sdk::prelude::*;

fn member(cluster: &str, conditions: &[[&str; 4]]) -> Member {
    let condition = |[type_, status, message, time]: &[&str; 4]| {
        object! {
            "type" => *type_, "status" => *status, "reason" => format!("Is{status}"),
            "message" => *message, "lastTransitionTime" => *time, "observedGeneration" => 7,
        }
    };
    let conditions: Json = conditions.iter().map(condition).collect();
    Member::new(cluster, object! { "a" => object! { "b" => conditions } })
}

fn merged(template: &Json, members: &[Member]) -> Result<Option<Json>> {
    let mut status = Aggregation::new(template, members);
    status.merge_conditions("a.b")?;
    Ok(status.finish())
}

fn three() -> [Member; 3] {
    [
        member(
            "x",
            &[
                ["Ready", "False", "no", "1"],
                ["Degraded", "False", "", "1"],
            ],
        ),
        member(
            "y",
            &[
                ["Degraded", "True", "slow", "2"],
                ["Ready", "True", "ok", "9"],
            ],
        ),
        member(
            "z",
            &[
                ["Ready", "False", "never", "3"],
                ["Degraded", "Unknown", "", "3"],
            ],
        ),
    ]
}

#[test]
fn the_worst_status_of_each_type_wins_and_names_its_clusters() {
    let wanted = r#"{"a": {"b": [
        {"type": "Degraded", "status": "True", "reason": "IsTrue", "message": "y=slow", "lastTransitionTime": "2"},
        {"type": "Ready", "status": "False", "reason": "IsFalse", "message": "x=no, z=never", "lastTransitionTime": "3"}
    ]}}"#;
    assert_eq!(merged(&Json::Null, &three()), wanted.parse().map(Some));
}

#[test]
fn merging_again_in_any_order_changes_nothing() {
    let mut members = three();
    let template = object! { "status" => merged(&Json::Null, &members).unwrap() };
    for step in 0..6 {
        members.swap(step % 2, 2);
        assert_eq!(merged(&template, &members), Ok(None));
    }
    assert_eq!(merged(&template, &[Member::default()]), Ok(None));
}

#[test]
fn a_message_stays_within_what_the_api_server_accepts() {
    let long = "é".repeat(10_000);
    let members = ["x", "y"].map(|name| member(name, &[["Ready", "False", &long, "1"]]));
    let status = merged(&Json::Null, &members).unwrap().unwrap();
    let condition = status.at("a.b").items().unwrap().next().unwrap();
    let message = condition.at("message").str().unwrap().unwrap();
    assert!(message.len() <= 32_768 && message.ends_with("é..."));
}

fn messages(members: &[Member]) -> Vec<String> {
    let status = merged(&Json::Null, members).unwrap().unwrap();
    let messages = status.at("a").each("b[*].message").unwrap().into_iter();
    messages
        .map(|one| one.str().unwrap().unwrap().into())
        .collect()
}

fn refusing(cluster: &str, why: &str) -> Member {
    Member {
        applied: false,
        applied_message: why.into(),
        ..Member::new(cluster, Json::Null)
    }
}

#[test]
fn a_few_silent_members_are_named_in_any_order_and_the_rest_are_counted() {
    let mut members =
        Vec::from(["a", "b", "c", "d", "e", "f"].map(|name| Member::new(name, Json::Null)));
    members.extend([
        member("b2", &[["Ready", "True", "", "1"]]),
        refusing("z", "quota"),
    ]);
    let wanted = "a=no status yet, b=no status yet, c=no status yet, d=no status yet, \
        z=not applied: quota, and 2 more not reporting";
    for _ in 0..members.len() {
        members.rotate_left(1);
        assert_eq!(messages(&members), [wanted]);
    }
}

#[test]
fn what_is_said_of_the_silent_does_not_grow_with_the_fleet() {
    let why = "é".repeat(2000);
    let pair = |number| {
        let own = format!("Shard{number}Ready");
        let reporting = member(&format!("up{number}"), &[[&own, "True", "", "1"]]);
        [reporting, refusing(&format!("down{number}"), &why)]
    };
    let messages = messages(&Vec::from_iter((0..200).flat_map(pair)));
    assert_eq!(messages.len(), 200);
    for message in messages {
        assert!(message.starts_with("down0=not applied: é") && message.len() < 600);
        assert!(
            message.ends_with("é..., and 398 more not reporting"),
            "{message}"
        );
    }
}

#[test]
fn a_condition_without_a_type_fails_and_names_its_place() {
    let member = Member::new(
        "x",
        r#"{"a": {"b": [{"status": "True"}]}}"#.parse().unwrap(),
    );
    let error = merged(&Json::Null, &[member]).unwrap_err();
    assert_eq!(error.to_string(), "x: a.b[0].type is missing");
}

fn unapplied(member: Member) -> Member {
    Member {
        applied: false,
        applied_message: "denied".into(),
        ..member
    }
}

/// Each condition as `type status reason message`, once merging again has changed nothing.
fn summary(template: &Json, members: &[Member]) -> Vec<String> {
    let status = merged(template, members).unwrap();
    let template = status.map_or(template.clone(), |status| object! { "status" => status });
    let reversed: Vec<_> = members.iter().rev().cloned().collect();
    assert_eq!(merged(&template, &reversed), Ok(None));
    let line = |condition: Field| {
        assert!(condition.key("lastTransitionTime").exists());
        let text = |key| condition.key(key).str().unwrap().unwrap();
        ["type", "status", "reason", "message"].map(text).join(" ")
    };
    let conditions = template.at("status.a.b").items().unwrap();
    conditions.map(line).collect()
}

#[test]
fn a_silent_member_makes_good_news_unknown_and_leaves_trouble_alone() {
    let well = [["Ready", "True", "ok", "1"], ["Failed", "False", "no", "1"]];
    for (silent, why) in [
        (member("y", &[]), "does not report this condition"),
        (Member::new("y", Json::Null), "no status yet"),
        (
            unapplied(Member::new("y", Json::Null)),
            "not applied: denied",
        ),
        (unapplied(member("y", &well[..1])), "not applied: denied"),
    ] {
        assert_eq!(
            summary(&Json::Null, &[member("x", &well), silent]),
            [
                "Failed False IsFalse x=no".into(),
                format!("Ready Unknown MemberNotReporting y={why}")
            ]
        );
    }
}

#[test]
fn silence_ranks_with_unknown_and_below_bad_news() {
    for (status, wanted) in [
        ("False", "Ready False IsFalse y=hm"),
        ("Unknown", "Ready Unknown IsUnknown x=no status yet, y=hm"),
    ] {
        let reporting = member("y", &[["Ready", status, "hm", "1"]]);
        let members = [reporting, Member::new("x", Json::Null)];
        assert_eq!(summary(&Json::Null, &members), [wanted]);
    }
}

#[test]
fn the_templates_good_news_lasts_only_while_there_is_no_member() {
    let before = member(
        "x",
        &[["Failed", "True", "a", "1"], ["Ready", "True", "b", "1"]],
    );
    let template = object! { "status" => before.status };
    assert_eq!(merged(&template, &[]), Ok(None));
    assert_eq!(
        summary(&template, &[unapplied(Member::new("x", Json::Null))]),
        [
            "Failed True IsTrue a",
            "Ready Unknown MemberNotReporting x=not applied: denied"
        ]
    );
    assert!(summary(&template, &[Member::new("x", object! {})]).is_empty());
}

#[test]
fn polarity_follows_the_words_of_a_type() {
    use status::Polarity;
    let good = "Ready Available Complete Succeeded Progressing Active Accepted ResolvedRefs ready \
        NoError NoErrors NoErrorsFound NoDiskPressure NotDegraded NotInError ErrorFree Unpaused \
        CompletedWithoutErrors FailureDomainsReady OnFailurePostBackupExecHooksRunCompleted \
        ScalingActive AbleToScale DisruptionAllowed ContinuousArchiving UpToDate Initialized \
        InSync Installed InfrastructureReady NodeHealthy Notified NonRootUserCreated Discovered \
        AlertResolved PodReadyToStartContainers RequiredPluginsInstalled ACK.ResourceSynced \
        errors.example.io/Bound RolledOut Issued IssuerReady Unpacked OwnerRemediated \
        ZeroErrors 就绪";
    let trouble = "Failed ReplicaFailure SpecError Degraded Stalled Reconciling PIDPressure \
        NetworkUnavailable ReconciliationPaused Suspended Terminating InvalidSpec NotReady \
        not_ready NOTREADY NotAllReplicasReady NotUpToDate NotFound NotFoundError HasErrors \
        ErrorOccurred Fallback FallbackActive Warning CatalogSourcesUnhealthy Unschedulable \
        NoResourcesAvailable NonStructuralSchema Misconfigured Disconnected Incomplete OutOfSync \
        TimedOut In-progress PodResizeInProgress InstallPlanPending InstallPlanMissing Issuing \
        FailedToBecomeReady UnableToScale WaitingForPodsReady CompletedWithErrors ScalingLimited \
        ScalingUp FailureTarget DisruptionTarget PartiallyInvalid PartiallyReady Conflicted \
        cilium.io/PoolConflict ACK.Terminal Denied RestartRequired K8sError CrashLoopBackOff \
        Unrecoverable BackendDown";
    for (types, wanted) in [(good, Polarity::Good), (trouble, Polarity::Trouble)] {
        let types = types.split_whitespace();
        let wrong: Vec<_> = types.filter(|one| Polarity::of(one) != wanted).collect();
        assert!(wrong.is_empty(), "not {wanted:?}: {wrong:?}");
    }
    assert_eq!(Polarity::of(""), Polarity::Good);
}
