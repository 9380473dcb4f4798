//! Units of time, as in `90 s`.

/// The units that can follow a number, each with its seconds.
pub(super) const UNITS: [(&str, f64); 7] = [
    ("s", 1.0),
    ("min", 60.0),
    ("h", 3_600.0),
    ("day", 86_400.0),
    ("days", 86_400.0),
    ("week", 604_800.0),
    ("weeks", 604_800.0),
];

/// The seconds in a scene's `unit`, if it is a unit of time in any usual spelling.
pub fn seconds_in(unit: &str) -> Option<f64> {
    let unit = unit.trim().to_lowercase();
    let short = match unit.trim_end_matches('.') {
        "sec" | "secs" | "second" | "seconds" => "s",
        "mins" | "minute" | "minutes" => "min",
        "hr" | "hrs" | "hour" | "hours" => "h",
        "d" => "day",
        "wk" | "wks" => "week",
        other => other,
    };
    UNITS.iter().find(|entry| entry.0 == short).map(|entry| entry.1)
}
