//! Every claim, in the paper's order.

use super::claim::About::{AnyLink, Hard, Quadratic, Smooth, Truncated, WideSmooth};
use super::claim::Claim;
use super::claim::Kind::{Explicit, Identity, Scaling};
use super::ladder::Ladder;
use crate::claims::{concentration, descent, flow, gain, gaussian, linear_phase, population, spectrum};

/// Every claim that a program can check.
#[rustfmt::skip]
pub const CLAIMS: &[Claim] = &[
    Claim::new("thm-3.1", Scaling, Quadratic, flow::threshold_grows,
        "With the quadratic link the δ needed for a fixed overlap grows with ln d (also Theorem A.1)"),

    Claim::new("eq-a.5", Identity, AnyLink, spectrum::secular_equation,
        "λ₁ = L(μ*), and overlap² = L′/(L′ + μ*⁻²) (also A.6)")
        .with_correction("The sketch of Theorem 3.1 calls this ratio the overlap; it is its square"),

    Claim::new("thm-3.2", Scaling, Smooth, flow::final_overlap,
        "The flow ends with 1 − overlap ≤ C(e^{−M/2} + δ^{−1/5})")
        .with_correction("Checked with e^{−M/4}, which is what (B.10) gives"),

    Claim::new("thm-3.2-time", Scaling, Truncated, gain::outgrows_every_power,
        "At a fixed δ a vanishing overlap grows faster than any power of t, so escape takes no power of d")
        .with_correction("The paper proves the limit and leaves its time open; this is what its Figure 1(b) needs"),

    Claim::new("thm-4.1", Scaling, Hard, descent::geometric_convergence,
        "The error decays geometrically after C·ln d/η steps"),

    Claim::new("prop-b.1", Scaling, Truncated, spectrum::concentration,
        "‖Dₙ − EDₙ‖ ≤ CM/√δ, and c¹, c² are within Ce^{−M/3} of 3, 1"),

    Claim::new("eq-b.2", Identity, Hard, gaussian::closed_form,
        "The closed forms of the hard link's c¹ and c²"),

    Claim::new("lem-b.2", Scaling, Truncated, concentration::truncated_fraction,
        "For every unit θ the truncated fraction is at most C(e^{−M/2} + ln δ/√δ)"),

    Claim::new("thm-b.3", Scaling, Smooth, spectrum::uniform_transition,
        "Every A(θ) has top eigenvalues near 2c¹ and 2c², and an aligned eigenvector")
        .with_correction("Checked with e^{−M/4}, which is what (B.10) gives"),

    Claim::new("eq-b.9", Explicit, Truncated, spectrum::ordering,
        "A(θ) ⪯ A*"),

    Claim::new("prop-b.4", Identity, Smooth, flow::lyapunov,
        "dL/dt = −‖grad L‖², and the flow's limit is an eigenvector of its A(θ)")
        .with_correction("The sketch of Theorem 3.2 drops the square"),

    Claim::new("prop-b.5", Identity, Smooth, flow::principal_limit,
        "The flow's limit is the top eigenvector of its A(θ)")
        .with_hidden_constant(Ladder::Delta),

    Claim::new("eq-b.23", Identity, Smooth, flow::hessian_and_jacobian,
        "The spherical Hessian H, and the flow's Jacobian exp(−tH) at a fixed point (B.23 to B.26)"),

    Claim::new("prop-c.1", Scaling, WideSmooth, spectrum::large_delta,
        "1 − overlap and λ₁ − 6 are O(1/δ), and λ₂ − 2 is O(1/√δ)")
        .with_correction("The printed inequality on the overlap is reversed; \
                          eigenvalues are measured from 2c¹ and 2c²"),

    Claim::new("prop-d.1", Scaling, Hard, descent::angle_after_search,
        "The angle at step t*∠ is at most C(e^{−M/2} + M/√δ)"),

    Claim::new("lem-d.2", Explicit, Truncated, linear_phase::no_truncation,
        "No row is truncated for ‖θ‖ ≤ √(M/(2d))")
        .with_hidden_constant(Ladder::Dimension),

    Claim::new("eq-d.4", Identity, Truncated, linear_phase::expansion,
        "Where no row is truncated, Ĝ = −A*θ + R̂"),

    Claim::new("lem-d.3", Explicit, AnyLink, linear_phase::remainder,
        "‖R̂(θ)‖ ≤ 8d²‖θ‖³")
        .with_hidden_constant(Ladder::Dimension),

    Claim::new("lem-d.4", Explicit, Truncated, linear_phase::gap_to_power_iteration,
        "The gap to power iteration is ‖ξₜ‖ ≤ 32d²r₀³(1 + ηλ₁)^{3t}/λ₁"),

    Claim::new("lem-d.5", Explicit, Truncated, linear_phase::duration,
        "The linear phase lasts at least t*_lb steps"),

    Claim::new("lem-d.6", Explicit, Truncated, linear_phase::tangent,
        "The tangent to v₁ obeys the bound of power iteration, up to ξ"),

    Claim::new("lem-d.7", Explicit, AnyLink, gaussian::initial_overlap,
        "√(π/2)·d^{−2.6}/8 ≤ the start's overlap with v₁ ≤ d^{−1/4}, but for probability d^{−2.1}")
        .with_hidden_constant(Ladder::ExactDimension),

    Claim::new("lem-d.8", Scaling, Hard, concentration::gradient,
        "‖Ĝ − G‖/‖θ‖ is uniformly about M/√δ, up to logarithms"),

    Claim::new("lem-d.11", Explicit, AnyLink, gaussian::annulus_net,
        "A net with geometric radii covers the annulus within 2ε‖θ‖, and has at most (J + 1)(3/ε)ᵈ points"),

    Claim::new("lem-d.12", Explicit, Truncated, gaussian::slab_mass,
        "A slab's mass is at most C(τ/s)e^{−M/(8s²)}, with C = 4/√(2π)"),

    Claim::new("lem-d.13", Explicit, Truncated, concentration::slab_fraction,
        "The fraction of rows in a slab is at most τ‖t‖²/M^{3/2}")
        .with_hidden_constant(Ladder::Delta)
        .with_correction("It needs τ ≤ √M/2, and ‖t‖ ≤ c√M with c small, not large"),

    Claim::new("prop-d.14", Explicit, Hard, descent::norm_growth,
        "The norm rises to ¼ by step t_norm, then stays in [¼, 10]")
        .with_hidden_constant(Ladder::Delta),

    Claim::new("eq-d.28", Explicit, Hard, concentration::outward_gradient,
        "−⟨Ĝ, θ⟩ ≥ 0.38‖θ‖² for ‖θ‖ ≤ ½, and ‖Ĝ‖ ≤ 2√2·M^{3/2} (also D.39)")
        .with_hidden_constant(Ladder::WideDelta),

    Claim::new("prop-d.15", Explicit, Hard, descent::cone,
        "Once inside a cone of angle φ < π/4 about θ*, the iterates stay there")
        .with_hidden_constant(Ladder::Delta),

    Claim::new("lem-d.16", Identity, AnyLink, population::decomposition,
        "G = Aθ − Bθ*, with B = E[σ′σ′]"),

    Claim::new("lem-d.17", Explicit, Hard, population::coefficient_bounds,
        "|A| ≤ 4M + 4, and B obeys (D.50)"),

    Claim::new("lem-d.18", Explicit, AnyLink, population::cone_under_error,
        "A gradient error up to B·tan φ/(1 + tan φ) keeps a step inside the cone"),

    Claim::new("lem-d.19", Explicit, Hard, population::cone_under_explicit_error,
        "So does an error within (D.61), for η ≤ 1/(4M + 4)"),

    Claim::new("lem-d.20", Scaling, Hard, concentration::gram,
        "‖Ĥ − H‖ is uniformly about M/√δ, up to logarithms"),

    Claim::new("lem-d.22", Explicit, AnyLink, gaussian::sub_exponential,
        "(Z² − τ)₊ is sub-exponential with σ² = 128e^{−τ/2} and b = 8")
        .with_correction("The printed statement swaps the two parameters"),

    Claim::new("prop-d.26", Scaling, Hard, descent::one_point_convexity,
        "Near θ*, ⟨Ĝ, θ − θ*⟩ ≥ α‖θ − θ*‖², and the squared error contracts by 1 − ηα"),

    Claim::new("eq-d.96", Explicit, Hard, population::same_sign_part,
        "Rows on which θ and θ* agree in sign give at least c·r²(cos φ − sin φ)²‖θ − θ*‖² of ⟨G, θ − θ*⟩"),

    Claim::new("lem-d.27", Explicit, AnyLink, gaussian::sign_disagreement,
        "E[⟨g, u⟩²; the signs differ] ≤ 2α/π"),
];
