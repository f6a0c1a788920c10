//! What would change if Karmada asked another fleet about the objects that it holds.
//!
//! The [`scope`] of a change is the pairs that it touches. The [`survey`] reads their objects and
//! makes an inquiry into each. [`changes`] says what its findings mean, [`dependencies`] settles
//! what the members would gain and lose, and the [`report`] groups like with like.

mod changes;
mod dependencies;
pub mod report;
pub mod scope;
pub mod survey;
