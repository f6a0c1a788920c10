//! What Karmada does, as plain data and functions. Nothing here opens a socket or a file.
//!
//! Karmada asks a Lua customization first, then the first of the [`webhooks`] by name, and then what
//! it [`interprets`] by itself. The [`registration`] is our webhook's configuration, and [`shadows`]
//! are the interpreters that come before it.

#![warn(unreachable_pub)]

mod builtin;
pub mod registration;
pub mod shadows;
pub mod webhooks;

pub use builtin::{By, GROUPS, interprets, is_own, pairs};
