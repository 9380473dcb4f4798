//! Pieces of a page. A parameter called `text` is escaped here; one called `html` has been.

use crate::model::grouped;

/// The most rows of a table. The CSV files have the rest.
const MOST_ROWS: usize = 200;

/// Text that stays text between tags, in HTML and in SVG.
pub(super) fn escape(text: &str) -> String {
    html_escape::encode_text(text).into_owned()
}

/// A section with a line on how to read it, or nothing if it is empty.
pub(super) fn section(title: &'static str, note_text: &str, html: &str) -> String {
    if html.is_empty() {
        String::new()
    } else {
        format!("<section><h2>{title}</h2>{}\n{html}</section>\n", note(note_text))
    }
}

pub(super) fn note(text: &str) -> String {
    if text.is_empty() {
        String::new()
    } else {
        format!("<p class=\"note\">{}</p>", escape(text))
    }
}

/// What a notice's colour says.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Tone {
    Good,
    Warning,
    Bad,
}

/// A coloured box.
pub(super) fn notice(tone: Tone, lead_text: &str, text: &str) -> String {
    let tone = match tone {
        Tone::Good => "good",
        Tone::Warning => "warning",
        Tone::Bad => "bad",
    };
    format!(
        "<div class=\"notice {tone}\"><b>{}</b> {}</div>\n",
        escape(lead_text),
        escape(text)
    )
}

pub(super) fn figure(caption_html: &str, html: &str) -> String {
    format!("<figure><figcaption>{caption_html}</figcaption>{html}</figure>\n")
}

/// Some pieces in a box of a class, or nothing if there are none.
pub(super) fn group(class: &'static str, html: impl IntoIterator<Item = String>) -> String {
    let html: String = html.into_iter().collect();
    if html.is_empty() {
        html
    } else {
        format!("<div class=\"{class}\">{html}</div>\n")
    }
}

pub(super) fn table(headings_text: &[&str], mut rows_html: impl ExactSizeIterator<Item = Vec<String>>) -> String {
    let head: String = headings_text
        .iter()
        .map(|text| format!("<th>{}</th>", escape(text)))
        .collect();
    let row = |cells: Vec<String>| format!("<tr><td>{}</td></tr>\n", cells.join("</td><td>"));
    let body: String = rows_html.by_ref().take(MOST_ROWS).map(row).collect();
    let rest = match rows_html.len() {
        0 => String::new(),
        more => note(&format!("{} more rows are left out here.", grouped(more as u64))),
    };
    format!("<div class=\"scroll\"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{rest}</div>\n")
}

/// Names, each beside its colour.
pub(super) fn legend(entries_text: impl IntoIterator<Item = (&'static str, String)>) -> String {
    let entry =
        |(color, text): (_, String)| format!("<span><i style=\"background:{color}\"></i>{}</span>", escape(&text));
    group("legend", entries_text.into_iter().map(entry))
}
