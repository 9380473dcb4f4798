//! The panel that shows and edits what is selected, or else the scene.

use bevy::prelude::*;
use bevy_egui::egui::{self, Id, RichText, Ui};
use egui_phosphor::regular as icons;

use super::form::{FieldFocus, Form, Forms, Slot, labelled, together};
use super::line_edit::LineEdit;
use super::widgets::{self, heading};
use crate::app::commands::Command;
use crate::app::drawing::LayOut;
use crate::app::layout::{self, AddPanel, Phase, Region, Respond};
use crate::app::selection::Selection;
use crate::app::theme::Theme;
use crate::diagram::{Ink, Part};
use crate::editing::{Selected, slider_around};
use crate::scene::edit::Path;
use crate::scene::{Data, FieldType, Item, Kind, Place, Section, run_fields, write};

/// The room that the help of a field may take.
const HELP_HEIGHT: f32 = 72.0;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<FieldFocus>()
        .add_systems(Respond, focus_name.in_set(Phase::Act))
        .add_panel(Region::Inspector, scroll)
        .add_panel(Region::Inspector, help)
        .add_panel(Region::Details, fields)
        .add_panel(Region::Details, together::commands)
        .add_panel(Region::Details, together::fields);
}

fn focus_name(mut commands: MessageReader<Command>, mut focus: ResMut<FieldFocus>) {
    for _ in commands.read().filter(|command| **command == Command::Rename) {
        focus.wants_name = true;
    }
}

fn scroll(InMut(ui): InMut<Ui>, world: &mut World) {
    egui::ScrollArea::vertical()
        .id_salt(world.resource::<Selection>().items.first())
        .auto_shrink(false)
        .show(ui, |ui| layout::draw(ui, world, Region::Details));
}

fn fields(InMut(ui): InMut<Ui>, selection: Res<Selection>, forms: Forms, mut layouts: MessageWriter<LayOut>) {
    let place = selection.place();
    let form = &mut forms.into_form(place.map_or(0, |place| place.agent), place);
    match (place, &selection.items[..]) {
        (Some(place), _) => element(ui, form, place),
        (_, [Selected::Part(Part::Agent(index))]) => {
            form.agent = *index;
            agent(ui, form, &mut layouts);
        }
        (_, []) if selection.followed.is_none() => {
            form.agent = form.drawing.diagram.ground;
            match form.agent {
                0 => whole_scene(ui, form),
                _ => agent(ui, form, &mut layouts),
            }
        }
        _ => {}
    }
    form.focus.wants_name = false;
}

/// Under its field, the help would push the other fields about whenever the focus moves. It stands at the foot of the
/// panel, or at its head if the field is at the foot.
fn help(InMut(ui): InMut<Ui>, mut focus: ResMut<FieldFocus>) {
    if let Some((help, field_bottom)) = focus.help.take() {
        let layout = match field_bottom < ui.max_rect().bottom() - HELP_HEIGHT {
            true => egui::Layout::bottom_up(egui::Align::Min),
            false => egui::Layout::top_down(egui::Align::Min),
        };
        let edge = egui::UiBuilder::new().max_rect(ui.max_rect()).layout(layout);
        let frame = egui::Frame::new()
            .fill(Theme::of(ui).ink(Ink::Raised))
            .corner_radius(8)
            .inner_margin(10);
        frame.show(&mut ui.new_child(edge), |ui| {
            ui.set_width(ui.available_width());
            ui.label(RichText::new(help).size(12.0));
        });
    }
}

fn title(ui: &mut Ui, kind: Kind, title: &str, note: &str) {
    ui.horizontal(|ui| {
        let (rect, _) = ui.allocate_exact_size(egui::vec2(22.0, 30.0), egui::Sense::hover());
        widgets::paint_kind(ui, kind, rect.center());
        widgets::pair(ui, RichText::new(title).heading(), |ui| ui.weak(note));
    });
}

