//! One round for a block of lists, whose solvers step together.

use std::f64::consts::SQRT_2;

use sindex_fit::Family;
use sindex_fit::common::agreement::{AGREEING_DISTANCE, Agreement, LEAST_AGREEING};
use sindex_model::Stream;

use super::list::{Judged, List, OffsetChoice, Standing};
use super::usual_noise::UsualNoise;
use crate::batch::descent::{Bottom, Descent};
use crate::batch::least_squares::LeastSquares;
use crate::batch::products::BatchProducts;
use crate::batch::vamp::{Passing, Patience};
use crate::error::PhaseError;
use crate::fit::ComplexFit;
use crate::observation::model::Response;
use crate::operator::design::Structure;
use crate::operator::products::Prior;
use crate::problem::{Candidate, Problem};
use crate::shared::{Own, Shared};
use crate::solve::background;
use crate::solve::refine::{Refined, Refinement};
use crate::solve::vamp::{Noise, Vamp};
use crate::steps::{self, Evidence, Trained};
use crate::vector::Complex;
use crate::verdict::folds::{Enough, Folds, SPARE_POINTS_PER_HELD};
use crate::verdict::held_out::Tally;
use crate::verdict::reason::Reason;
use crate::verdict::standard_error::{Bootstrap, Errors};
use crate::verdict::uniqueness::{Doubt, Solution};

/// Two folds give two starts that can agree.
pub(super) const FOLDS: Enough = Enough {
    folds: LEAST_AGREEING,
    points: 32,
};
/// Single precision leaves a misfit of a few times 10⁻⁷, so below this one the labels may be exact.
const NEARLY_EXACT: f64 = 1e-5;
/// A first start need only show which valley it is in. Other descents leave θ within a tenth of its error of the optimum.
const START_TOLERANCE: f64 = 0.03;
const TOLERANCE: f64 = 2e-3;
/// Valleys lie much farther apart than this.
const WELL_WITHIN_VALLEY: f64 = 0.3;
/// Before the noise is known, its variance is taken to grow with the intensity, from this share of the mean on.
const EVEN_NOISE_SHARE: f64 = 0.3;
/// Among thousands of lists, chance passes one now and then. So the R² of m held-out rows must also exceed this over √m;
/// and more after the quick rounds, since each round is another try at the same rows.
const MARGIN: f64 = 2.0;
const LATE_MARGIN: f64 = 3.0;
/// The draws of the bootstrap have about this many entries in all, which gives the error to a tenth.
const ENTRIES_DRAWN: usize = 100;

const fn plan(prior: Prior, damping: f64, noise: Noise, most_steps: usize) -> Vamp {
    Vamp {
        prior,
        damping,
        noise,
        most_steps,
    }
}

/// Those of the first rounds, which are all that most lists get.
const QUICK_PLANS: [Vamp; 2] = [
    plan(Prior::Isotropic, 0.7, Noise::Learned, 60),
    plan(Prior::Isotropic, 0.7, Noise::Learned, 150),
];
/// Those of the later ones, in turn.
const PATIENT_PLANS: [Vamp; 4] = [
    plan(Prior::Isotropic, 0.7, Noise::Learned, 300),
    plan(Prior::Isotropic, 0.3, Noise::None, 300),
    plan(Prior::Whitened, 0.7, Noise::Learned, 300),
    plan(Prior::Isotropic, 0.7, Noise::None, 300),
];

/// What all blocks share.
pub(super) struct Block<'a> {
    pub(super) shared: &'a Shared<'a>,
    pub(super) products: &'a BatchProducts<'a>,
    pub(super) may_reweight: bool,
    pub(super) usual_noise: Option<UsualNoise>,
    /// What speaks against the uniqueness of a generic θ under this X, without an offset and with one.
    pub(super) doubts: [Option<Doubt>; 2],
}

/// A list during a round.
struct Member<'a> {
    list: &'a mut List,
    problem: Problem<'a>,
    folds: Folds<'a>,
}

