//! Passing messages to the user.

use std::time::{Duration, Instant};

use bevy::prelude::*;

use super::layout::{Phase, Respond};

const SHOWN_FOR: Duration = Duration::from_secs(4);

pub(super) fn plugin(app: &mut App) {
    app.add_message::<Notice>()
        .init_resource::<Toast>()
        .add_systems(Respond, keep_latest.in_set(Phase::Follow));
}

#[derive(Message, Clone)]
pub(super) enum Notice {
    News(String),
    Complaint(String),
}

/// The latest notice, and when it came.
#[derive(Resource, Default)]
pub(super) struct Toast(Option<(Notice, Instant)>);

impl Toast {
    pub fn shown(&self) -> Option<&Notice> {
        let (notice, since) = self.0.as_ref()?;
        (since.elapsed() < SHOWN_FOR).then_some(notice)
    }
}

fn keep_latest(mut notices: MessageReader<Notice>, mut toast: ResMut<Toast>) {
    if let Some(notice) = notices.read().last() {
        toast.0 = Some((notice.clone(), Instant::now()));
    }
}
