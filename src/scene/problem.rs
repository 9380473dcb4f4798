//! A fault or a doubt about a scene, and where it stands in the file.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// A range of bytes in a scene's text.
pub type Span = Range<usize>;

/// Something wrong with a scene or with the flags given for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    /// Where it is, if it is in the file.
    pub span: Option<Span>,
    /// The cause.
    pub message: String,
    /// How to mend it.
    pub help: Option<String>,
    /// The warning's code, or none for an error.
    pub warning: Option<&'static str>,
}

/// Lines longer than this are not quoted: a generated file may be one line of many megabytes.
const LONGEST_QUOTED_LINE: usize = 2000;

impl Problem {
    /// An error at a place in the file.
    pub fn at(span: &Span, message: impl Into<String>) -> Self {
        Self {
            span: Some(span.clone()),
            ..Self::new(message)
        }
    }

    /// An error that has no place in the file.
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            span: None,
            message: message.into(),
            help: None,
            warning: None,
        }
    }

    /// Adds how to mend it.
    pub fn help(self, help: impl Into<Option<String>>) -> Self {
        Self {
            help: help.into(),
            ..self
        }
    }

    /// The line and column, both counted from 1.
    pub fn position(&self, text: &str) -> Option<(usize, usize)> {
        let before = text.get(..self.span.as_ref()?.start)?;
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        Some((
            before.matches('\n').count() + 1,
            before[line_start..].chars().count() + 1,
        ))
    }

    /// The message as a compiler would print it, with colours that `anstream` removes where they do not belong.
    pub fn render(&self, file: &str, text: &str) -> String {
        let level = if self.warning.is_some() {
            Level::WARNING
        } else {
            Level::ERROR
        };
        let mut title = level.primary_title(self.message.as_str());
        if let Some(code) = self.warning {
            title = title.id(code);
        }
        let mut group = annotate_snippets::Group::with_title(title);
        if let (Some(span), Some((line, column))) = (&self.span, self.position(text)) {
            let start = text[..span.start].rfind('\n').map_or(0, |newline| newline + 1);
            let source = text[start..].lines().next().unwrap_or_default();
            group = if source.len() > LONGEST_QUOTED_LINE {
                group.element(annotate_snippets::Origin::path(file).line(line).char_column(column))
            } else {
                let within = |offset: usize| (offset - start).min(source.len());
                let mark = AnnotationKind::Primary.span(within(span.start)..within(span.end));
                group.element(Snippet::source(source).line_start(line).path(file).annotation(mark))
            };
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(help.as_str()));
        }
        Renderer::styled().render(&[group])
    }
}