impl Member<'_> {
    fn guess(&self) -> Response {
        let guess = self.problem.readings.guess;
        Response {
            ceiling: self.list.found_ceiling.unwrap_or(guess.ceiling),
            ..guess
        }
    }
}

/// The fit of all its rows.
struct Whole {
    refined: Refined,
    z: Vec<Complex>,
}

impl Block<'_> {
    pub(super) fn round(&self, lists: &mut [&mut List]) -> Result<(), PhaseError> {
        let owns: Vec<Own> = lists.iter_mut().map(|list| self.read(list)).collect();
        let mut members = self.members(lists, &owns);
        self.start(&mut members)?;
        let wholes = self.refine(&members)?;
        let are_overruled = self.test_offsets(&members, &wholes)?;

        let mut fitted = Vec::new();
        for ((member, whole), is_overruled) in members.into_iter().zip(wholes).zip(are_overruled) {
            let ceiling = whole.refined.candidate.response.ceiling;
            if whole.refined.candidate.misfit < NEARLY_EXACT {
                member.list.standing = Standing::NearlyExact;
            } else if ceiling.is_finite() && member.guess().ceiling.is_infinite() {
                member.list.add_ceiling(ceiling);
            } else if is_overruled {
                member.list.change_offset();
            } else {
                fitted.push((member, whole));
            }
        }
        self.judge(fitted)
    }

    /// What the first starts of these lists show, where they have found θ.
    pub(super) fn usual_noise(&self, lists: &mut [&mut List]) -> Result<Option<UsualNoise>, PhaseError> {
        let owns: Vec<Own> = lists.iter_mut().map(|list| self.read(list)).collect();
        let mut members = self.members(lists, &owns);
        self.start(&mut members)?;
        let wholes = Self {
            may_reweight: false,
            ..*self
        }
        .refine(&members)?;

        let mut witnesses = Vec::new();
        for (Member { list, problem, .. }, Whole { refined, z }) in members.iter().zip(&wholes) {
            let (start, whole) = (list.best_start(), &refined.candidate);
            let is_near = |end: &Vec<Complex>| problem.distance(end, &whole.coordinates) <= WELL_WITHIN_VALLEY;
            if whole.misfit >= NEARLY_EXACT && list.ends.iter().all(is_near) {
                witnesses.push((
                    problem,
                    [(&start.z[..], start.candidate.response), (&z[..], whole.response)],
                ));
            }
        }
        Ok(UsualNoise::of(witnesses))
    }

    /// The lists that have a signal.
    fn members<'a>(&'a self, lists: &'a mut [&mut List], owns: &'a [Own]) -> Vec<Member<'a>> {
        let mut members = Vec::new();
        for (list, own) in lists.iter_mut().zip(owns) {
            let problem = self.shared.problem(own);
            if steps::has_no_signal(&problem) {
                list.standing = Standing::Blank;
                continue;
            }
            let folds = Folds::of_lit_rows(&problem, &Vec::from_iter(problem.used_rows()), FOLDS);
            members.push(Member { list, problem, folds });
        }
        members
    }

    fn read(&self, list: &mut List) -> Own<'_> {
        let own = self.shared.read(list.place, list.model);
        if list.offset != OffsetChoice::Open {
            return own;
        }
        list.offset = OffsetChoice::Guessed;
        list.model.fits_offset = background::is_suggested(&self.shared.problem(&own));
        match list.model.fits_offset {
            true => self.shared.read(list.place, list.model),
            false => own,
        }
    }

    /// One more start for each fold of each list.
    fn start(&self, members: &mut [Member]) -> Result<(), PhaseError> {
        let mut trainings = Vec::new();
        let mut passings = Vec::new();
        for (index, member) in members.iter().enumerate() {
            let Member { list, problem, folds } = member;
            let plan = match list.rounds().checked_sub(QUICK_PLANS.len()) {
                None => (QUICK_PLANS[list.rounds()], Patience::SHORT),
                Some(later) => (PATIENT_PLANS[later % PATIENT_PLANS.len()], Patience::LONG),
            };
            for (number, fold) in folds.folds.iter().enumerate() {
                let weights = problem.weights_without(&fold.unseen);
                let stream = &mut Stream::new("phase start", &[problem.seed, (list.ends.len() + number) as u64]);
                let training = Problem {
                    weights: &weights,
                    ..*problem
                };
                passings.push(Passing::new(
                    &training.amplitudes(member.guess()),
                    self.shared.design,
                    plan,
                    stream,
                ));
                trainings.push((index, number, weights));
            }
        }
        self.products.run(&mut passings)?;

        let mut descents = Vec::new();
        for (passing, (index, _, weights)) in passings.into_iter().zip(&trainings) {
            let training = &Problem {
                weights,
                ..members[*index].problem
            };
            let start = Candidate::at(passing.coordinates, members[*index].guess());
            let tolerance = if members[*index].list.ends.is_empty() {
                START_TOLERANCE
            } else {
                TOLERANCE
            };
            descents.push(Descent::new(training, start, &first_precisions(training), tolerance));
        }
        self.products.run(&mut descents)?;

        for (descent, (index, fold, weights)) in descents.into_iter().zip(&trainings) {
            let Member { list, problem, .. } = &mut members[*index];
            list.add_start(*fold, descent.finish(&Problem { weights, ..*problem }));
        }
        Ok(())
    }

    /// From the best start of each list to the fit of all its rows.
    fn refine(&self, members: &[Member]) -> Result<Vec<Whole>, PhaseError> {
        let starts: Vec<&Bottom> = members.iter().map(|member| member.list.best_start()).collect();
        let mut images: Vec<Vec<Complex>> = starts.iter().map(|start| start.z.clone()).collect();
        let begin = |(member, start): (&Member, &&Bottom)| {
            let refinement = Refinement::new(&member.problem, &start.candidate, &start.z, self.may_reweight);
            match self
                .usual_noise
                .and_then(|usual| usual.law_of(&member.problem, start.candidate.response))
            {
                Some(law) => refinement.under(law),
                None => refinement,
            }
        };
        let mut refinements: Vec<Refinement> = members.iter().zip(&starts).map(begin).collect();

        let mut going: Vec<usize> = (0..members.len()).collect();
        let mut is_first = true;
        while !going.is_empty() {
            let mut descents = Vec::new();
            let mut all_precisions = Vec::new();
            for &index in &going {
                let (problem, refinement) = (&members[index].problem, &refinements[index]);
                let precisions = refinement.precisions(problem, &images[index]);
                descents.push(Descent::new(
                    problem,
                    refinement.candidate.clone(),
                    &precisions,
                    TOLERANCE,
                ));
                all_precisions.push(precisions);
            }
            self.products.run(&mut descents)?;

            for ((index, descent), precisions) in
                std::mem::take(&mut going).into_iter().zip(descents).zip(all_precisions)
            {
                let (problem, refinement) = (&members[index].problem, &mut refinements[index]);
                let Bottom { candidate, z } = descent.finish(problem);
                refinement.candidate = candidate;

                let is_unsettled = refinement.candidate.misfit >= NEARLY_EXACT
                    && refinement.review(problem, &precisions, &z, &mut || starts[index].z.clone());
                // Counts are fitted by least squares under the variances of the last fit, which takes two.
                let is_of_counts = is_first && problem.readings.model.family == Family::Poisson;
                going.extend((is_unsettled || is_of_counts).then_some(index));
                images[index] = z;
            }
            is_first = false;
        }

        let finish = |((refinement, member), z): ((Refinement, &Member), Vec<Complex>)| Whole {
            refined: refinement.finish(&member.problem, &z),
            z,
        };
        Ok(refinements.into_iter().zip(members).zip(images).map(finish).collect())
    }

    /// For each list, whether its residuals overrule the guess of whether it has an offset.
    fn test_offsets(&self, members: &[Member], wholes: &[Whole]) -> Result<Vec<bool>, PhaseError> {
        let mut descents = Vec::new();
        for (Member { list, problem, .. }, Whole { refined, .. }) in members.iter().zip(wholes) {
            let (readings, response) = background::other_choice(problem.readings, refined.candidate.response);
            let start = Candidate {
                response,
                ..refined.candidate.clone()
            };
            let other = problem.read_as(Some(&readings));
            let is_open = list.offset == OffsetChoice::Guessed;
            descents.push(is_open.then(|| Descent::new(&other, start, &refined.precisions, START_TOLERANCE)));
        }
        self.products.run(descents.iter_mut().flatten())?;

        let is_overruled = |((Member { problem, .. }, whole), descent): ((&Member, &Whole), Option<Descent>)| {
            let Refined {
                candidate, precisions, ..
            } = &whole.refined;
            descent.is_some_and(|descent| {
                let own = background::least_at(problem, &whole.z, candidate.response, precisions);
                background::is_worth_fitting(problem, own, candidate.misfit, descent.least())
                    != problem.readings.model.fits_offset
            })
        };
        Ok(members.iter().zip(wholes).zip(descents).map(is_overruled).collect())
    }

    fn judge(&self, fitted: Vec<(Member, Whole)>) -> Result<(), PhaseError> {
        let solutions: Vec<Solution> = fitted
            .iter()
            .map(|(member, whole)| Solution::with_image(&member.problem, &whole.refined.candidate, whole.z.clone()))
            .collect();
        let mut all_evidence = Vec::new();
        for ((member, whole), solution) in fitted.iter().zip(&solutions) {
            all_evidence.push(self.test(member, &whole.refined.candidate, solution)?);
        }
        self.add_errors(&fitted, &solutions, &mut all_evidence)?;

        for ((member, Whole { refined, z }), mut evidence) in fitted.into_iter().zip(all_evidence) {
            let Member { list, problem, .. } = member;
            let reach = reach(evidence.errors);
            let targets = [&refined.candidate, &list.best_start().candidate];
            let agrees = |end: &[Complex]| {
                targets
                    .iter()
                    .any(|target| problem.distance(end, &target.coordinates) <= reach)
            };

            // The fit began at one fold's start, so only another fold's can confirm it.
            let confirming = list
                .of_folds
                .iter()
                .filter(|start| agrees(&start.candidate.coordinates))
                .count();
            if !evidence.reason.is_failure() && 2 * confirming <= list.of_folds.len() {
                evidence.reason = Reason::Unconfirmed;
                evidence.errors = None;
            }

            let agreement = Agreement {
                starts: list.ends.len(),
                agreeing: list.ends.iter().filter(|end| agrees(end)).count(),
            };
            let trained = Trained { refined, agreement };
            let evidence = evidence.with_unlit(problem.design);
            let reason = evidence.reason.clone();
            let fit = ComplexFit::with_image(&problem, &trained, evidence, &z);
            list.standing = Standing::Judged(Box::new(Judged { fit, trained, reason }));
            if !list.wants_starts() {
                list.of_folds = Vec::new();
                list.ends = Vec::new();
            }
        }
        Ok(())
    }

    /// All tests but that of being found again, which needs the error.
    fn test(&self, member: &Member, candidate: &Candidate, solution: &Solution) -> Result<Evidence, PhaseError> {
        let Member { list, problem, folds } = member;
        let informative = solution.informative_points(problem);
        if let Some(reason) = steps::hopeless(problem, candidate, informative) {
            return Ok(reason.into());
        }

        let mut tally = Tally::new(problem, candidate, solution.z());
        for (fold, start) in folds.folds.iter().zip(&list.of_folds) {
            tally.add(fold, &start.candidate, &start.z);
        }
        let held_out = tally.finish(&folds.units);
        let margin = if list.rounds() > QUICK_PLANS.len() {
            LATE_MARGIN
        } else {
            MARGIN
        };
        let needed = margin / (folds.held_rows() as f64).sqrt();

        let reason = match Reason::against(Some(held_out)) {
            Some(reason) => reason,
            None if held_out.r_squared < needed => Reason::NoPrediction,
            None if steps::is_real_after_all(problem.design, candidate) => Reason::RealAfterAll,
            None => match self.doubt(problem, solution)? {
                Some(doubt) => Reason::NotUnique { doubt, is_exact: false },
                None => Reason::Predicts(held_out),
            },
        };
        Ok(Evidence {
            held_out: Some(held_out),
            ..reason.into()
        })
    }

    /// A noisy θ is generic, so whether it is unique depends only on the rows that tell of it. Those are the same for all
    /// lists, unless many saturate; and of a generic X, any rows will do.
    fn doubt(&self, problem: &Problem, solution: &Solution) -> Result<Option<Doubt>, PhaseError> {
        let points = problem.pool.points.among(problem.used_rows()).len();
        let lost = points - solution.informative_points(problem);
        let spare = points.saturating_sub(problem.design.unknowns());
        if problem.design.structure == Structure::Generic || lost <= spare / SPARE_POINTS_PER_HELD {
            return Ok(self.doubts[usize::from(problem.readings.model.fits_offset)]);
        }
        solution.doubt(
            &mut problem.products(),
            &mut Stream::new("phase verdict", &[problem.seed]),
        )
    }

    /// For the fits that have passed so far.
    fn add_errors(
        &self,
        fitted: &[(Member, Whole)],
        solutions: &[Solution],
        all_evidence: &mut [Evidence],
    ) -> Result<(), PhaseError> {
        let mut bootstraps = Vec::new();
        for (((Member { problem, .. }, Whole { refined, .. }), solution), evidence) in
            fitted.iter().zip(solutions).zip(all_evidence)
        {
            if evidence.reason.is_failure() {
                continue;
            }
            let bootstrap = Bootstrap::new(problem, solution, refined.candidate.response, Some(&refined.precisions));
            let (directions, offset_column) = bootstrap.jacobian_rows();
            let solver = |target: Vec<f64>| LeastSquares::new(problem.design.d(), directions, offset_column, &target);
            let draws = |units| bootstrap.targets(units, ENTRIES_DRAWN).map(solver).collect::<Vec<_>>();
            let solvers: Vec<Vec<LeastSquares>> = bootstrap.partitions().map(draws).collect();
            bootstraps.push((bootstrap, solvers, evidence));
        }
        self.products
            .run(bootstraps.iter_mut().flat_map(|(_, solvers, _)| solvers).flatten())?;

        for (bootstrap, solvers, evidence) in bootstraps {
            let of_partition = |(units, solvers): (_, Vec<LeastSquares>)| {
                let changes: Option<Vec<_>> = solvers.into_iter().map(LeastSquares::into_solution).collect();
                bootstrap.errors(units, &changes?)
            };
            evidence.errors = Errors::largest(bootstrap.partitions().zip(solvers).map(of_partition));
        }
        Ok(())
    }
}

/// How far a fold's start may be from the whole fit, and still be in its valley. Two fits with their own weights differ
/// by √2 errors, which is allowed for as long as that is well within a valley.
fn reach(errors: Option<Errors>) -> f64 {
    let error = errors.map_or(0.0, |errors| errors.of_coordinates);
    (SQRT_2 * error).clamp(AGREEING_DISTANCE, WELL_WITHIN_VALLEY).max(error)
}

/// Those under which the labels are fitted much as their amplitudes would be, which has the fewest wrong valleys.
fn first_precisions(problem: &Problem) -> Vec<f64> {
    let readings = problem.readings;
    let detector = readings.detector();
    let of_row = |(row, &weight): (usize, &f64)| {
        let modulus = detector.modulus((readings.labels[row] - readings.guess.offset) / readings.units[row]);
        let slope = readings.units[row] * detector.slope((modulus * modulus + EVEN_NOISE_SHARE).sqrt());
        weight / (slope * slope)
    };
    problem.weights.iter().enumerate().map(of_row).collect()
}
