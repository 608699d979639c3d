//! Links by name.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use crate::regression::{Exp, Linear, Logistic, Softplus};
use crate::written::Written;
use crate::{Hard, Link, LinkError, Quadratic, Smooth};

/// So many links are kept by their spelling, and then all are forgotten.
const MOST_KEPT: usize = 256;

/// The link spelled `quadratic`, `hard:M`, `smooth:M`, `abs`, `relu`, `gelu`, `tanh`, `erf`, `linear`, `exp`,
/// `softplus`, `logistic`, `hermite:k` (He₃ is z³ − 3z), or as a formula in z or z1 such as `min(z^2, 8)`, in any letter
/// case.
pub fn parse(text: &str) -> Result<Arc<dyn Link>, LinkError> {
    // Finding a formula's kinks and range takes far longer than planning a run, and each cell of a sweep asks again.
    static KEPT: Mutex<BTreeMap<String, Arc<dyn Link>>> = Mutex::new(BTreeMap::new());

    // No thread waits for the lock, so a process that was forked while it was held goes on without.
    if let Some(link) = KEPT.try_lock().ok().and_then(|kept| kept.get(text).cloned()) {
        return Ok(link);
    }

    let link = made_from(text)?;
    if let Ok(mut kept) = KEPT.try_lock() {
        if kept.len() == MOST_KEPT {
            kept.clear();
        }
        kept.insert(text.into(), link.clone());
    }
    Ok(link)
}

fn made_from(text: &str) -> Result<Arc<dyn Link>, LinkError> {
    let lowercase = text.trim().to_lowercase();
    let (family, argument) = lowercase.split_once(':').unwrap_or((&lowercase, ""));
    let level = || {
        argument
            .trim()
            .parse::<f64>()
            .map_err(|_| LinkError::Level(argument.into()))
    };
    Ok(match (family.trim(), argument) {
        ("quadratic", "") => Arc::new(Quadratic),
        ("hard", _) => Arc::new(Hard::new(level()?)?),
        ("smooth", _) => Arc::new(Smooth::new(level()?)?),
        (name @ ("abs" | "relu" | "tanh" | "erf"), "") => Arc::new(Written::new(name, &format!("{name}(z)"))?),
        ("gelu", "") => Arc::new(Written::new("gelu", "z*(1 + erf(z/sqrt(2)))/2")?),
        ("linear", "") => Arc::new(Linear),
        ("exp", "") => Arc::new(Exp),
        ("softplus", "") => Arc::new(Softplus),
        ("logistic", "") => Arc::new(Logistic),
        ("hermite", _) => {
            let degree = argument.trim().parse().ok().filter(|degree| (1..=12).contains(degree));
            Arc::new(Written::hermite(
                degree.ok_or_else(|| LinkError::Degree(argument.into()))?,
            )?)
        }
        (formula, "") if formula == "z" || !formula.chars().all(char::is_alphabetic) => {
            Arc::new(Written::new(formula, formula)?)
        }
        _ => return Err(LinkError::Unknown(text.into())),
    })
}
