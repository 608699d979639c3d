//! Checks that the library does without its features.
//!
//! `cargo check --no-default-features` takes minutes, because it also changes the features of crates such as syn and
//! bytemuck, on which nearly every dependency rests. So the quick check keeps the dependencies that clippy has checked,
//! and stands between cargo and rustc to take the features away from the workspace's own crates.

use std::process::Command;

use crate::tools::{Outcome, cargo, printed_by, run};

const BARE_LIBRARY: [&str; 4] = ["--locked", "--package", "sindex", "--no-default-features"];
/// Crates that only a feature may bring in.
const OPTIONAL_DEPENDENCIES: [&str; 3] = ["clap", "resvg", "svg2pdf"];
/// Set while this program stands in for rustc. It lists the crates that may be imported, with commas between them.
const ALLOWED_CRATES: &str = "XTASK_ALLOWED_CRATES";

/// The check as a user would meet it.
pub fn check_fully() -> Outcome<()> {
    run(cargo().args(["check", "--lib"]).args(BARE_LIBRARY))
}

/// The check on the dependencies that are already there.
pub fn check_quickly() -> Outcome<()> {
    let crates = bare_dependencies()?;
    if let Some(name) = crates
        .iter()
        .find(|name| OPTIONAL_DEPENDENCIES.contains(&name.as_str()))
    {
        eprintln!("error: sindex depends on {name} even with --no-default-features; put it behind a feature");
        return Err(1);
    }

    let this_program = std::env::current_exe().map_err(|error| {
        eprintln!("error: could not find the xtask program: {error}");
        1
    })?;
    // A test of the whole workspace gives the dependencies the features that they have under clippy.
    run(cargo()
        .args(["check", "--locked", "--workspace", "--test", "compatibility"])
        .env("RUSTC_WORKSPACE_WRAPPER", this_program)
        .env(ALLOWED_CRATES, crates.join(",")))
}

/// The crates that the library needs without features, under the names by which they are imported.
fn bare_dependencies() -> Outcome<Vec<String>> {
    let listing = ["tree", "--edges", "no-dev", "--prefix", "none"];
    let tree = printed_by(cargo().args(listing).args(BARE_LIBRARY))?;
    let packages = tree.lines().filter_map(|line| line.split_whitespace().next());
    Ok(packages.map(|package| package.replace('-', "_")).collect())
}

/// Runs rustc without features, if cargo started this program in its place.
pub fn stand_in_for_rustc(arguments: &[String]) -> Option<Outcome<()>> {
    let allowed = std::env::var(ALLOWED_CRATES).ok()?;
    let (rustc, arguments) = arguments.split_first()?;
    Some(run(Command::new(rustc).args(without_features(arguments, &allowed))))
}

fn without_features<'a>(arguments: &'a [String], allowed: &str) -> Vec<&'a String> {
    let is_dropped = |flag: &str, value: &str| {
        let (name, _) = value.split_once('=').unwrap_or((value, ""));
        match flag {
            "--cfg" => name == "feature",
            "--extern" => !allowed.split(',').any(|known| known == name),
            _ => false,
        }
    };

    let mut kept = Vec::new();
    let mut arguments = arguments.iter().peekable();
    while let Some(argument) = arguments.next() {
        if arguments.next_if(|value| is_dropped(argument, value)).is_none() {
            kept.push(argument);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_features_and_optional_crates_are_taken_away() {
        let given = r#"lib.rs --cfg feature="cli" --cfg test --extern clap=a.rmeta --extern serde=b.rmeta"#;
        let arguments: Vec<String> = given.split(' ').map(String::from).collect();
        let expected = ["lib.rs", "--cfg", "test", "--extern", "serde=b.rmeta"];
        assert_eq!(without_features(&arguments, "rayon,serde"), expected);
    }
}
