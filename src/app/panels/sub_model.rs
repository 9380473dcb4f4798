//! The command that turns the selection into a template and a `Copy`.

use bevy::prelude::*;

use crate::app::commands::{Available, Command};
use crate::app::drawing::Drawing;
use crate::app::edits::EditRequest;
use crate::app::layout::{Phase, Respond};
use crate::app::notices::Notice;
use crate::app::selection::Selection;
use crate::scene::Kind;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Respond, (make.in_set(Phase::Act), offer.in_set(Phase::Follow)));
}

fn make(
    mut commands: MessageReader<Command>,
    drawing: Res<Drawing>,
    selection: Res<Selection>,
    mut edits: MessageWriter<EditRequest>,
    mut notices: MessageWriter<Notice>,
) {
    for _ in commands.read().filter(|command| **command == Command::MakeSubModel) {
        let places = selection.places();
        let has_end = places.iter().any(|place| drawing.scene[*place].kind == Kind::End);
        // A refusal comes after this, and takes its place.
        notices.write(Notice::News(if has_end {
            "Made a sub-model. An End in it now ends only its copy.".into()
        } else {
            "Made a sub-model. Double-click it to go inside.".into()
        }));
        edits.write(EditRequest::new(&drawing, |editor| editor.make_sub_model(&places)));
    }
}

fn offer(selection: Res<Selection>, mut available: ResMut<Available>) {
    available.set(&[Command::MakeSubModel], !selection.items.is_empty());
}
