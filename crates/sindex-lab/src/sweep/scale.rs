//! The sizes at which an experiment can run.

/// Which size of an experiment to run. A sweep file's `[quick]` and `[full]` tables override its keys.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Scale {
    /// A first look.
    Quick,
    /// The file's own keys.
    #[default]
    Standard,
    /// Larger dimensions and more trials.
    Full,
}

impl std::fmt::Display for Scale {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(self.name())
    }
}

impl Scale {
    /// `quick`, `standard` or `full`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Quick => "quick",
            Self::Standard => "standard",
            Self::Full => "full",
        }
    }
}
