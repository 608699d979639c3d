//! An option that the files of one command share, unless a file is singled out, as in `3,labels:0`.

use std::collections::BTreeMap;
use std::fmt::Display;

use crate::error::DataError;

/// What a file is read for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum FileRole {
    Data,
    Labels,
    NewRows,
}

impl FileRole {
    const ALL: [Self; 3] = [Self::Data, Self::Labels, Self::NewRows];

    /// What stands before a value that concerns this file alone.
    pub(super) fn scope(self) -> &'static str {
        match self {
            Self::Data => "data:",
            Self::Labels => "labels:",
            Self::NewRows => "predict:",
        }
    }
}

/// A file that has been read.
#[derive(Debug, Clone, Copy)]
pub(super) struct ReadFile {
    pub(super) role: FileRole,
    pub(super) is_text: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct PerFile<T> {
    pub(super) shared: Option<T>,
    own: BTreeMap<FileRole, T>,
}

impl<T> Default for PerFile<T> {
    fn default() -> Self {
        Self {
            shared: None,
            own: BTreeMap::new(),
        }
    }
}

impl<T: Copy + PartialEq + Display> PerFile<T> {
    /// A later value replaces an earlier one, so that a flag which a message recommends can be added to the command.
    pub(super) fn parse(
        key: &'static str,
        text: &str,
        parse: fn(&str) -> Result<T, String>,
    ) -> Result<Self, DataError> {
        let parse = |text: &str| parse(text.trim()).map_err(|problem| DataError::setting(key, problem));
        let mut values = Self::default();

        for item in text.split(',').map(str::trim) {
            let scoped = FileRole::ALL
                .into_iter()
                .find_map(|role| Some((role, item.strip_prefix(role.scope())?)));
            match scoped {
                Some((role, value)) => values.own.insert(role, parse(value)?),
                None => values.shared.replace(parse(item)?),
            };
        }
        Ok(values)
    }

    /// The same, without the values that change nothing.
    pub(super) fn without_default(mut self, default: T) -> Self {
        self.shared.take_if(|shared| *shared == default);
        if self.shared.is_none() {
            self.own.retain(|_, value| *value != default);
        }
        self
    }

    pub(super) fn of(&self, role: FileRole) -> Option<T> {
        self.own.get(&role).copied().or(self.shared)
    }

    /// The value that a file has only because all have it.
    pub(super) fn shared_with(&self, role: FileRole) -> Option<T> {
        self.shared.filter(|_| !self.own.contains_key(&role))
    }

    /// The shared value comes last, so that a list does not open as a number does.
    pub(super) fn spelled(&self) -> Option<String> {
        let own = self.own.iter().map(|(role, value)| format!("{}{value}", role.scope()));
        let items: Vec<String> = own.chain(self.shared.iter().map(T::to_string)).collect();
        (!items.is_empty()).then(|| items.join(","))
    }

    pub(super) fn check_used(&self, key: &'static str, files: &[ReadFile]) -> Result<(), DataError> {
        let text_files = || files.iter().filter(|file| file.is_text);

        for role in self.own.keys() {
            if !text_files().any(|file| file.role == *role) {
                let problem = format!("`{}` names no text file of this command; leave it out", role.scope());
                return Err(DataError::setting(key, problem));
            }
        }
        if self.shared.is_some() && text_files().next().is_none() {
            return Err(DataError::setting(
                key,
                "describes text, and every file is binary; leave it out",
            ));
        }
        Ok(())
    }
}
