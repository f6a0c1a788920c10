//! Work that goes on in the background: it runs under [`supervision`], and paces itself with [`retry`].

#![warn(unreachable_pub)]

pub mod retry;
pub mod supervision;
