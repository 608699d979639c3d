//! The settings that concern a data file: how it is read, and the link that it may name.

use std::sync::Arc;

use sindex_links::Link;
use sindex_network::Teacher;

use super::given::Settings;
use super::registry::Registry;
use crate::error::LabError;
use sindex_data::{Dataset, ReadOptions};

impl Settings {
    /// Those of these settings that say how files are read.
    pub fn read_options(&self) -> Result<ReadOptions, LabError> {
        let mut given = ReadOptions::KEYS.iter().filter_map(|key| Some((key, self.get(key)?)));
        Ok(given.try_fold(ReadOptions::new(), |options, (key, value)| options.with(key, value))?)
    }

    /// The first setting that has no meaning without a data file.
    pub(crate) fn first_about_file(&self) -> Result<Option<&'static str>, LabError> {
        let reading = self.read_options()?.first_given();
        Ok(self.first_given(&["data", "labels", "target"]).or(reading))
    }

    /// The teacher that is given, or else that of the data, or else the default.
    pub(super) fn teacher(&self, data: Option<&Dataset>) -> Result<Teacher, LabError> {
        if let Some(spelling) = self.get("link") {
            return self.registry.find_teacher(spelling);
        }
        if let Some(Ok(teacher)) = data
            .and_then(Dataset::link)
            .map(|link| self.registry.find_teacher(link))
        {
            return Ok(teacher);
        }

        let stored = data.map(|data| self.registry.find_link_of(data)).transpose()?;
        stored
            .flatten()
            .map_or_else(|| self.registry.find_link(self.text("link")), Ok)
            .map(Teacher::from)
    }

    /// The choices made in reading the data, and in taking `teacher` for it.
    pub(super) fn notes_on(&self, data: Option<&Dataset>, teacher: &Teacher) -> Vec<String> {
        let Some(data) = data else {
            return Vec::new();
        };

        let asked = self.get("link").map(|_| teacher.name());
        let link_note = data.link_note(asked.as_deref());
        data.notes().iter().cloned().chain(link_note).collect()
    }
}

impl Registry {
    /// The link that drew the labels of `data`, if that is known.
    pub fn find_link_of(&self, data: &Dataset) -> Result<Option<Arc<dyn Link>>, LabError> {
        self.check()?;
        let Some(spelling) = data.link() else {
            return Ok(None);
        };

        if self.find_teacher(spelling).is_ok_and(|teacher| teacher.indices() > 1) {
            let problem =
                format!("the labels were drawn with {spelling}, which has several indices; name a link with ⟦link⟧");
            return Err(LabError::setting("link", problem));
        }
        self.find_link(spelling).map(Some).map_err(|_| {
            let problem = format!(
                "the labels were drawn with the link `{}`, which this program does not have; \
                 use the program that defines it, or name a link with ⟦link⟧",
                spelling.escape_debug()
            );
            LabError::setting("link", problem)
        })
    }
}
