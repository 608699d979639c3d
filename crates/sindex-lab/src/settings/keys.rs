//! The settings. Each is a row of [`KEYS`], from which its flag, its key in a sweep file and Python's help come, and a
//! field of [`Resolved`], which gives its type.

use serde::{Deserialize, Serialize};
use sindex_data::StoredOptions;
use sindex_losses::Geometry;
use sindex_model::Precision;
use sindex_optim::StopRule;

use super::choices::Method::{Flow, Gd, Sgd};
use super::choices::{Decay, DesignKind, EngineKind, Goal, Loss, Method, by_word};
use super::key::{Key, Neutral, problem, training};
use super::readout::Readout;
use super::start::Start;
use crate::error::LabError;

/// Every setting. A new one must be `optional`, or stored sweeps would lose their trials.
pub const KEYS: &[Key] = &[
    problem(
        "link",
        "LINK",
        "quadratic, hard:M, smooth:M, abs, relu, gelu, tanh, erf, linear, exp, softplus, logistic, hermite:k, or \
         a formula in z, or in z1 … z8 for several indices",
    )
    .default("hard:8")
    .remark(", or the link of a sample"),
    problem("teacher_width", "P", "Neurons of the teacher, up to 1024: y = Σ aⱼ·link(⟨wⱼ*, x⟩)").default("1").optional(),
    problem("teacher_readout", "FORMULA", "Its weights aⱼ, in j from 1, such as j^-0.8").remark("1").optional(),
    problem("noise", "SD", "Standard deviation of Gaussian noise on the labels").default("0"),
    problem("d", "D", "Dimension, or inf for the limit, whose repeats the trials then are").default("256"),
    problem("delta", "X", "Samples per dimension, n/d")
        .default("10")
        .remark("; more where one pass of sgd at its default step needs it"),
    problem("n", "N", "Samples, instead of delta"),
    training("rows", "N", "The n that stands in for d = inf; formulas then see d = rows/delta")
        .remark("245760, more above delta = 15")
        .optional(),
    problem(
        "covariance",
        "KIND",
        "Of a drawn row: power:α for variances that fall as i^-α, or spike:λ for one of 1 + λ",
    )
    .remark("identity")
    .optional(),
    problem("inputs", "LAW", "Of a drawn row's entries, at the variance 1: gaussian, rademacher for ±1, or student:ν for heavy tails; or a file of rows, on which θ* is planted")
        .default("gaussian")
        .optional(),
    problem(
        "teacher_prior",
        "LAW",
        "Of θ*, whose index then has the variance 1: uniform, sparse:ρ for that share of entries, or power:α for variances that \
         fall as i^-α; or unit, for the length 1 under any covariance",
    )
    .remark("uniform")
    .neutral_at("unit"),
    problem(
        "data",
        "FILE",
        "X (n×d) and y as CSV, TSV, .npy, .npz or .mat, instead of a drawn problem",
    ),
    problem("labels", "FILE", "y, if the data file holds X alone"),
    problem(
        "target",
        "NAME",
        "The labels' column or variable, or the column's number",
    )
    .remark("y, else the last"),
    problem("encoding", "NAME", "The encoding of text files, such as windows-1252")
        .remark("UTF-8, or what a byte-order mark says")
        .optional(),
    problem(
        "skip",
        "N",
        "Lines to skip at the top of each text file; data:N or labels:N singles one out",
    )
    .remark("0")
    .optional(),
    problem(
        "header",
        "BOOL",
        "The first row names the columns, even with numbers, and units may follow; false if it is a sample",
    )
    .remark("auto")
    .optional(),
    problem(
        "columns",
        "A,B",
        "X's columns, as names, numbers from 1 or ranges such as 2-7",
    )
    .remark("all but the labels and an index")
    .optional(),
    problem(
        "drop_missing",
        "BOOL",
        "Leave out the rows that have a missing value, and say which",
    )
    .remark("false")
    .optional(),
    problem("trials", "K", "Number of trials").default("1").remark(", and 8 at d = inf"),
    problem("seed", "S", "Seed of every random draw").default("0"),
    problem("block", "B", "Trials that share one X, with orthogonal teachers").remark("min(16, d/indices)"),
    problem(
        "design",
        "KIND",
        "auto, stored, lazy (X drawn on demand, for short runs at large d), fast (nearly Gaussian, for any run \
         at large d), streamed (rows drawn again when read) or coordinates (at d = inf)",
    )
    .default("auto"),
    problem("memory", "GB", "What a lazy design may take in one trial").default("8"),
    problem("precision", "P", "f64 or f32: how X is stored and multiplied").default("f64").remark(", and f32 at d = inf"),
    training("student", "LINK", "The link that is trained, if not the teacher's"),
    training("width", "K", "Neurons of the student, up to 1024")
        .default("1")
        .optional(),
    training(
        "readout",
        "A",
        "The neurons' output weights: one number for all, or alternating for 1, -1, 1, …",
    )
    .remark("1, unless the neurons could not then represent the teacher")
    .neutral_at("1"),
    training(
        "loss",
        "LOSS",
        "squared, correlation, amplitude, huber:c, logistic, cross-entropy, or a formula in the prediction s and \
         the label y",
    )
    .default("squared"),
    training("method", "METHOD", "gd, flow or sgd").default("gd"),
    training(
        "rule",
        "RULE",
        "The step rule of gd and sgd: descent, momentum:β, nesterov:β, adam, adamw, sign, muon, langevin:T, or a \
         registered name; T may be a formula, also in the step t",
    )
    .default("descent")
    .only(&[Gd, Sgd], "the flow takes no steps; set the method or leave this out")
    .optional(),
    training("geometry", "G", "euclidean or sphere").remark("sphere with the correlation loss, else euclidean"),
    training("eta", "FORMULA", "Step size, in d, n, delta, M, batch and the step t, from 0")
        .remark(
            "from the loss's curvature; on the paper's problems 0.1/M^2, with correlation 0.1, or 0.1/d under sgd, \
         and with amplitude 0.5",
        )
        .only(&[Gd, Sgd], "the flow has no step size; give its `time`"),
    training("eta_readout", "FORMULA", "Step size of the readout")
        .default("0")
        .remark(", which keeps it fixed")
        .only(&[Gd, Sgd], "the flow takes no steps; set the method or leave this out")
        .optional(),
    training("weight_decay", "X", "The strength λ of weight decay")
        .default("0")
        .only(
            &[Gd, Sgd],
            "only gd and sgd have weight decay; set the method or leave this out",
        )
        .optional(),
    training(
        "decay",
        "KIND",
        "coupled adds λ·θ to each gradient, and decoupled shrinks θ beside the rule's step",
    )
    .remark("decoupled for adamw and muon, else coupled")
    .only(
        &[Gd, Sgd],
        "only gd and sgd have weight decay; set the method or leave this out",
    )
    .neutral_at("coupled"),
    training("steps", "FORMULA", "Most steps of gd, or of the flow's solver")
        .remark("20000, more at the paper's step with M > 8, with correlation 1000*ln(d)^2; flow: 100000")
        .only(&[Gd, Flow], "sgd takes `passes` and `batch` instead"),
    training("time", "FORMULA", "End time of the flow")
        .remark("from the loss's curvature; on the paper's problems 40, with correlation 100*ln(d)^2")
        .only(
            &[Flow],
            "only the method flow has a time; set the method or leave this out",
        ),
    training("batch", "FORMULA", "Rows averaged in a step of sgd")
        .default("1")
        .only(
            &[Sgd],
            "only the method sgd has a batch; set the method or leave this out",
        ),
    training("passes", "K", "Passes of sgd over the data, reshuffled after the first")
        .remark("1; on a data file, as many as the default step needs")
        .only(
            &[Sgd],
            "only the method sgd has passes; set the method or leave this out",
        ),
    training("repeat", "R", "Updates of sgd on each batch, which count as one step")
        .default("1")
        .only(
            &[Sgd],
            "only the method sgd has batches to repeat; set the method or leave this out",
        )
        .optional(),
    training("persistence", "STEPS", "How long a row stays in the batch of sgd, on average")
        .remark("each pass takes every row once")
        .only(&[Sgd], "only the method sgd has batches to keep; set the method or leave this out")
        .optional(),
    training(
        "init",
        "START",
        "random, overlap:X, overlap_sq:X, spectral or optimal-spectral; X may be a formula such as 1/sqrt(d)",
    )
    .remark("random, or the data file's theta0"),
    training(
        "init_radius",
        "FORMULA",
        "Norm of the start, or of each neuron; always 1 on the sphere",
    )
    .remark(
        "1/d^2 for a random start of one neuron, or 0.5 if it would be slow to leave that; 0.1 for over four \
         neurons at the default step; else 1",
    ),
    training("stop", "RULE", "never, converged or settled").default("converged"),
    training(
        "goal",
        "RESULT",
        "overlap_sq, overlap or risk: what stop_overlap, success and best_of go by; for the last two also a result that is \
         observed",
    )
    .remark("overlap if the sign of θ matters, risk if random neurons have a high overlap², else overlap_sq"),
    training(
        "stop_overlap",
        "X",
        "Also stop at this overlap², or at this value of a goal that is given",
    ),
    training(
        "success",
        "X",
        "The final overlap², or value of a goal that is given, that a sweep counts as success",
    )
    .remark("stop_overlap, else what stands for overlap² 0.25"),
    training("engine", "ENGINE", "auto, plain, batched, krylov, subspace or chain").default("auto"),
    training("record_every", "K", "Steps between the points of a saved path, or log or log:K for K points in each doubling")
        .default("0")
        .remark(", which saves none"),
    training(
        "observe",
        "A,B",
        "Also measure these, along a saved path and at the end: risk, loss, hessian, correlation:T (the cosine with θ at \
         step T), overlap_cov",
    )
    .optional(),
];

