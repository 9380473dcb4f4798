//! What is only drawn.

use super::*;

record! {
    /// Text on the canvas.
    pub struct Note: {
        /// What the note says.
        text: Option<Text>,
        /// Its top left corner.
        #[reflect(@MORE)]
        at: Option<Point>,
        /// The width at which its text wraps. Default 240.
        #[reflect(@MORE)]
        width: Option<f64>,
    }
}

record! {
    /// A frame around part of the diagram.
    pub struct Group: {
        /// Its heading.
        label: Option<Text>,
        /// Its top left corner.
        #[reflect(@MORE)]
        at: Option<Point>,
        /// Its width and height.
        size: Option<Point>,
    }
}

record! {
    /// The points that an edge passes through.
    pub struct Bend: {
        /// Where the edge starts.
        #[reflect(@FieldType::Name)]
        from: Option<Text>,
        /// Where the edge ends.
        #[reflect(@FieldType::Name)]
        to: Option<Text>,
        /// Which of several edges between the two, counted from 0.
        nth: u64,
        /// The points that it passes through.
        points: Vec<Point>,
    }
}
