//! The file of a sample.

use std::path::Path;

use sindex_io::{Array, IoError};

use super::checked::Run;
use sindex_data::{Provenance, write_sample};

impl Run {
    /// Writes the `arrays` of [`Run::sample`] as an `.npz` file, with the link and the noise that drew them.
    pub fn write_sample(&self, file: &Path, arrays: &[(&str, Array)]) -> Result<(), IoError> {
        // Labels from a file were not drawn with this run's link.
        let provenance = match &self.plan.data {
            Some(data) => data.provenance().cloned(),
            // Its link alone would be taken for the teacher.
            None if self.settings().has_wide_teacher() => None,
            None => Some(Provenance {
                link: self.settings().link.clone(),
                noise: self.settings().noise,
            }),
        };
        write_sample(file, arrays, provenance.as_ref())
    }
}
