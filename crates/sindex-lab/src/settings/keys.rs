//! The names of the settings. Flags, sweep files and Python keywords all come from this list.

use crate::error::LabError;

/// One setting's name and help.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Key {
    /// The name, with underscores.
    pub name: &'static str,
    /// A word for its value.
    pub value: &'static str,
    /// What it means, and its default.
    pub help: &'static str,
    /// Whether it describes the data, rather than the training.
    pub describes_problem: bool,
}

const fn problem(name: &'static str, value: &'static str, help: &'static str) -> Key {
    Key {
        name,
        value,
        help,
        describes_problem: true,
    }
}

const fn training(name: &'static str, value: &'static str, help: &'static str) -> Key {
    Key {
        name,
        value,
        help,
        describes_problem: false,
    }
}

/// Every setting.
pub const KEYS: &[Key] = &[
    problem(
        "link",
        "LINK",
        "quadratic, hard:M, smooth:M, abs, relu, gelu, tanh, erf, linear, exp, softplus, logistic, hermite:k, or a \
         formula in z, or in z1 … z8 for several indices [default: hard:8, or the link of a sample]",
    ),
    problem(
        "noise",
        "SD",
        "Standard deviation of Gaussian noise on the labels [default: 0]",
    ),
    problem("d", "D", "Dimension [default: 256]"),
    problem(
        "delta",
        "X",
        "Samples per dimension, n/d [default: 10; more where one pass of sgd at its default step needs it]",
    ),
    problem("n", "N", "Samples, instead of delta"),
    problem(
        "covariance",
        "KIND",
        "Of a drawn row: power:α for variances that fall as i^-α, or spike:λ for one of 1 + λ [default: identity]",
    ),
    problem(
        "data",
        "FILE",
        "X (n×d) and y as CSV, TSV, .npy, .npz or .mat, instead of a drawn problem",
    ),
    problem("labels", "FILE", "y, if the data file holds X alone"),
    problem(
        "target",
        "NAME",
        "The labels' column or variable, or the column's number [default: y, else the last]",
    ),
    problem(
        "encoding",
        "NAME",
        "The encoding of text files, such as windows-1252 [default: UTF-8, or what a byte-order mark says]",
    ),
    problem(
        "skip",
        "N",
        "Lines to skip at the top of each text file; data:N or labels:N singles one out [default: 0]",
    ),
    problem(
        "header",
        "BOOL",
        "The first row names the columns, even with numbers, and units may follow; false if it is a sample \
         [default: auto]",
    ),
    problem(
        "columns",
        "A,B",
        "X's columns, as names, numbers from 1 or ranges such as 2-7 [default: all but the labels and an index]",
    ),
    problem(
        "drop_missing",
        "BOOL",
        "Leave out the rows that have a missing value, and say which [default: false]",
    ),
    problem("trials", "K", "Number of trials [default: 1]"),
    problem("seed", "S", "Seed of every random draw [default: 0]"),
    problem(
        "block",
        "B",
        "Trials that share one X, with orthogonal teachers [default: min(16, d/indices)]",
    ),
    problem(
        "design",
        "KIND",
        "auto, stored, lazy (X drawn on demand, for short runs at large d) or fast (nearly Gaussian, for any run at \
         large d) [default: auto]",
    ),
    problem("memory", "GB", "What a lazy design may take in one trial [default: 8]"),
    problem(
        "precision",
        "P",
        "f64 or f32: how X is stored and multiplied [default: f64]",
    ),
    training("student", "LINK", "The link that is trained, if not the teacher's"),
    training("width", "K", "Neurons of the student, up to 256 [default: 1]"),
    training(
        "readout",
        "A",
        "The neurons' output weights: one number for all, or alternating for 1, -1, 1, … [default: 1, unless \
         the neurons could not then represent the teacher]",
    ),
    training(
        "loss",
        "LOSS",
        "squared, correlation, amplitude, huber:c, logistic, cross-entropy, or a formula in the prediction s and the \
         label y [default: squared]",
    ),
    training("method", "METHOD", "gd, flow or sgd [default: gd]"),
    training(
        "rule",
        "RULE",
        "The step rule of gd and sgd: descent, momentum:β, nesterov:β, adam, adamw, sign, muon, langevin:T, or a \
         registered name [default: descent]",
    ),
    training(
        "geometry",
        "G",
        "euclidean or sphere [default: sphere with the correlation loss, else euclidean]",
    ),
    training(
        "eta",
        "FORMULA",
        "Step size, in d, n, delta, M and the step t, from 0 [default: from the loss's curvature; on the \
         paper's problems 0.1/M^2, with correlation 0.1, or 0.1/d under sgd, and with amplitude 0.5]",
    ),
    training(
        "eta_readout",
        "FORMULA",
        "Step size of the readout [default: 0, which keeps it fixed]",
    ),
    training("weight_decay", "X", "The strength λ of weight decay [default: 0]"),
    training(
        "decay",
        "KIND",
        "coupled adds λ·θ to each gradient, and decoupled shrinks θ beside the rule's step [default: decoupled for \
         adamw and muon, else coupled]",
    ),
    training(
        "steps",
        "FORMULA",
        "Most steps of gd, or of the flow's solver [default: 20000, more at the paper's step with M > 8, with \
         correlation 1000*ln(d)^2; flow: 100000]",
    ),
    training(
        "time",
        "FORMULA",
        "End time of the flow [default: from the loss's curvature; on the paper's problems 40, with correlation \
         100*ln(d)^2]",
    ),
    training("batch", "FORMULA", "Rows averaged in a step of sgd [default: 1]"),
    training(
        "passes",
        "K",
        "Passes of sgd over the data, reshuffled after the first [default: 1; on a data file, as many as the \
         default step needs]",
    ),
    training(
        "repeat",
        "R",
        "Updates of sgd on each batch, which count as one step [default: 1]",
    ),
    training(
        "init",
        "START",
        "random, overlap:X, overlap_sq:X, spectral or optimal-spectral; X may be a formula such as 1/sqrt(d) \
         [default: random, or the data file's theta0]",
    ),
    training(
        "init_radius",
        "FORMULA",
        "Norm of the start, or of each neuron; always 1 on the sphere [default: 1/d^2 for a random start of one \
         neuron, or 0.5 if it would be slow to leave that; 0.1 for over four neurons at the default step; else 1]",
    ),
    training("stop", "RULE", "never, converged or settled [default: converged]"),
    training(
        "goal",
        "RESULT",
        "overlap_sq, overlap or risk: what stop_overlap, success and best_of go by [default: overlap if the sign of θ \
         matters, risk if random neurons have a high overlap², else overlap_sq]",
    ),
    training(
        "stop_overlap",
        "X",
        "Also stop at this overlap², or at this value of a goal that is given",
    ),
    training(
        "success",
        "X",
        "The final overlap², or value of a goal that is given, that a sweep counts as success [default: stop_overlap, \
         else what stands for overlap² 0.25]",
    ),
    training(
        "engine",
        "ENGINE",
        "auto, plain, batched, krylov, subspace or chain [default: auto]",
    ),
    training(
        "record_every",
        "K",
        "Steps between the points of a saved path; 0 saves none",
    ),
];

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
