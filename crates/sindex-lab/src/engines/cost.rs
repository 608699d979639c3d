//! Estimates of time and memory that the engines share. They are made before any work, from the settings alone.
//!
//! Times are nominal, for one core. They balance work, start the estimate of the time left, and tell `auto` which
//! design pays.

use sindex_losses::Geometry;
use sindex_model::{AxisGaussian, FastGaussian, LazyGaussian};
use sindex_optim::StopRule;

use crate::problem::most_gradients;
use crate::settings::{DesignKind, Loss, Method, Plan};

pub(crate) const F64_BYTES: f64 = 8.0;

pub(super) const BYTES_PER_SECOND: f64 = 16e9;
/// The link and the loss of one row, for one neuron with one of the paper's links.
pub(super) const SECONDS_PER_ROW: f64 = 1.2e-9;
/// The same for any other neuron.
const SECONDS_PER_OTHER_ROW: f64 = 8e-9;
const SECONDS_PER_NORMAL: f64 = 3e-9;
const SECONDS_TO_START_PASS: f64 = 3e-7;
pub(super) const SECONDS_TO_START_JOB: f64 = 1e-4;
/// How much faster an entry of X is used when trials share it.
const SHARING: f64 = 9.0;

/// The most entries that pad a stored row to a whole cache line.
const ROW_PADDING: f64 = 16.0;
/// A stored X is swept in chunks of at least this many rows, each with a partial gradient of its own.
const CHUNK_ROWS: f64 = 384.0;
const MOST_CHUNKS: f64 = 64.0;
/// The rows of a streamed X that a chunk holds at once, if they are long.
const BLOCK_ROWS: f64 = 12.0;
/// Vectors of length n that a trial holds: its labels, and Xθ.
const ROW_VECTORS: f64 = 2.0;
/// Vectors of length d that a trial holds: θ, θ*, the start, the gradient, and copies of them.
const COLUMN_VECTORS: f64 = 8.0;
/// The rows on which the end of SGD is judged.
const JUDGED_ROWS: f64 = 65_536.0;
/// Scratch space, counted in trials.
const SPARE_TRIALS: f64 = 2.0;

/// Products that make the labels and judge the end.
const PRODUCTS_OUTSIDE_TRAINING: f64 = 2.0;
/// Products that Lanczos usually takes for a spectral start.
const PRODUCTS_OF_SPECTRAL_START: f64 = 40.0;
/// A lazy budget too small for this many directions serves nothing, so they count anyway.
const LEAST_LAZY_DIRECTIONS: f64 = 12.0;
/// Pairs of an n-vector and a d-vector that a lazy design works in.
const LAZY_SCRATCH_VECTORS: f64 = 4.0;
/// Entries that a lazy pass reads for each direction held, in multiples of n and of d, and the normals that it draws.
const LAZY_READS_PER_ROW: f64 = 1.0;
const LAZY_READS_PER_COLUMN: f64 = 2.0;
const LAZY_NORMALS_PER_ENTRY: f64 = 3.0;
/// Its second reading of a stretch of vectors comes from the cache.
const LAZY_BYTES_PER_SECOND: f64 = 2.0 * BYTES_PER_SECOND;

/// A pass over a fast design, for each byte of its two vectors and each doubling of their length.
const FAST_SECONDS_PER_BYTE_AND_LEVEL: f64 = 1.5e-11;
/// The two χ numbers of a column.
const FAST_SECONDS_PER_COLUMN: f64 = 4e-8;

/// The points of the rule behind a network's risk, and the copies made of them.
const RISK_POINTS: f64 = 16_384.0;
const RISK_COPIES: f64 = 7.0;

/// What one job is likely to take.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Cost {
    pub(crate) seconds: f64,
    /// The most that it holds at once.
    pub(crate) bytes: f64,
    /// Products with X in one trial. There are as many with Xᵀ.
    pub(crate) products: f64,
    /// The time of one pass over X.
    pub(crate) pass_seconds: f64,
}

/// The part of the cost that comes from X, given how often a trial multiplies each neuron by it.
pub(super) struct DesignCost<'a> {
    plan: &'a Plan,
    products: f64,
}

impl<'a> DesignCost<'a> {
    pub(super) fn new(plan: &'a Plan, products: f64) -> Self {
        let products = products * plan.width();
        Self { plan, products }
    }

    /// The whole cost, with the engine's own time and the memory of its basis, if it has one.
    pub(super) fn with_training(&self, seconds: f64, basis_bytes: Option<f64>) -> Cost {
        let (n, d) = self.plan.shape();
        let drawing_seconds = match self.plan.settings.design {
            DesignKind::Lazy | DesignKind::Coordinates => 0.0,
            DesignKind::Fast => d * FAST_SECONDS_PER_COLUMN,
            DesignKind::Stored | DesignKind::Fresh => n * d * SECONDS_PER_NORMAL,
            DesignKind::Streamed => n * d * SECONDS_PER_NORMAL * self.readings_outside_passes(),
        };

        Cost {
            seconds: drawing_seconds + seconds + SECONDS_TO_START_JOB,
            bytes: self.matrix_bytes() + self.vector_bytes() + basis_bytes.unwrap_or(0.0) + risk_bytes(self.plan),
            products: self.products,
            pass_seconds: self.pass_seconds(),
        }
    }