fn name(ui: &mut Ui, form: &mut Form, agent: usize, at: &Slot, old: &str) {
    let field = LineEdit {
        waits_for_enter: true,
        ..LineEdit::new(at.id.with("own name"), "Name", old)
    };
    if form.focus.wants_name {
        field.focus(ui);
    }
    if let Some(new) = labelled(
        ui,
        "Name",
        "What formulas and results call it. Renaming updates every reference.",
        |ui| field.show(ui, |_| Vec::new()),
    ) {
        form.edit(None, |editor| editor.rename(agent, old, new.trim()));
    }
}

fn element(ui: &mut Ui, form: &mut Form, place: Place) {
    let (element, at) = (
        &form.scene[place],
        Slot {
            path: Path::element(form.scene, place),
            id: Id::new(place),
        },
    );
    let written = form.scene.written(element);
    let ends = || element.spec.ends().map(|end| end.map_or("", |end| end)).join(" → ");
    let caption = match element.caption() {
        "" if element.kind.section() == Section::Connections => ends(),
        "" if element.name.is_empty() => element.kind.title().to_owned(),
        "" => element.name.to_string(),
        caption => caption.to_owned(),
    };
    title(ui, element.kind, &caption, element.kind.title());
    ui.label(RichText::new(element.kind.help()).small().weak());
    if !element.name.is_empty() {
        name(ui, form, place.agent, &at, &element.name);
    } else if form.focus.wants_name {
        let first = ["formula", "text", "label"]
            .into_iter()
            .find(|field| element.kind.field(field).is_some())
            .unwrap_or_default();
        LineEdit::new(
            at.field(first).id,
            first,
            &written.get(first).map(Item::plain).unwrap_or_default(),
        )
        .focus(ui);
    }
    if element.kind.section() == Section::Connections {
        labelled(ui, "Kind", "What the connection does.", |ui| {
            widgets::menu("kind", element.kind.title())
                .width(ui.available_width())
                .show_ui(ui, |ui| {
                    for kind in Section::Connections.kinds() {
                        if ui
                            .selectable_label(kind == element.kind, kind.title())
                            .on_hover_text(kind.help())
                            .clicked()
                            && kind != element.kind
                        {
                            form.edit(None, |editor| editor.change_kind(place, kind));
                        }
                    }
                })
        });
    }
    // The label is what the canvas shows, so it stands by the name.
    let label = element.kind.field("label").filter(|_| element.kind.section().is_map());
    if let Some(label) = label {
        form.field(ui, &at, label, written.get("label"), &[]);
    }
    // A connection that has a name is renamed above, with its references.
    let fields: Vec<_> = element
        .kind
        .fields()
        .filter(|field| field.name != "label" || label.is_none())
        .filter(|field| {
            field.name != "name" || element.name.is_empty() || ui.memory(|memory| memory.has_focus(at.field("name").id))
        })
        .collect();
    form.record(ui, &at, written.entries(), &fields);
    if element.kind.section().is_map() {
        form.faults(ui, &element.name_span);
    }
}

fn agent(ui: &mut Ui, form: &mut Form, layouts: &mut MessageWriter<LayOut>) {
    let (agent, path) = (&form.scene.agents[form.agent], Path::agent(form.scene, form.agent));
    title(
        ui,
        Kind::Group,
        &agent.name,
        if agent.template { "Template" } else { "Agent" },
    );
    name(
        ui,
        form,
        0,
        &Slot {
            path: path.clone(),
            id: Id::new(Part::Agent(form.agent)),
        },
        &agent.name,
    );
    let mut is_template = agent.template;
    if ui
        .checkbox(&mut is_template, "Template")
        .on_hover_text("It runs only as copies, which a Copy or create_agent makes.")
        .changed()
    {
        form.set(path.field("template"), is_template.then(|| "true".into()), None);
    }
    if form.agent != form.drawing.diagram.ground
        && ui
            .button(if form.drawing.is_folded(form.agent) {
                "Unfold"
            } else {
                "Fold"
            })
            .clicked()
    {
        layouts.write(LayOut::Folding(form.agent));
    }
    declarations(ui, form);
}

