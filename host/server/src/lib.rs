//! The two listeners: the [`webhook`] that Karmada calls, and [`admin`] for probes and metrics.
//!
//! [`serve`] accepts connections for either. The webhook reads a
//! `body` within its limits, and hands it to the engine. It may also review plugins for [`admission`].

#![warn(unreachable_pub)]

pub mod admin;
pub mod admission;
mod body;
mod http;
mod listener;
pub mod webhook;

pub use listener::{closing, serve};
