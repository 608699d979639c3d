//! Keys that are accepted, and that the other settings leave without effect.

use sindex_losses::Geometry;
use sindex_optim::StopRule;

use super::given::Settings;
use super::plan::Plan;

/// A key that only some plans use.
struct Conditional {
    key: &'static str,
    is_used: fn(&Plan) -> bool,
    why_not: &'static str,
}

const CONDITIONAL: [Conditional; 5] = [
    Conditional {
        key: "rows",
        is_used: |plan| plan.settings.is_limit(),
        why_not: "only d = inf has them",
    },
    Conditional {
        key: "init_radius",
        is_used: |plan| plan.settings.geometry != Geometry::Sphere,
        why_not: "on the sphere θ has length 1",
    },
    Conditional {
        key: "decay",
        is_used: |plan| plan.settings.weight_decay > 0.0,
        why_not: "there is no `weight_decay`",
    },
    Conditional {
        key: "block",
        is_used: |plan| plan.settings.design.has_rows() || plan.asked.block == 1,
        why_not: "only a stored X is shared between trials",
    },
    Conditional {
        key: "stop",
        is_used: |plan| {
            let lacks_teacher = plan.data.as_ref().is_some_and(|data| data.directions().is_none());
            plan.settings.stop != StopRule::Settled || !lacks_teacher
        },
        why_not: "`settled` follows the overlap, which needs `theta_star` in the data file",
    },
];

/// Which of the conditional keys were given to some plan, and which of those any plan used.
#[derive(Default)]
pub(crate) struct KeyUse {
    given: [bool; CONDITIONAL.len()],
    used: [bool; CONDITIONAL.len()],
}

impl KeyUse {
    /// `plan` was made from `settings`, and has its engine.
    pub(crate) fn add(&mut self, settings: &Settings, plan: &Plan) {
        for (index, conditional) in CONDITIONAL.iter().enumerate() {
            let is_given = settings.get(conditional.key).is_some();
            self.given[index] |= is_given;
            self.used[index] |= is_given && (conditional.is_used)(plan);
        }
    }

    /// A note for each key that no plan used.
    pub(crate) fn notes(&self) -> impl Iterator<Item = String> {
        let unused = (0..CONDITIONAL.len()).filter(|&index| self.given[index] && !self.used[index]);
        unused.map(|index| no_effect(CONDITIONAL[index].key, CONDITIONAL[index].why_not))
    }
}

pub(crate) fn no_effect(key: &str, why_not: &str) -> String {
    format!("`{key}` has no effect: {why_not}")
}
