//! Complex phase retrieval on seeded problems. The ignored tests are the long forms: `cargo xtask phase`.

mod cases;
mod labels;
mod operators;
mod recovery;
mod verdicts;
