//! The sweep files of `data/experiments`, built into the program.

macro_rules! experiments {
    ($($name:literal),+ $(,)?) => {
        &[$(($name, include_str!(concat!("../../../data/experiments/", $name, ".toml")))),+]
    };
}

/// The name and text of each sweep file that the figures read.
pub const EXPERIMENTS: &[(&str, &str)] = experiments![
    "fig1a",
    "fig1b",
    "fig1b-every-step",
    "fig1b-smooth",
    "fig2",
    "separation-sgd",
    "separation-quadratic",
    "separation-truncated",
    "separation-steps",
    "escape",
    "threshold-direct",
    "threshold-escape",
    "networks-committee",
    "networks-repeat",
    "networks-indices-sgd",
    "networks-indices"
];
