use wasmada_values::{Field, Json};

fn sample() -> Json {
    let text =
        r#"{"groups": [{"n": 1}, {"n": 2, "grid": [[7]]}], "map": {"a[0]": 3}, "text": "x"}"#;
    text.parse().unwrap()
}

#[test]
fn an_index_reads_an_item_and_a_key_given_apart_keeps_its_brackets() {
    let object = sample();
    let read = |field: Field| field.int().map_err(|error| error.to_string());
    assert_eq!(read(object.at("groups[1].n")), Ok(Some(2)));
    assert_eq!(read(object.at("groups[1].grid[0][0]")), Ok(Some(7)));
    assert_eq!(read(object.at("groups[2].n")), Ok(None));
    assert_eq!(read(object.at("nothing[0]")), Ok(None));
    assert_eq!(read(object.at(["map", "a[0]"])), Ok(Some(3)));
    let mistyped = "text is a string, not a list";
    assert_eq!(read(object.at("text[0]")), Err(mistyped.into()));
    for path in [
        "groups[]",
        "groups[-1]",
        "groups[0",
        "groups[0]n",
        "nothing[x].n",
    ] {
        let error = read(object.at(path)).unwrap_err();
        assert!(error.contains("hold no index"), "{path}: {error}");
    }
}

#[test]
fn an_item_is_changed_or_removed_but_never_made_up() {
    let mut object = sample();
    object.set("groups[0].n", 5).unwrap();
    assert!(object.remove("groups[1]").is_some());
    assert_eq!(object.at("groups").get().unwrap().text(), r#"[{"n":5}]"#);
    let error = object.set("groups[1].n", 5).unwrap_err();
    assert_eq!(error.to_string(), "groups has no item 1");
}

#[test]
fn a_star_stands_for_each_item_or_value() {
    let object = sample();
    let each = |path| {
        let fields = Field::new(&object).each(path).unwrap();
        Vec::from_iter(fields.iter().map(|field| field.int().unwrap().unwrap()))
    };
    assert_eq!(each("groups[*].n"), [1, 2]);
    assert_eq!(each("groups[*].grid[*][*]"), [7]);
    assert_eq!(each("map.*"), [3]);
    assert!(Field::new(&object).each("text[*]").is_err());
}
