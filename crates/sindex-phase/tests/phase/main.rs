//! Complex phase retrieval on seeded problems. The ignored tests are the long forms: `cargo xtask phase`.

mod alike;
mod camera;
mod cases;
mod labels;
mod laws;
mod many;
mod operators;
mod recovery;
mod sparse;
mod unseen;
mod verdicts;
