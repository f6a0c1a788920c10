use serde_json::json;

use crate::fixtures::{about, puppet_host};

#[tokio::test]
async fn a_components_name_has_at_most_32_characters() {
    let (host, _folder) = puppet_host(json!({})).await;
    let named = |name: &str| {
        about(
            "InterpretComponent",
            json!({"components": [{"name": name}]}),
        )
    };
    for letter in ["x", "é"] {
        let name = letter.repeat(32);
        assert_eq!(
            host.call(&named(&name)).await["components"][0]["name"],
            name
        );
        let message = host.failure(&named(&(name + letter))).await;
        assert!(
            message.contains("longer than the 32 characters"),
            "{message}"
        );
    }
}
