//! Uses every documented item of each release. Nothing runs: the test is that this compiles.
//!
//! An error here means that a change would break a user's code. Restore the item, and leave the generated file alone.

// The checks repeat the release's signatures as they were, and are never called.
#![allow(dead_code, deprecated, unused_imports, unused_variables)]
#![allow(clippy::complexity, clippy::style)]

mod v0_1_0;