/// The fields that are no key, since other settings give them, and that are optional as keys are.
const IMPLIED: [(&str, Neutral); 3] = [
    ("indices", Neutral::At("1")),
    ("eta_schedule", Neutral::Unset),
    ("record_per_doubling", Neutral::Unset),
];

/// Every setting with its final value. The fields are the [`KEYS`]; `None` marks one that the
/// method does not use.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Resolved {
    pub link: String,
    pub student: String,
    pub noise: f64,
    #[serde(skip_serializing_if = "is_own")]
    pub loss: Loss,
    /// The name of a registered loss, which is stored in the place of `loss`.
    #[serde(rename(serialize = "loss"), default, skip_serializing_if = "Option::is_none")]
    pub(crate) own_loss: Option<String>,
    pub method: Method,
    #[serde(with = "by_word")]
    pub geometry: Geometry,
    /// At d = ∞ this and `n` are those that stand in for it, and are stored as `inf` and null.
    pub d: usize,
    pub n: usize,
    pub delta: f64,
    pub data: Option<String>,
    pub labels: Option<String>,
    pub target: Option<String>,
    pub eta: Option<f64>,
    pub steps: u64,
    pub time: Option<f64>,
    pub batch: Option<usize>,
    pub passes: Option<u64>,
    #[serde(skip_serializing_if = "is_own_start")]
    pub init: Start,
    /// The name of a registered start, which is stored in the place of `init`.
    #[serde(rename(serialize = "init"), default, skip_serializing_if = "Option::is_none")]
    pub(crate) own_init: Option<String>,
    pub init_radius: f64,
    pub trials: usize,
    pub seed: u64,
    pub block: usize,
    #[serde(with = "by_word")]
    pub stop: StopRule,
    /// This and `success` are values of the `goal`.
    pub stop_overlap: Option<f64>,
    pub success: f64,
    pub engine: EngineKind,
    pub design: DesignKind,
    pub memory: Option<f64>,
    #[serde(with = "by_word")]
    pub precision: Precision,
    pub record_every: u64,
    /// Settings that were stored without a goal went by overlap².
    #[serde(default = "overlap_sq", skip_serializing_if = "is_observed")]
    pub goal: Goal,
    /// The name of an observed result, which is stored in the place of `goal`.
    #[serde(rename(serialize = "goal"), default, skip_serializing_if = "Option::is_none")]
    pub(crate) own_goal: Option<String>,
    /// How the data file is read. From here on the settings are optional.
    #[serde(flatten)]
    pub(crate) reading: StoredOptions,
    pub rule: String,
    /// The teacher's k.
    pub indices: usize,
    pub width: usize,
    pub readout: Readout,
    pub eta_readout: f64,
    /// The formula of a step size that follows the step. `eta` is then its largest value.
    pub eta_schedule: Option<String>,
    pub weight_decay: f64,
    pub decay: Decay,
    pub repeat: usize,
    pub covariance: Option<String>,
    pub teacher_width: usize,
    pub teacher_readout: Option<String>,
    pub inputs: String,
    pub teacher_prior: String,
    pub persistence: Option<f64>,
    /// It is set at d = ∞, and only there.
    pub rows: Option<usize>,
    /// The points of a path in each doubling of its steps. `record_every` is then 1.
    pub record_per_doubling: Option<u64>,
    pub observe: Option<String>,
}

