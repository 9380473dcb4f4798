//! The order in which people list names: `ward 2` before `ward 10`.

use std::cmp::Ordering;

/// A stretch of a name that is all digits, or has none.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Piece {
    Number(Number),
    Text(String),
}

struct Number(f64);

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}

/// A key that puts numbers first, by value, and then words, in any letter case and with their digits read as numbers.
pub(super) fn natural_key(name: &str) -> impl Ord + use<> {
    let number = |text: &str| text.parse().ok().filter(|number: &f64| number.is_finite());
    let piece =
        |text: &str| number(text).map_or_else(|| Piece::Text(text.to_lowercase()), |n| Piece::Number(Number(n)));
    let pieces: Vec<_> = match number(name) {
        Some(_) => vec![piece(name)],
        None => {
            let stretches = name
                .as_bytes()
                .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
            stretches.map(|bytes| piece(&String::from_utf8_lossy(bytes))).collect()
        }
    };
    (pieces, name.to_owned())
}
