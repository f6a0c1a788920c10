//! Plugins from a cluster, and the host's registration in it.
//!
//! Every replica follows the InterpreterPlugins and the certificate, and serves (`follow`).
//! One, chosen by an election, also writes (`lead`).
//!
//! No call may fail while a plugin comes or goes, and replicas and Karmada each hear of a
//! change in their own time. So the leader registers a pair only a while after it has loaded
//! it, a replica that is behind makes the call wait, and a pair that is withdrawn is answered
//! until a while after it has left the configuration.
//!
//! Both halves go through `api` and `watch`, which [`decode`] each `object` by itself, and share the stored forms: the [`resource`] and its
//! `record` of a good version, the [`registration`], that for `admission`, the `copies` of modules
//! and the `certificate`. A replica tells the leader what only it knows in `notes`. The leader checks
//! targets against the `kinds`, has Karmada [`reinterpret`] what exists, and delivers what [`grants`]
//! allow. It warns of `members` that cannot call.
//!
//! Apart from the host, [`access`] gives it an account, and the [`doctor`] checks an installation.

#![warn(unreachable_pub)]

pub mod access;
mod admission;
mod api;
mod certificate;
mod copies;
pub mod decode;
pub mod doctor;
mod follow;
mod gauges;
pub mod grants;
mod kinds;
mod launch;
mod lead;
mod members;
mod notes;
mod object;
mod record;
pub mod registration;
pub mod reinterpret;
pub mod resource;
mod watch;
mod webhooks;

pub use gauges::Gauges;
pub use launch::{Features, NEWS_LAG, Options, Trust, start, unregister};
pub use lead::delivery::farewell::abandon_deliveries;
