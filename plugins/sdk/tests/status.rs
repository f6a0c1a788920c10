use wasmada_sdk::prelude::*;

fn members(statuses: &[&str]) -> Vec<Member> {
    let member = |(n, status): (_, &&str)| Member::new(&format!("m{n}"), status.parse().unwrap());
    statuses.iter().enumerate().map(member).collect()
}

#[test]
fn a_sum_is_exact_and_skips_members_that_do_not_report() {
    let members = members(&[r#"{"n": 9007199254740992}"#, "null", "{}", r#"{"n": 1}"#]);
    let total = Aggregation::new(&Json::Null, &members).total("n").unwrap();
    assert_eq!(total.text(), "9007199254740993");
}

#[test]
fn a_sum_names_the_member_and_field_that_spoil_it() {
    for (status, message) in [
        (r#"{"n": "3"}"#, "m1: n is a string, not a number"),
        (
            r#"{"n": 9223372036854775807}"#,
            "m1: n makes the sum too large",
        ),
    ] {
        let members = members(&[r#"{"n": 1}"#, status]);
        let error = Aggregation::new(&Json::Null, &members)
            .total("n")
            .unwrap_err();
        assert_eq!(error.to_string(), message);
    }
}

#[test]
fn the_generation_is_observed_once_every_member_has_caught_up() {
    let template = r#"{"metadata": {"generation": 5}, "status": {"observedGeneration": 4}}"#;
    let template: Json = template.parse().unwrap();
    let member = |stamp: &str, observed: i64| {
        let copy = object! {
            "metadata" => object! {
                "generation" => 2,
                "annotations" => object! { "resourcetemplate.karmada.io/generation" => stamp },
            },
            "status" => object! { "observedGeneration" => observed },
        };
        Member::new(
            "m",
            status::report_with_generations(&copy, ["ready"]).unwrap(),
        )
    };
    let aggregated = |other: Member| {
        let members = [member("5", 2), other];
        let mut status = Aggregation::new(&template, &members);
        status.observe_generation().unwrap();
        status.finish()
    };
    assert_eq!(
        aggregated(member("5", 2)),
        Some(object! { "observedGeneration" => 5 })
    );
    assert_eq!(aggregated(member("4", 2)), None);
    assert_eq!(aggregated(member("5", 1)), None);
    assert_eq!(aggregated(Member::default()), None);
}

#[test]
fn a_flag_holds_for_all_only_if_each_member_says_so() {
    let set = r#"{"up": true}"#;
    for (other, wanted) in [(set, true), ("{}", false), ("null", false)] {
        let members = members(&[set, other]);
        assert_eq!(
            Aggregation::new(&Json::Null, &members).all("up"),
            Ok(wanted)
        );
    }
}
