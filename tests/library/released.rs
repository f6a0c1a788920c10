//! A program written against the first release, 0.1.0. It must compile as it stands.

use std::sync::Arc;

use wasmada::folder::declarations::{Declaration, Declarations};
use wasmada::interpreter::{Answer, Call, Interpreter};
use wasmada::plugin::manifest::{CrossNamespace, Limits};
use wasmada::plugin::{Claims, Loader, Manifest, Plugin, Spec};
use wasmada::routing::{Entry, Registry, State};
use wasmada::sandbox::{Options, Question, Sandbox};
use wasmada::target::Target;

#[expect(unused_imports, reason = "that they resolve is the test")]
#[rustfmt::skip]
const _: () = {
    { use wasmada::authoring::{Language, Project, parse_target, scaffold}; }
    { use wasmada::cases::{Case, Expected, Fault, Inputs, Names, Outputs}; }
    { use wasmada::cases::comparison::{Comparison, Tally, Outcome}; }
    { use wasmada::cases::judge::{EXCLUDE, Rules, Difference, Place, compare}; }
    { use wasmada::cases::live::{ControlPlane, Bindings, not_karmada}; }
    { use wasmada::cases::outputs::{Outputs, names, ask, of, value}; }
    { use wasmada::cases::read::{TEXT, Found, files}; }
    { use wasmada::cases::record::{rewrite}; }
    { use wasmada::cli::{main}; }
    { use wasmada::controller::{NEWS_LAG, Options, Trust, start, unregister, Gauges}; }
    { use wasmada::controller::resource::{DEFINITION, Declared, Status, Served, LastGood, definition}; }
    { use wasmada::customization::{API_VERSION, KIND, Customization, key, claims, merge}; }
    { use wasmada::customization::differences::{Sign, find}; }
    { use wasmada::folder::{Folder}; }
    { use wasmada::folder::declarations::{Key, Declaration, Declarations}; }
    { use wasmada::interpreter::{Call, Answer, Failure, Cause, Interpreter}; }
    { use wasmada::interpreter::patch::{between}; }
    { use wasmada::metrics::{Outcome, Metrics}; }
    { use wasmada::operation::{Operation}; }
    { use wasmada::plugin::{Plugin, Loader, Claims, Manifest, Spec, Route, Module, Source}; }
    { use wasmada::plugin::builtin::{Builtin, ALL, find}; }
    { use wasmada::plugin::manifest::{API_VERSION, KIND, Manifest, Spec, Limits, CrossNamespace, is_object_name}; }
    { use wasmada::plugin::source::{MAX_MODULE, Module, PinMismatch, verify, Source, reference}; }
    { use wasmada::protocol::{MAX_BODY, Refusal, exchange, Request, members, components, dependencies, requirements}; }
    { use wasmada::registration::{NAME, HOOK, Pair, Address, Endpoint, Rule, configuration, served, configuration_of, rules, by_target}; }
    { use wasmada::remote::{Options, Remote, pinned, Reference, Url, Login}; }
    { use wasmada::routing::{Entry, State, Publisher, Registry, Row, Table, Unrouted}; }
    { use wasmada::sandbox::{Limits, Options, Sandbox, Question, Reply, Fault, Guest}; }
    { use wasmada::sandbox::records::{Offer, Target, Expression, LabelSelector, Dependency, Toleration, NodeSelectorTerm, Requirements, Replicas, Component, Member}; }
    { use wasmada::server::{serve}; }
    { use wasmada::server::admin::{Admin}; }
    { use wasmada::server::tls::{provider, Identity, Files}; }
    { use wasmada::server::webhook::{PATH, Webhook}; }
    { use wasmada::target::{Target}; }
    { use wasmada::yaml::{MAX_FILE, read_file, read, documents, placed_documents, convert, parts, write}; }
};

#[tokio::test(flavor = "multi_thread")]
async fn a_program_of_struct_literals_loads_a_plugin_and_calls_it() {
    let spec = Spec {
        module: "builtin:noop".into(),
        sha256: None,
        pull_secret: None,
        targets: Some(vec![Target::any()]),
        operations: None,
        config: None,
        limits: Some(Limits {
            timeout: Some("30s".into()),
            memory: None,
        }),
        cross_namespace_dependencies: CrossNamespace::Refuse,
        hold_status_while_unapplied: false,
    };
    let name = "noop".into();
    let manifest = Manifest { name, spec };
    let file = ("noop.yaml".into(), manifest.to_document().to_string());
    let (_, declared) = Declarations::of([], [&file]).plugins.pop_first().unwrap();
    let Declaration {
        manifest: read,
        claims: Claims {
            targets,
            operations,
        },
        module: _,
    } = declared;
    assert_eq!(read.unwrap(), manifest);

    let options = Options {
        cache_dir: None,
        cache_size: 0,
        guest_memory: 1 << 30,
    };
    let loader = Loader::new(Sandbox::new(options).unwrap());
    let module = loader.fetch(&manifest.spec, None).await.unwrap();
    let loaded = loader.load(&manifest, module).await.unwrap();
    let plugin = Plugin {
        name: "renamed".into(),
        spec: manifest.spec,
        digest: loaded.digest.clone(),
        size: loaded.size,
        routes: loaded.routes.clone(),
        guest: loaded.guest.clone(),
    };
    let entry = Entry {
        name: "renamed".into(),
        origin: "here".into(),
        state: State::Loaded,
        serving: Some(Arc::new(plugin)),
        claims: Claims {
            targets,
            operations,
        },
    };
    let registry = Registry::new();
    registry.add_source().publish(vec![entry], true);
    let call = Call {
        kind: Target::new("v1", "Pod"),
        namespace: "shop".into(),
        object: wasmada_values::Json::trusted("{}".into()),
        question: Question::AggregateStatus { members: [].into() },
    };
    let answer = Interpreter::new(registry).interpret(&call).await;
    assert_eq!(answer.unwrap(), Answer::Object(None));
}