    /// The time of one trial's pass over X.
    pub(super) fn pass_seconds(&self) -> f64 {
        self.shared_pass_seconds(1)
    }

    /// The time of one pass that serves this many trials.
    pub(super) fn shared_pass_seconds(&self, trials: usize) -> f64 {
        let (n, d) = self.plan.shape();
        let entry_bytes = self.plan.entry_bytes();
        let neurons = trials as f64 * self.plan.width();

        let product_seconds = match self.plan.settings.design {
            DesignKind::Fast => {
                let entries = n.max(d) + d;
                neurons * entries * entry_bytes * entries.log2() * FAST_SECONDS_PER_BYTE_AND_LEVEL
            }
            DesignKind::Lazy => {
                let directions = self.basis_vectors(self.products);
                let entries_read = (LAZY_READS_PER_ROW * n + LAZY_READS_PER_COLUMN * d) * directions;
                let drawing_seconds = LAZY_NORMALS_PER_ENTRY * (n + d) * SECONDS_PER_NORMAL;
                neurons * (entries_read * entry_bytes / LAZY_BYTES_PER_SECOND + drawing_seconds)
            }
            DesignKind::Coordinates => {
                let directions = self.products.min(most_gradients(&self.plan.settings) as f64);
                n * (directions * entry_bytes / LAZY_BYTES_PER_SECOND + SECONDS_PER_NORMAL)
            }
            DesignKind::Streamed => n * d * (SECONDS_PER_NORMAL + entry_bytes / BYTES_PER_SECOND * neurons / SHARING),
            DesignKind::Stored | DesignKind::Fresh => {
                n * d * entry_bytes / BYTES_PER_SECOND * (neurons / SHARING).max(1.0)
            }
        };
        product_seconds + neurons * n * self.row_seconds() + SECONDS_TO_START_PASS
    }

    /// How often a streamed X is drawn for the labels and the ends of a trial, and by the batches of SGD.
    fn readings_outside_passes(&self) -> f64 {
        PRODUCTS_OUTSIDE_TRAINING + self.plan.settings.passes.unwrap_or(0) as f64
    }

    fn row_seconds(&self) -> f64 {
        let is_papers = self.plan.student.truncation().is_some() && !self.plan.settings.is_network();
        if is_papers {
            SECONDS_PER_ROW
        } else {
            SECONDS_PER_OTHER_ROW
        }
    }

    /// The size of an engine's basis that may hold `most` vectors. It grows no further than a lazy design does.
    pub(super) fn basis_vectors(&self, most: f64) -> f64 {
        let (_, d) = self.plan.shape();
        if !self.is_lazy() {
            return most.min(d);
        }
        most.min(d).min(self.products).min(self.affordable_directions() / 2.0)
    }

    /// Whether the design is short of memory, and so keeps the images of an engine's basis itself.
    pub(super) fn keeps_images(&self) -> bool {
        let is_called_whole = self.plan.student.is_costly_to_call() || self.plan.loss.is_costly_to_call();
        self.is_lazy() && !is_called_whole && self.affordable_directions() < LazyGaussian::AMPLE_DIRECTIONS as f64
    }

    fn affordable_directions(&self) -> f64 {
        self.plan.lazy_budget() / self.direction_bytes()
    }

    fn is_lazy(&self) -> bool {
        self.plan.settings.design == DesignKind::Lazy
    }

    /// A lazy design keeps a vector and its image for each product.
    fn direction_bytes(&self) -> f64 {
        let (n, d) = self.plan.shape();
        (n + d) * self.plan.entry_bytes()
    }

    fn matrix_bytes(&self) -> f64 {
        let (n, d) = self.plan.shape();
        if self.is_lazy() {
            let is_spectral = self.plan.has_spectral_start();
            let for_start = if is_spectral { PRODUCTS_OF_SPECTRAL_START } else { 0.0 };
            let directions = 2.0 * (self.products + PRODUCTS_OUTSIDE_TRAINING + for_start);
            let held = (directions * self.direction_bytes())
                .min(self.plan.lazy_budget())
                .max(LEAST_LAZY_DIRECTIONS * self.direction_bytes());
            return held + LAZY_SCRATCH_VECTORS * F64_BYTES * (n + d);
        }
        let settings = &self.plan.settings;
        match settings.design {
            DesignKind::Fast => FastGaussian::bytes(settings.n, settings.d, settings.precision),
            DesignKind::Coordinates => AxisGaussian::bytes(settings.n, most_gradients(settings), settings.precision),
            DesignKind::Streamed => (n / CHUNK_ROWS).clamp(1.0, MOST_CHUNKS) * BLOCK_ROWS * d * self.plan.entry_bytes(),
            // It is in memory already.
            _ if self.plan.data.is_some() => 0.0,
            _ => n * (d + ROW_PADDING) * self.plan.entry_bytes(),
        }
    }

