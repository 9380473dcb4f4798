//! The columns of a measure's summary across runs.

/// A column of a measure's summary across runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    /// The mean.
    Mean,
    /// The standard deviation.
    Sd,
    /// The smallest value.
    Min,
    /// The largest value.
    Max,
    /// Half the width of the mean's 95% interval.
    HalfWidth,
    /// The number of runs that had the measure.
    N,
    /// The smallest value with at least this percentage at or under it.
    Percentile(u8),
}

impl Column {
    /// The columns that are reported, each with its name.
    pub const ALL: [(&str, Self); 13] = [
        ("mean", Self::Mean),
        ("sd", Self::Sd),
        ("min", Self::Min),
        ("max", Self::Max),
        ("half_width", Self::HalfWidth),
        ("n", Self::N),
        ("p5", Self::Percentile(5)),
        ("p25", Self::Percentile(25)),
        ("p50", Self::Percentile(50)),
        ("p75", Self::Percentile(75)),
        ("p90", Self::Percentile(90)),
        ("p95", Self::Percentile(95)),
        ("p99", Self::Percentile(99)),
    ];
}
