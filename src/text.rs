//! Users' text, made fit for one line of a message.

/// The most characters that a message quotes.
const LONGEST_EXCERPT: usize = 120;

/// Text without the control characters that would give a terminal orders.
pub(crate) fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// The first characters of some text, with `…` if there are more.
pub(crate) fn abridged(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Text from a file in backticks, short and plain enough for a terminal.
pub(crate) fn excerpt(text: &str) -> String {
    format!("`{}`", printable(&abridged(text, LONGEST_EXCERPT)))
}
