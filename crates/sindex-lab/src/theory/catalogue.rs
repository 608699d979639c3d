//! The tables of theory, and what each takes.

use super::inputs::{Inputs, TIME};
use super::networks;
use super::rows::{self, Rows};

/// What a table's `link` may be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Links {
    Any,
    /// Any, and the student may have another.
    TeacherAndStudent,
    /// One with a truncation level M.
    Truncated,
    /// A family such as `hard`, whose level may be left out.
    Families,
    /// Any, or a teacher of several indices.
    Teachers,
    /// The same, with a network of any link as the student.
    Networks,
}

/// One table that [`TheoryQuery`](crate::TheoryQuery) can compute.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct TheoryTable {
    /// Its name.
    pub name: &'static str,
    /// What it gives.
    pub help: &'static str,
    /// Its parameters besides the link, each with its default; an empty default means that it may be left out.
    pub parameters: &'static [(&'static str, &'static str)],
    pub(super) links: Links,
    pub(super) default_link: &'static str,
    pub(super) evaluate: fn(&Inputs) -> Rows,
}

impl TheoryTable {
    const fn on(self, links: Links) -> Self {
        Self { links, ..self }
    }

    const fn by_default(self, default_link: &'static str) -> Self {
        Self { default_link, ..self }
    }
}

const fn table(
    name: &'static str,
    help: &'static str,
    parameters: &'static [(&'static str, &'static str)],
    evaluate: fn(&Inputs) -> Rows,
) -> TheoryTable {
    TheoryTable {
        name,
        help,
        parameters,
        links: Links::Any,
        default_link: "hard:8",
        evaluate,
    }
}

/// Every table.
pub const THEORY_TABLES: &[TheoryTable] = &[
    table("link", "σ, σ′ and σ″", &[("z", "-4:4:0.5")], rows::link_values),
    table(
        "constants",
        "c¹σ, c²σ, Hermite coefficients and the information and generative exponents",
        &[("noise", "")],
        rows::constants,
    ),
    table(
        "bbp",
        "the limits of A*'s eigenvalues and overlap; with d, the finite-d prediction",
        &[("d", ""), ("delta", "10"), ("noise", "")],
        rows::bbp,
    ),
    table(
        "density",
        "the limiting density of A*'s eigenvalues",
        &[("delta", "10"), ("eigenvalue", "0:8:0.5")],
        rows::density,
    ),
    table(
        "threshold",
        "the δ above which A*'s top eigenvector overlaps θ*, and that above which any efficient method can",
        &[("noise", "")],
        rows::threshold,
    )
    .on(Links::Teachers),
    table(
        "best-truncation",
        "the M with the least threshold, in the link's family",
        &[],
        rows::best_truncation,
    )
    .on(Links::Families),
    table(
        "optimal-spectral",
        "the best overlap² of any spectral method",
        &[("delta", "10"), ("noise", "")],
        rows::optimal_spectral,
    )
    .on(Links::Teachers)
    .by_default("quadratic"),
    table(
        "population",
        "the population loss and its gradient Aθ − Bθ*",
        &[("norm", "1"), ("angle", "0.5"), ("noise", "")],
        rows::population,
    )
    .on(Links::TeacherAndStudent),
    table(
        "descent",
        "population descent in norm and angle",
        &[
            ("norm", "0.001"),
            ("angle", "1.5"),
            ("eta", "0.02"),
            ("steps", "200"),
            ("noise", ""),
        ],
        rows::descent,
    )
    .on(Links::TeacherAndStudent),
    table(
        "phases",
        "the phase bounds of Appendix D, and sharp predictions",
        &[
            ("d", "1024"),
            ("delta", "10"),
            ("eta", "0.1/M^2"),
            ("init_radius", "1/d^2"),
        ],
        rows::phases,
    )
    .on(Links::Truncated),
    table(
        "amp",
        "the error of Bayes-optimal message passing, by state evolution; also for complex data",
        &[("delta", "0.4:1.3:0.05"), ("noise", ""), ("density", "")],
        rows::amp,
    )
    .by_default("quadratic"),
    table(
        "saad-solla",
        "one-pass SGD on a network at d = ∞, against time = n/d; eta is the step times d",
        &[
            ("width", ""),
            ("eta", "1"),
            ("eta_readout", ""),
            ("init_radius", "1"),
            ("overlap", "0.01"),
            ("noise", ""),
            (TIME, "0:400:20"),
        ],
        networks::saad_solla,
    )
    .on(Links::Networks)
    .by_default("erf(z1/sqrt(2)) + erf(z2/sqrt(2))"),
];

/// What `amp` becomes when it is told that X and θ* are complex.
pub(super) const COMPLEX_AMP: TheoryTable = table(
    "amp",
    "the same for a complex X and θ*",
    &[("delta", "1:2.3:0.1"), ("noise", "")],
    rows::complex_amp,
)
.by_default("quadratic");
