//! The HTML report: one file, with no script and nothing to fetch.

use base64::Engine;
use html_escape::{encode_double_quoted_attribute, encode_text};
use serde::{Deserialize, Serialize};

use crate::Table;

/// One titled part of the report.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Section {
    id: String,
    title: String,
    notes: Vec<(String, String)>,
    table: Option<Table>,
}

impl Section {
    /// An empty section; `id` is its anchor.
    pub fn new(id: impl Into<String>, title: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            title: title.into(),
            notes: Vec::new(),
            table: None,
        }
    }

    /// Adds a headed paragraph.
    pub fn with_note(mut self, heading: impl Into<String>, text: impl Into<String>) -> Self {
        self.notes.push((heading.into(), text.into()));
        self
    }

    /// Sets the table below the notes.
    pub fn with_table(self, table: Table) -> Self {
        Self {
            table: Some(table),
            ..self
        }
    }

    /// The anchor.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The table, if there is one.
    pub fn table(&self) -> Option<&Table> {
        self.table.as_ref()
    }
}

/// The page that shows each section, with its SVG picture if it has one.
pub fn page(title: &str, introduction: &str, sections: &[(Section, Option<Vec<u8>>)]) -> String {
    let (title, introduction) = (encode_text(title), encode_text(introduction));
    let (mut contents, mut body) = (String::new(), String::new());
    for (section, svg) in sections {
        let (id, heading) = (encode_double_quoted_attribute(&section.id), encode_text(&section.title));
        contents += &format!("<li><a href=\"#{id}\">{heading}</a></li>\n");
        body += &format!("<section id=\"{id}\">\n<h2>{heading}</h2>\n");
        if let Some(svg) = svg {
            let (data, alt) = (
                base64::prelude::BASE64_STANDARD.encode(svg),
                encode_double_quoted_attribute(&section.title),
            );
            body += &format!("<img alt=\"{alt}\" src=\"data:image/svg+xml;base64,{data}\">\n");
        }
        body += "<dl>\n";
        for (heading, text) in &section.notes {
            body += &format!("<dt>{}</dt><dd>{}</dd>\n", encode_text(heading), encode_text(text));
        }
        body += &format!(
            "</dl>\n{}</section>\n",
            section.table.as_ref().map(table).unwrap_or_default()
        );
    }
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>{title}</title>\n\
         <style>\n{}</style>\n<h1>{title}</h1>\n<p>{introduction}</p>\n<nav><ul>\n{contents}</ul></nav>\n{body}</html>\n",
        include_str!("page.css")
    )
}

fn table(table: &Table) -> String {
    let line = |(index, cells): (usize, &Vec<String>)| {
        let tag = if index == 0 { "th" } else { "td" };
        format!(
            "<tr>{}</tr>\n",
            cells
                .iter()
                .map(|cell| format!("<{tag}>{}</{tag}>", encode_text(cell)))
                .collect::<String>()
        )
    };
    format!(
        "<div class=\"scroll\"><table>\n{}</table></div>\n",
        table.lines().enumerate().map(line).collect::<String>()
    )
}
