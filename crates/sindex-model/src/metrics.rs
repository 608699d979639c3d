//! How near an estimate is to the teacher: the paper's (2.1).

use crate::vector::{dot, norm, sum_of};

/// The squared cosine between θ and θ*; 0 if either is zero.
pub fn overlap_sq(theta: &[f64], teacher: &[f64]) -> f64 {
    let lengths = norm(theta) * norm(teacher);
    if lengths == 0.0 {
        0.0
    } else {
        (dot(theta, teacher) / lengths).powi(2).clamp(0.0, 1.0)
    }
}

/// ‖θ − θ*‖², or with `up_to_sign` the smaller of that and ‖θ + θ*‖².
pub fn error_sq(theta: &[f64], teacher: &[f64], up_to_sign: bool) -> f64 {
    let sign = if up_to_sign && dot(theta, teacher) < 0.0 {
        -1.0
    } else {
        1.0
    };
    sum_of(theta, teacher, |a, b| (a - sign * b).powi(2))
}
