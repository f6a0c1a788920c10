//! The records as wasmtime lifts them from a guest, so that no other crate needs wasmtime for them.

use wasmtime::component::{ComponentType, Lift};

use crate::records;

/// A value from a guest, which has a plain form.
pub(crate) trait Lifted: Lift + 'static {
    type Plain;
    fn plain(self) -> Self::Plain;
}

macro_rules! plain_already {
    ($($type:ty),*) => {$(
        impl Lifted for $type {
            type Plain = Self;
            fn plain(self) -> Self {
                self
            }
        }
    )*};
}

plain_already!(bool, i32, i64, String, (String, String));

impl<T: Lifted> Lifted for Vec<T> {
    type Plain = Vec<T::Plain>;
    fn plain(self) -> Self::Plain {
        self.into_iter().map(T::plain).collect()
    }
}

impl<T: Lifted> Lifted for Option<T> {
    type Plain = Option<T::Plain>;
    fn plain(self) -> Self::Plain {
        self.map(T::plain)
    }
}

#[derive(Clone, Copy, ComponentType, Lift)]
#[component(enum)]
#[repr(u8)]
#[expect(dead_code, reason = "lifting makes them from their discriminants")]
pub(crate) enum Operation {
    #[component(name = "aggregate-status")]
    AggregateStatus,
    #[component(name = "retain")]
    Retain,
    #[component(name = "interpret-dependency")]
    InterpretDependency,
    #[component(name = "interpret-health")]
    InterpretHealth,
    #[component(name = "interpret-status")]
    InterpretStatus,
    #[component(name = "interpret-replica")]
    InterpretReplica,
    #[component(name = "interpret-component")]
    InterpretComponent,
    #[component(name = "revise-replica")]
    ReviseReplica,
}

impl Lifted for Operation {
    type Plain = wasmada_core::operation::Operation;
    fn plain(self) -> Self::Plain {
        Self::Plain::ALL[self as usize]
    }
}

macro_rules! records {
    ($(struct $name:ident { $($(#[$wit:meta])? $field:ident: $type:ty,)* })*) => {$(
        #[derive(ComponentType, Lift)]
        #[component(record)]
        pub(crate) struct $name {
            $($(#[$wit])? $field: $type,)*
        }

        impl Lifted for $name {
            type Plain = records::$name;
            fn plain(self) -> Self::Plain {
                records::$name {
                    $($field: self.$field.plain(),)*
                }
            }
        }
    )*};
}

records! {
    struct Offer {
        targets: Vec<Target>,
        hooks: Vec<Operation>,
    }

    struct Target {
        #[component(name = "api-version")]
        api_version: String,
        kind: String,
    }

    struct Expression {
        key: String,
        operator: String,
        values: Vec<String>,
    }

    struct LabelSelector {
        #[component(name = "match-labels")]
        match_labels: Vec<(String, String)>,
        #[component(name = "match-expressions")]
        match_expressions: Vec<Expression>,
    }

    struct Dependency {
        #[component(name = "api-version")]
        api_version: String,
        kind: String,
        namespace: Option<String>,
        name: Option<String>,
        #[component(name = "label-selector")]
        label_selector: Option<LabelSelector>,
    }

    struct Toleration {
        key: String,
        operator: String,
        value: String,
        effect: String,
        #[component(name = "toleration-seconds")]
        toleration_seconds: Option<i64>,
    }

    struct NodeSelectorTerm {
        #[component(name = "match-expressions")]
        match_expressions: Vec<Expression>,
        #[component(name = "match-fields")]
        match_fields: Vec<Expression>,
    }

    struct Requirements {
        #[component(name = "resource-request")]
        resource_request: Vec<(String, String)>,
        #[component(name = "node-selector")]
        node_selector: Vec<(String, String)>,
        #[component(name = "node-affinity")]
        node_affinity: Option<Vec<NodeSelectorTerm>>,
        tolerations: Vec<Toleration>,
        namespace: Option<String>,
        #[component(name = "priority-class-name")]
        priority_class_name: Option<String>,
    }

    struct Replicas {
        count: i32,
        requirements: Option<Requirements>,
    }

    struct Component {
        name: String,
        replicas: Replicas,
    }
}
