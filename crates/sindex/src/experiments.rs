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
    "fig1-designs",
    "fig2",
    "separation-steps",
    "escape",
    "threshold-hard",
    "threshold-quadratic",
    "threshold-sgd",
    "threshold-passes",
    "threshold-level",
    "landscape-hessian",
    "landscape-transition",
    "landscape-escape",
    "landscape-methods",
    "structure-inputs",
    "structure-inputs-sgd",
    "structure-exponents",
    "structure-exponents-sgd",
    "structure-scaling",
    "networks-committee",
    "networks-repeat",
    "networks-indices-sgd",
    "networks-indices"
];
