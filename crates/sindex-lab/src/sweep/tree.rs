//! A grid as it was written, whether in a TOML file or as a table in memory.

use serde_json::{Map, Value};
use toml::de::{DeTable, DeValue};

use crate::error::LabError;

/// Deeper than any grid: a list in a scale in a series in a scale.
const MAX_DEPTH: usize = 16;

pub(super) type Table = Vec<Item>;

pub(super) struct Item {
    pub(super) name: String,
    /// Its line in the file, from 1.
    pub(super) line: Option<usize>,
    pub(super) value: Node,
}

impl Item {
    /// Points an error at this item's line.
    pub(super) fn locate(&self, error: LabError) -> LabError {
        at_line(self.line, error)
    }

    /// A fault in this item, whose name spells `key`.
    pub(super) fn refusal(&self, key: &'static str, problem: &str) -> LabError {
        self.locate(LabError::setting(key, problem))
    }
}

pub(super) fn at_line(line: Option<usize>, error: LabError) -> LabError {
    match line {
        Some(line) => LabError::Line {
            line,
            error: Box::new(error),
        },
        None => error,
    }
}

pub(super) enum Node {
    /// Text, or a number or truth value as it was typed.
    Scalar(String),
    List(Vec<Node>),
    Table(Table),
    /// A value that no key takes, such as a date.
    Unusable,
}

impl Node {
    pub(super) fn as_scalar(&self) -> Option<&str> {
        match self {
            Self::Scalar(text) => Some(text),
            _ => None,
        }
    }

    /// The values of a list of scalars, or of a scalar alone.
    pub(super) fn as_scalars(&self) -> Option<Vec<&str>> {
        match self {
            Self::List(nodes) => nodes.iter().map(Self::as_scalar).collect(),
            _ => Some(vec![self.as_scalar()?]),
        }
    }

    /// The values of a key that takes a list, each with commas between its items. Plain items make one value.
    pub(super) fn as_lists(&self) -> Option<Vec<String>> {
        let joined = |node: &Self| Some(node.as_scalars()?.join(","));
        let is_item = |node: &Self| node.as_scalar().is_some_and(|text| !text.contains(','));

        match self {
            Self::List(nodes) if nodes.is_empty() || !nodes.iter().all(is_item) => nodes.iter().map(joined).collect(),
            _ => Some(vec![joined(self)?]),
        }
    }

    pub(super) fn as_table(&self) -> Option<&Table> {
        match self {
            Self::Table(table) => Some(table),
            _ => None,
        }
    }

    pub(super) fn as_tables(&self) -> Option<Vec<&Table>> {
        match self {
            Self::List(nodes) => nodes.iter().map(Self::as_table).collect(),
            _ => None,
        }
    }
}

pub(super) fn from_toml(text: &str) -> Result<Table, LabError> {
    let document = DeTable::parse(text).map_err(|error| LabError::SweepFile(error.to_string()))?;
    let line_ends: Vec<usize> = text.match_indices('\n').map(|(offset, _)| offset).collect();
    Ok(toml_table(document.get_ref(), &line_ends))
}

fn toml_table(table: &DeTable, line_ends: &[usize]) -> Table {
    let mut items = Vec::new();
    for (name, value) in table {
        items.push(Item {
            name: name.get_ref().to_string(),
            line: Some(1 + line_ends.partition_point(|&end| end < name.span().start)),
            value: toml_node(value.get_ref(), line_ends),
        });
    }
    items
}

fn toml_node(value: &DeValue, line_ends: &[usize]) -> Node {
    match value {
        DeValue::String(text) => Node::Scalar(text.to_string()),
        DeValue::Float(number) => Node::Scalar(number.as_str().into()),
        DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix())
            .map_or(Node::Unusable, |number| Node::Scalar(number.to_string())),
        DeValue::Array(values) => Node::List(
            values
                .iter()
                .map(|value| toml_node(value.get_ref(), line_ends))
                .collect(),
        ),
        DeValue::Table(table) => Node::Table(toml_table(table, line_ends)),
        DeValue::Boolean(truth) => Node::Scalar(truth.to_string()),
        DeValue::Datetime(_) => Node::Unusable,
    }
}

pub(super) fn from_map(map: &Map<String, Value>) -> Table {
    json_table(map, 0)
}

fn json_table(map: &Map<String, Value>, depth: usize) -> Table {
    let item = |(name, value): (&String, &Value)| Item {
        name: name.clone(),
        line: None,
        value: json_node(value, depth + 1),
    };
    map.iter().map(item).collect()
}

fn json_node(value: &Value, depth: usize) -> Node {
    match value {
        _ if depth > MAX_DEPTH => Node::Unusable,
        Value::String(text) => Node::Scalar(text.clone()),
        Value::Number(number) => Node::Scalar(number.to_string()),
        Value::Array(values) => Node::List(values.iter().map(|value| json_node(value, depth + 1)).collect()),
        Value::Object(map) => Node::Table(json_table(map, depth)),
        Value::Bool(truth) => Node::Scalar(truth.to_string()),
        Value::Null => Node::Unusable,
    }
}