    fn vector_bytes(&self) -> f64 {
        let (n, d) = self.plan.shape();
        let partial_gradients = match self.plan.settings.design {
            DesignKind::Stored | DesignKind::Streamed => (n / CHUNK_ROWS).min(MOST_CHUNKS),
            _ => 0.0,
        };
        let vectors = self.plan.settings.width.max(self.plan.settings.indices) as f64;
        let of_rows = ROW_VECTORS * (n * self.whole_products(vectors) + n.min(JUDGED_ROWS) * vectors);
        let of_columns = (COLUMN_VECTORS + partial_gradients) * d * vectors;
        F64_BYTES * (trials_held(self.plan) + SPARE_TRIALS) * (of_rows.min(ROW_VECTORS * n * vectors) + of_columns)
    }

    /// How many products with a trial's `vectors` are held for all rows at once. SGD on rows holds only the indices of a
    /// teacher that is not wide.
    fn whole_products(&self, vectors: f64) -> f64 {
        let (plan, settings) = (self.plan, &self.plan.settings);
        let is_called_whole = plan.student.is_costly_to_call() || plan.loss.is_costly_to_call();
        match settings.method {
            _ if is_called_whole || !settings.design.has_rows() || plan.needs().is_some() => vectors,
            Method::Sgd if settings.has_wide_teacher() => 1.0,
            Method::Sgd => settings.indices as f64,
            Method::Gd | Method::Flow => vectors,
        }
    }
}

/// What it takes to find a network's risk.
pub(super) fn risk_bytes(plan: &Plan) -> f64 {
    if !plan.settings.is_network() {
        return 0.0;
    }
    let dimensions = plan.width() + plan.settings.indices as f64;
    let columns = if plan.settings.has_wide_teacher() {
        dimensions
    } else {
        RISK_POINTS
    };
    RISK_COPIES * F64_BYTES * columns * dimensions
}

/// The most trials that a job holds at once.
pub(super) fn trials_held(plan: &Plan) -> f64 {
    plan.settings.trials.min(plan.settings.block) as f64
}

/// The accepted steps of a usual flow.
const FLOW_STEPS: u64 = 2000;
/// Times η·steps that the paper's runs take: to a target overlap with the squared loss, and on the sphere.
const TIME_TO_TARGET_SQUARED: f64 = 3.0;
const TIME_TO_TARGET: f64 = 30.0;
/// The time to converge from a start of norm 1, and the rate at which a smaller one grows.
const TIME_TO_CONVERGE: f64 = 12.0;
const GROWTH_RATE: f64 = 6.0;
/// The time to settle on the sphere is about the first of these, plus the second times d/δ³.
const TIME_TO_SETTLE: f64 = 100.0;
const TIME_TO_ESCAPE: f64 = 40.0;
/// Below these δ many trials never reach a target, or never settle, and take their whole budget.
const DELTA_TO_REACH: f64 = 5.0;
const DELTA_TO_SETTLE: f64 = 4.0;

/// How many steps a trial is likely to take.
pub(crate) fn likely_steps(plan: &Plan) -> f64 {
    let settings = &plan.settings;
    let time = match settings.method {
        Method::Flow => return settings.steps.min(FLOW_STEPS) as f64,
        Method::Sgd => f64::INFINITY,
        Method::Gd => likely_descent_time(plan),
    };
    (time / settings.eta.unwrap_or(1.0)).min(settings.steps as f64).max(1.0)
}

fn likely_descent_time(plan: &Plan) -> f64 {
    let settings = &plan.settings;
    let has_target = settings.stop_overlap.is_some();
    match (settings.stop, settings.geometry) {
        // A network may stay on a plateau for any time.
        _ if settings.is_network() => f64::INFINITY,
        _ if has_target && settings.loss == Loss::Squared => TIME_TO_TARGET_SQUARED,
        _ if has_target && settings.delta >= DELTA_TO_REACH => TIME_TO_TARGET,
        (StopRule::Never, _) => f64::INFINITY,
        (_, Geometry::Euclidean) => TIME_TO_CONVERGE - settings.init_radius.ln().min(0.0) / GROWTH_RATE,
        (StopRule::Settled, _) if settings.delta >= DELTA_TO_SETTLE => {
            TIME_TO_SETTLE + TIME_TO_ESCAPE * settings.d as f64 / settings.delta.powi(3)
        }
        _ => f64::INFINITY,
    }
}
