//! The WIT's records. `wit/interpreter.wit` documents them.

use wasmada_values::Json;
use wasmtime::component::{ComponentType, Lift};

use crate::operation::Operation;

/// Declares records that a guest returns.
macro_rules! records {
    ($(pub struct $name:ident $fields:tt)*) => {$(
        #[derive(Clone, Debug, Default, PartialEq, Eq, Hash, ComponentType, Lift)]
        #[component(record)]
        pub struct $name $fields
    )*};
}

records! {
    pub struct Offer {
        pub targets: Vec<Target>,
        pub hooks: Vec<Operation>,
    }

    pub struct Target {
        #[component(name = "api-version")]
        pub api_version: String,
        pub kind: String,
    }

    pub struct Expression {
        pub key: String,
        pub operator: String,
        pub values: Vec<String>,
    }

    pub struct LabelSelector {
        #[component(name = "match-labels")]
        pub match_labels: Vec<(String, String)>,
        #[component(name = "match-expressions")]
        pub match_expressions: Vec<Expression>,
    }

    pub struct Dependency {
        #[component(name = "api-version")]
        pub api_version: String,
        pub kind: String,
        pub namespace: Option<String>,
        pub name: Option<String>,
        #[component(name = "label-selector")]
        pub label_selector: Option<LabelSelector>,
    }

    pub struct Toleration {
        pub key: String,
        pub operator: String,
        pub value: String,
        pub effect: String,
        #[component(name = "toleration-seconds")]
        pub toleration_seconds: Option<i64>,
    }

    pub struct NodeSelectorTerm {
        #[component(name = "match-expressions")]
        pub match_expressions: Vec<Expression>,
        #[component(name = "match-fields")]
        pub match_fields: Vec<Expression>,
    }

    pub struct Requirements {
        #[component(name = "resource-request")]
        pub resource_request: Vec<(String, String)>,
        #[component(name = "node-selector")]
        pub node_selector: Vec<(String, String)>,
        #[component(name = "node-affinity")]
        pub node_affinity: Option<Vec<NodeSelectorTerm>>,
        pub tolerations: Vec<Toleration>,
        pub namespace: Option<String>,
        #[component(name = "priority-class-name")]
        pub priority_class_name: Option<String>,
    }

    pub struct Replicas {
        pub count: i32,
        pub requirements: Option<Requirements>,
    }

    pub struct Component {
        pub name: String,
        pub replicas: Replicas,
    }
}

/// What Karmada knows of an object in one member cluster.
#[derive(Clone, Debug, Default)]
pub struct Member {
    pub cluster_name: String,
    pub status: Option<Json>,
    pub applied: bool,
    pub applied_message: String,
    pub health: String,
}
