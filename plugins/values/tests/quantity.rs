use wasmada_values::{Notation, Quantity};

fn quantity(text: &str) -> Quantity {
    text.parse().unwrap()
}

#[test]
fn a_quantity_prints_in_canonical_form() {
    for (text, canonical) in [
        ("0Gi", "0"),
        ("0.5", "500m"),
        (".5", "500m"),
        ("+5.", "5"),
        ("1000", "1k"),
        ("1024", "1024"),
        ("1.5Gi", "1536Mi"),
        ("0.5Ki", "512"),
        ("1.0001Ki", "1024102400u"),
        ("1024Mi", "1Gi"),
        ("12e6", "12e6"),
        ("1E4", "10e3"),
        ("1e0", "1"),
        ("1E", "1E"),
        ("-1500m", "-1500m"),
        ("0.1n", "1n"),
        ("-1e-100", "-1e-9"),
        ("9007199254740993", "9007199254740993"),
        ("16Ei", "9223372036854775807"),
    ] {
        assert_eq!(quantity(text).to_string(), canonical, "{text}");
    }
}

#[test]
fn what_is_not_a_quantity_is_refused() {
    for text in [
        "", "m", "1K", "1 Gi", "1gi", "1..2", "--1", "1e", "1e1.5", "1Mi2", "1e40", "１",
    ] {
        assert!(text.parse::<Quantity>().is_err(), "{text}");
    }
}

#[test]
fn arithmetic_is_exact() {
    let sum = quantity("0.1").plus(quantity("0.2")).unwrap();
    assert_eq!(sum.to_string(), "300m");
    assert_eq!(
        Quantity::default()
            .plus(quantity("1Gi"))
            .unwrap()
            .to_string(),
        "1Gi"
    );
    assert_eq!(quantity("512Mi").times(6).unwrap().to_string(), "3Gi");
    assert_eq!(quantity("1001m").units(), Ok(2));
    assert_eq!(quantity("-1u").millis(), Ok(-1));
    assert!(quantity("100E").units().is_err());
}

#[test]
fn any_quantity_reads_back_as_itself() {
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..5_000 {
        let base = Quantity::from_millis(rng.i64(..) >> rng.u32(20..64));
        let amount = base
            .times([1, 1000, 1_024_000, 1 << 20][rng.usize(..4)])
            .unwrap();
        for notation in [Notation::Decimal, Notation::Binary, Notation::Exponent] {
            assert_eq!(
                quantity(&amount.with_notation(notation).to_string()),
                amount
            );
        }
    }
}

#[test]
fn a_few_digits_read_as_they_do_with_a_point() {
    let suffixes = "n u m k M G T P E Ki Mi Gi Ti Pi Ei ".split(' ');
    for suffix in suffixes {
        for digits in ["0", "+1", "007", "8", "250", "4294967295", "4294967296"] {
            let [whole, pointed] = ["", ".0"].map(|it| quantity(&format!("{digits}{it}{suffix}")));
            assert_eq!(whole, pointed, "{digits}{suffix}");
        }
    }
}
