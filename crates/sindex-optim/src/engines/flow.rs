//! Gradient flow, by an adaptive Dormand–Prince solver.
//!
//! The state is (u, ln r) with θ = r·u and ‖u‖ = 1, so one absolute tolerance serves a start of any radius.

use std::cell::RefCell;

use differential_equations::methods::ExplicitRungeKutta;
use differential_equations::ode::{ODE, OrdinaryNumericalMethod};
use sindex_losses::{Geometry, Objective};
use sindex_model::vector::{norm, normalize, project_out, scale};
use sindex_model::{Design, ModelError, Precision};

use super::optimizer::Optimizer;
use super::trial::Trial;
use crate::error::{OptimError, positive, within_budget};
use crate::rules::GradientStep;
use crate::watch::{Criteria, Evidence, Judge, Outcome, Point, Stop};

/// The solver's pace is reviewed after this many attempted steps.
const REVIEW: u64 = 500;
/// A flow has stalled when its present pace needs this many times the attempts that are left.
const HOPELESS: f64 = 10.0;
/// The error allowed in one step of the solver, on each entry and in norm. The first is a little above the noise of the
/// products. The second is a twelfth of the gradient that counts as converged, which the solver would otherwise hover above.
const TOLERANCES_F64: (f64, f64) = (1e-11, 8e-11);
const TOLERANCES_F32: (f64, f64) = (1e-7, 2.4e-7);
/// The share of the end time that the solver's clock may miss by rounding.
const CLOCK_ROUNDING: f64 = 1e-14;
/// A flow has no step size. Its windows for settling are those of descent at this one.
const NOMINAL_ETA: f64 = 1.0;

/// The flow's velocity.
struct Field<'a, 'b> {
    objective: Objective<'a>,
    labels: &'a [f64],
    geometry: Geometry,
    design: RefCell<&'b mut dyn Design>,
    /// The loss and gradient norm at the last state evaluated, or the first failure.
    latest: RefCell<Result<(f64, f64), ModelError>>,
}

fn theta_of(state: &[f64]) -> Vec<f64> {
    let mut theta = state.to_vec();
    let log_radius = theta.pop().unwrap_or_default();
    normalize(&mut theta);
    scale(log_radius.exp(), &mut theta);
    theta
}

impl ODE<f64, Vec<f64>> for Field<'_, '_> {
    fn diff(&self, _: f64, state: &Vec<f64>, velocity: &mut Vec<f64>) {
        let mut theta = theta_of(state);
        velocity.fill(0.0);
        match self
            .objective
            .gradient(*self.design.borrow_mut(), self.labels, &theta, self.geometry)
        {
            Ok((loss, mut gradient)) => {
                if let Ok(latest) = &mut *self.latest.borrow_mut() {
                    *latest = (loss, norm(&gradient));
                }
                scale(-normalize(&mut theta).recip(), &mut gradient);
                let growth = project_out(&theta, &mut gradient);
                gradient.push(if self.geometry == Geometry::Sphere { 0.0 } else { growth });
                *velocity = gradient;
            }
            Err(error) => *self.latest.borrow_mut() = Err(error),
        }
    }
}

impl Optimizer<'_> {
    /// Follows dθ/dt = −∇L̂ up to `time`. The step budget counts the solver's attempts. The trial is
    /// [`Stop::Stalled`] when the budget ends, or when the present pace would need ten times what is left of it.
    pub fn flow(
        &self,
        design: &mut dyn Design,
        geometry: Geometry,
        time: f64,
        trial: &Trial,
    ) -> Result<Outcome, OptimError> {
        self.refuse_network("the flow")?;
        positive("the time", time)?;
        let precision = design.precision();
        let mut state = trial.checked_start(design.n(), design.d(), geometry)?;
        let radius = normalize(&mut state);
        positive("the norm of the flow's start", radius)?;
        state.push(radius.ln());

        let (on_entry, in_norm) = match precision {
            Precision::F32 => TOLERANCES_F32,
            _ => TOLERANCES_F64,
        };
        let mut solver = ExplicitRungeKutta::dopri5()
            .rtol(0.0)
            .atol(on_entry.min(in_norm / (design.d() as f64).sqrt()))
            .max_steps(usize::MAX);

        // The budget is on attempts, which the judge does not see.
        let most_attempts = self.criteria.steps;
        let criteria = Criteria {
            steps: u64::MAX,
            ..self.criteria
        };
        let (objective, labels) = (self.objective, trial.labels);
        let nominal_step = GradientStep::new(NOMINAL_ETA, geometry);
        let mut judge = Judge::new(objective, criteria, 0, &nominal_step, precision, labels);

        let field = Field {
            objective,
            labels,
            geometry,
            design: RefCell::new(design),
            latest: RefCell::new(Ok((0.0, 0.0))),
        };

        let mut working = solver.init(&field, 0.0, time, &state).is_ok();
        let (mut step, mut attempts, mut reviewed_at) = (0, 0, 0.0);
        let stop = 'run: loop {
            // An accepted step ends by evaluating the field at its new state.
            let latest = field.latest.borrow().clone();
            let Ok((loss, slope)) = latest else {
                within_budget(latest.map(|_| ()))?;
                break Stop::Memory;
            };

            let now = solver.t();
            if working {
                state.clone_from(solver.y());
            }
            let theta = theta_of(&state);
            let point = Point {
                time: Some(now),
                ..self.point(step, &theta, trial.teacher)
            };
            if let Some(stop) = judge.see(&nominal_step, point.with_loss(loss), Some(slope), Some(&theta)) {
                break stop;
            }
            if now >= time * (1.0 - CLOCK_ROUNDING) {
                break Stop::Steps;
            }

            while solver.t() == now {
                if attempts % REVIEW == 0 && attempts > 0 {
                    let needed = (time - now) / (now - reviewed_at) * REVIEW as f64;
                    working &= needed <= HOPELESS * (most_attempts - attempts) as f64;
                    reviewed_at = now;
                }
                if !working || attempts >= most_attempts {
                    break 'run Stop::Stalled;
                }
                solver.set_h(solver.h().min(time - now));
                // The solver's stiffness alarm also rings when a flow has merely converged.
                working = matches!(
                    solver.step(&field),
                    Ok(_) | Err(differential_equations::error::Error::Stiffness { .. })
                );
                attempts += 1;
            }
            step += 1;
        };

        let design = field.design.into_inner();
        judge.conclude(stop, theta_of(&state), Evidence::Data { design, labels })
    }
}