fn is_own(loss: &Loss) -> bool {
    *loss == Loss::Own
}

fn is_own_start(start: &Start) -> bool {
    *start == Start::Own
}

fn is_observed(goal: &Goal) -> bool {
    *goal == Goal::Observed
}

fn overlap_sq() -> Goal {
    Goal::OverlapSq
}

/// The fixed default of a setting.
pub(super) fn default_of(name: &str) -> Option<&'static str> {
    KEYS.iter().find(|key| key.name == name)?.default
}

/// Each optional field of [`Resolved`], with the value at which it does nothing.
pub(super) fn optional_fields() -> impl Iterator<Item = (&'static str, Neutral)> {
    KEYS.iter()
        .filter_map(|key| Some((key.name, key.neutral?)))
        .chain(IMPLIED)
}

/// The key that `text` spells, in any letter case and with hyphens or underscores. It may `also` be one of these.
pub(crate) fn canonical(text: &str, also: &[&'static str]) -> Result<&'static str, LabError> {
    let spelled = text.trim().to_lowercase().replace('-', "_");
    let names = || KEYS.iter().map(|key| key.name).chain(also.iter().copied());
    if let Some(name) = names().find(|&name| name == spelled) {
        return Ok(name);
    }

    let likeness =
        |name: &str| strsim::normalized_damerau_levenshtein(name, &spelled) + strsim::jaro_winkler(name, &spelled);
    let nearest = names().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    Err(LabError::UnknownKey {
        key: text.into(),
        nearest: nearest.unwrap_or_default(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_setting_joins_those_that_every_engine_must_understand() {
        assert_eq!(KEYS.iter().filter(|key| key.neutral.is_none()).count(), 31);
    }
}
