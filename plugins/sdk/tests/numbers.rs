use wasmada_sdk::jvm::Size;
use wasmada_sdk::prelude::*;

#[test]
fn a_jvm_size_is_in_powers_of_1024() {
    for (written, quantity) in [
        ("512m", "512Mi"),
        ("1.5G", "1536Mi"),
        ("2 gb", "2Gi"),
        ("2GiB", "2Gi"),
        ("64", "64Mi"),
        ("100b", "100"),
    ] {
        let size = Size::read(Field::new(&written.into())).unwrap().unwrap();
        assert_eq!(size.quantity(), quantity.parse(), "{written}");
    }
}

#[test]
fn what_is_no_size_fails_and_names_its_place() {
    for written in ["", "g", "-1g", "1.2.3g", "2x", "2gig"] {
        let error = Size::read(object! { "heap" => written }.at("heap")).unwrap_err();
        assert!(
            error.to_string().starts_with("heap is not an amount"),
            "{written}"
        );
    }
}

#[test]
fn a_count_may_be_a_string_but_must_be_whole_and_in_range() {
    for (written, count) in [
        ("null", Some(7)),
        ("0", Some(0)),
        (r#"" 3 ""#, Some(3)),
        (r#""3.0""#, Some(3)),
        (r#""2.5""#, None),
        (r#""-1""#, None),
        (r#""50%""#, None),
        ("2147483648", None),
    ] {
        let value: Json = written.parse().unwrap();
        assert_eq!(Field::new(&value).count_or(7).ok(), count, "{written}");
    }
}

#[test]
fn a_tally_counts_numerals_and_refuses_other_text() {
    let tally = |values: [Json; 3]| status::tally(values.iter().map(Field::new));
    assert_eq!(tally([1.into(), "2".into(), Json::Null]), Ok(3.into()));
    assert!(tally([1.into(), "two".into(), Json::Null]).is_err());
}
