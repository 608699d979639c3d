//! What the results of all commands have in common.

use serde_json::Value;

/// The result of a command, in the forms that the program prints. Its text may hold [remedies](super::spelled).
pub trait Outcome {
    /// The result for a reader.
    fn summary(&self) -> String;

    /// The result for a program. A number that is not finite is null.
    fn to_json(&self) -> Value;

    /// Advice, and choices made on the user's behalf.
    fn notes(&self) -> Vec<String> {
        Vec::new()
    }

    /// Whether the work ran to its end and failed, as a fit with the verdict `failed` has.
    fn is_failure(&self) -> bool {
        false
    }
}
