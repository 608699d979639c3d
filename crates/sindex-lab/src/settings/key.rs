//! All that is said of one setting.

use serde_json::Value;

use super::choices::Method;

/// One setting's name, help and default.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Key {
    /// The name, with underscores.
    pub name: &'static str,
    /// A word for its value.
    pub value: &'static str,
    /// Whether it describes the data, rather than the training.
    pub describes_problem: bool,
    meaning: &'static str,
    /// The value that it has unless it is given; `None` if that follows from the other settings, or if there is none.
    pub(super) default: Option<&'static str>,
    /// What the help says after that default, or in its place.
    remark: &'static str,
    /// The methods that use it, if not all do, and what to tell the user of another.
    pub(super) methods: Option<(&'static [Method], &'static str)>,
    pub(super) neutral: Option<Neutral>,
}

/// The value at which an optional setting does nothing. A cell at that value has the digest that it had before the
/// setting existed, a file that lacks the setting is read with it, and only another value needs to be understood.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Neutral {
    Unset,
    At(&'static str),
}

pub(super) const fn problem(name: &'static str, value: &'static str, meaning: &'static str) -> Key {
    Key {
        name,
        value,
        describes_problem: true,
        meaning,
        default: None,
        remark: "",
        methods: None,
        neutral: None,
    }
}

pub(super) const fn training(name: &'static str, value: &'static str, meaning: &'static str) -> Key {
    Key {
        describes_problem: false,
        ..problem(name, value, meaning)
    }
}

impl Key {
    pub(super) const fn default(mut self, value: &'static str) -> Self {
        self.default = Some(value);
        self
    }

    pub(super) const fn remark(self, remark: &'static str) -> Self {
        Self { remark, ..self }
    }

    pub(super) const fn only(mut self, methods: &'static [Method], otherwise: &'static str) -> Self {
        self.methods = Some((methods, otherwise));
        self
    }

    /// Makes it optional, with its default as its [`Neutral`] value.
    pub(super) const fn optional(mut self) -> Self {
        self.neutral = Some(match self.default {
            Some(default) => Neutral::At(default),
            None => Neutral::Unset,
        });
        self
    }

    /// The same for one whose default is derived.
    pub(super) const fn neutral_at(mut self, value: &'static str) -> Self {
        self.neutral = Some(Neutral::At(value));
        self
    }

    /// What it means, and its default.
    pub fn help(&self) -> String {
        match (self.default.unwrap_or_default(), self.remark) {
            ("", "") => self.meaning.into(),
            (default, remark) => format!("{} [default: {default}{remark}]", self.meaning),
        }
    }
}

impl Neutral {
    pub(super) fn is(self, value: &Value) -> bool {
        match self {
            Self::Unset => value.is_null(),
            Self::At(word) => value == word || word.parse().is_ok_and(|number| value.as_f64() == Some(number)),
        }
    }

    /// As JSON holds it.
    pub(super) fn value(self) -> Value {
        match self {
            Self::Unset => Value::Null,
            Self::At(word) => serde_json::from_str(word).unwrap_or_else(|_| word.into()),
        }
    }
}
