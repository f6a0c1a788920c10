//! The words that every part of the host shares. Nothing here runs a guest or opens a socket.
//!
//! A [`request`] holds a [`call`]: an [`operation`] on a kind of object, which is a [`target`].
//! Its answer is made of [`records`], and goes back in a [`response`], as a [`patch`] if it
//! changes the object. A [`manifest`], with the later fields of its [`definition`], declares a
//! plugin and its [`limits`], in [`yaml`]. [`eviction`] bounds the folders in which code and modules are cached.
//! [`karmada`] lists what Karmada interprets without a webhook. A [`grant`] lets a dependency cross
//! namespaces, which it may choose with a [`selector`].

#![warn(unreachable_pub)]

pub mod call;
pub mod eviction;
pub mod grant;
pub mod karmada;
pub mod limits;
pub mod manifest;
pub mod operation;
pub mod patch;
pub mod records;
pub mod request;
pub mod response;
pub mod selector;
pub mod target;
pub mod yaml;