fn whole_scene(ui: &mut Ui, form: &mut Form) {
    let (scene, top) = (form.scene, Path::default());
    let title = if scene.title.is_empty() {
        "Untitled"
    } else {
        &scene.title
    };
    let title = |ui: &mut Ui| ui.add(egui::Label::new(RichText::new(title).heading()).wrap());
    egui::Sides::new().shrink_left().show(ui, title, |ui| ui.weak("Scene"));
    if !scene.about.is_empty() {
        ui.label(RichText::new(&scene.about).size(12.0).weak());
    }
    widgets::fold("Title and description").show_unindented(ui, |ui| {
        for (key, label, text) in [("title", "Title", &scene.title), ("about", "About", &scene.about)] {
            let (id, item) = (
                Id::new(key),
                Item {
                    span: 0..0,
                    data: Data::Text(text.into()),
                },
            );
            if let Some(value) = labelled(ui, label, "Shown in reports.", |ui| {
                form.typing().text(ui, id, label, Some(&item), FieldType::Text)
            }) {
                form.set(top.field(key), value, Some(id.value()));
            }
        }
    });
    ui.separator();
    heading(ui, "Run");
    form.record(
        ui,
        &Slot {
            path: top.field("run"),
            id: Id::new("run"),
        },
        scene.agents[0].written_in("run"),
        &run_fields().iter().collect::<Vec<_>>(),
    );
    declarations(ui, form);
    heading(ui, "Expectations");
    let written = scene.agents[0].written.get("expect");
    for (index, item) in written.map_or(&[][..], Item::items).iter().enumerate() {
        let (path, id) = (top.field("expect").index(index), Id::new(("expect", index)));
        ui.horizontal_top(|ui| {
            if let Some(value) = ui
                .allocate_ui(egui::vec2(ui.available_width() - 24.0, 24.0), |ui| {
                    form.typing()
                        .text(ui, id, "Expectation", Some(item), FieldType::Formula)
                })
                .inner
            {
                form.set(path.clone(), value.or(Some(write::text(""))), Some(id.value()));
            }
            widgets::icon_button(ui, icons::X, "Remove expectation", Ink::Dim)
                .clicked()
                .then(|| form.set(path, None, None));
        });
        form.faults(ui, &item.span);
    }
    if ui
        .button("Add expectation")
        .on_hover_text("A condition on the means across runs, such as triage.wait.mean < 10.")
        .clicked()
    {
        form.set(top.field("expect").end(), Some(write::text("true")), None);
    }
}

/// An agent's params, their sliders, and its measures.
fn declarations(ui: &mut Ui, form: &mut Form) {
    let (agent, path) = (&form.scene.agents[form.agent], Path::agent(form.scene, form.agent));
    let at = Slot {
        path: path.clone(),
        id: Id::new(Part::Agent(form.agent)),
    };
    ui.separator();
    heading(ui, "Parameters");
    form.map(
        ui,
        &at.field("params"),
        agent.written_in("params"),
        FieldType::Formula,
        "param",
    );
    widgets::fold("Sliders").show_unindented(ui, |ui| {
        for param in agent.params.iter().take(200) {
            let (own, slider) = (
                path.field("sliders").name(&param.key),
                agent
                    .written_in("sliders")
                    .iter()
                    .find(|slider| slider.key == param.key),
            );
            let id = Id::new(&own);
            let new = labelled(ui, &param.key, "The slider's low end, high end and step.", |ui| match (
                slider,
                param.value.number().unwrap_or(1.0),
            ) {
                (Some(slider), _) => {
                    form.typing()
                        .text(ui, id, "Slider", Some(&slider.value), FieldType::Formulas(Some(3)))
                }
                (None, value) => ui.button("Add slider").clicked().then(|| Some(slider_around(value))),
            });
            new.into_iter()
                .for_each(|value| form.set(own.clone(), value, Some(id.value())));
            slider.inspect(|slider| form.faults(ui, &slider.value.span));
        }
    });
    ui.separator();
    heading(ui, "Measures of your own");
    form.map(
        ui,
        &at.field("measures"),
        agent.written_in("measures"),
        FieldType::Formula,
        "measure",
    );
}
