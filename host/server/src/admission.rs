//! `POST /admit`: the API server's AdmissionReview of an InterpreterPlugin.

use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use wasmada_engine::admission::Examiner;

/// Answers a review, unless the body is none.
pub(crate) async fn review(examiner: Arc<Examiner>, body: &[u8]) -> Result<String> {
    let review: Value = serde_json::from_slice(body).context("the body is not JSON")?;
    let request = &review["request"];
    let uid = request["uid"].as_str().context("request.uid is missing")?;
    let (object, mut response) = (&request["object"], json!({"uid": uid, "allowed": true}));
    // Labels and finalizers can be changed on a plugin that is broken.
    if object["spec"] != request["oldObject"]["spec"] {
        let name = object["metadata"]["name"].as_str().unwrap_or_default();
        match examiner.examine(name, object["spec"].clone()).await {
            // The API server drops a warning that has a control character.
            Ok(warnings) => {
                let line =
                    |it: &String| format!("plugin {name}: {it}").replace(char::is_control, " ");
                response["warnings"] = warnings.iter().map(line).collect();
            }
            Err(error) => {
                response["allowed"] = false.into();
                response["status"] = json!({"code": 400, "message": format!("{error:#}")});
            }
        }
    }
    let review = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response});
    Ok(review.to_string())
}
