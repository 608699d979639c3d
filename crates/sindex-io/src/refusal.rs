//! Files and variables that are recognised but not read, and the remedies that several formats share.

use crate::error::{Fault, excerpt};

pub(crate) const EXPORT: &str = "save the numbers as CSV, .npy, .npz or MAT 7";
pub(crate) const UNPACK: &str = "unpack it first";

pub(crate) const TOO_MANY_AXES: Refusal = Refusal::new(
    "an array of more than two dimensions",
    "reshape it to one row for each sample, or if it is a stack of frames, give `sindex fit` its ⟦masks⟧",
);
pub(crate) const COMPLEX: Refusal = Refusal::new(
    "complex",
    "only the X of `sindex fit` may be; if the imaginary part is zero, save the real part",
);

/// What something is, and how to turn it into something that can be read.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Refusal {
    /// Completes “this is …”.
    kind: &'static str,
    remedy: &'static str,
}

impl Refusal {
    pub(crate) const fn new(kind: &'static str, remedy: &'static str) -> Self {
        Self { kind, remedy }
    }

    pub(crate) fn of_file(self) -> Fault {
        Fault::Format {
            kind: self.kind,
            remedy: self.remedy,
        }
    }

    pub(crate) fn of_variable(self, name: &str) -> Fault {
        Fault::Unsupported {
            name: excerpt(name),
            kind: self.kind,
            remedy: self.remedy,
        }
    }
}
