//! The HTML report: one file, with no script and nothing to fetch.

use base64::Engine;
use html_escape::{encode_double_quoted_attribute, encode_text};
use serde::{Deserialize, Serialize};

use crate::table::Table;

/// One titled part of the report.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Section {
    id: String,
    title: String,
    notes: Vec<(String, String)>,
    table: Option<Table>,
    /// If there is one, the notes and the table are folded away under it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    summary: Option<String>,
}

impl Section {
    /// An empty section; `id` is its anchor.
    pub fn new(id: impl Into<String>, title: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            title: title.into(),
            notes: Vec::new(),
            table: None,
            summary: None,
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

    /// Sets a sentence that stands for the section. The notes and the table are then folded away.
    pub fn with_summary(self, summary: impl Into<String>) -> Self {
        Self {
            summary: Some(summary.into()),
            ..self
        }
    }

    /// The text of the note with this heading.
    pub fn note(&self, heading: &str) -> Option<&str> {
        self.notes
            .iter()
            .find(|(known, _)| known == heading)
            .map(|(_, text)| text.as_str())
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

/// The page that shows each section, with its SVG picture if it has one. Each line of `introduction` is a paragraph.
pub fn page(title: &str, introduction: &str, sections: &[(Section, Option<Vec<u8>>)]) -> String {
    let title = encode_text(title);
    let introduction: String = introduction
        .lines()
        .map(|line| format!("<p>{}</p>\n", encode_text(line)))
        .collect();
    let style = include_str!("page.css");

    let mut contents = String::new();
    let mut body = String::new();
    for (section, svg) in sections {
        contents += &contents_entry(section);
        body += &section_html(section, svg.as_deref());
    }

    format!(
        "<!doctype html>\n\
         <html lang=\"en\">\n\
         <meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{title}</title>\n\
         <style>\n{style}</style>\n\
         <h1>{title}</h1>\n\
         {introduction}\
         <nav><details><summary>Contents</summary><ul>\n{contents}</ul></details></nav>\n\
         {body}</html>\n"
    )
}

fn contents_entry(section: &Section) -> String {
    let id = encode_double_quoted_attribute(&section.id);
    let title = encode_text(&section.title);
    format!("<li><a href=\"#{id}\">{title}</a></li>\n")
}

fn section_html(section: &Section, svg: Option<&[u8]>) -> String {
    let id = encode_double_quoted_attribute(&section.id);
    let title = encode_text(&section.title);
    let mut html = format!("<section id=\"{id}\">\n<h2>{title}</h2>\n");

    if let Some(svg) = svg {
        let alt = encode_double_quoted_attribute(&section.title);
        let data = base64::prelude::BASE64_STANDARD.encode(svg);
        html += &format!("<img alt=\"{alt}\" src=\"data:image/svg+xml;base64,{data}\">\n");
    }

    let notes = section
        .notes
        .iter()
        .map(|(heading, text)| format!("<dt>{}</dt><dd>{}</dd>\n", encode_text(heading), encode_text(text)));
    let mut details = format!("<dl>\n{}</dl>\n", notes.collect::<String>());
    details.extend(section.table.as_ref().map(table_html));

    html += &match &section.summary {
        Some(summary) => format!(
            "<p>{}</p>\n<details><summary>Settings and numbers</summary>\n{details}</details>\n",
            encode_text(summary)
        ),
        None => details,
    };
    html + "</section>\n"
}

fn table_html(table: &Table) -> String {
    let header = row_html("th", &table.columns);
    let rows: String = table.rows.iter().map(|row| row_html("td", row)).collect();
    format!("<div class=\"scroll\"><table>\n{header}{rows}</table></div>\n")
}

fn row_html(tag: &str, cells: &[String]) -> String {
    let tagged = |cell: &String| format!("<{tag}>{}</{tag}>", encode_text(cell));
    let cells: String = cells.iter().map(tagged).collect();
    format!("<tr>{cells}</tr>\n")
}
