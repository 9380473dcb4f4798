//! The editor's changes to a scene's text.

use bevy::prelude::App;
use flowgate::app::{Command, Document, Selection, edit};
use flowgate::diagram::{Diagram, Extent, Options, Part, Vec2};
use flowgate::editing::{Edit, Editor, Proposal, Selected};
use flowgate::engine::Simulation;
use flowgate::examples;
use flowgate::scene::{Directory, Kind, Place, Section};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::panels::window::workspace;

const SHOP: &str = r#"(
    params: {"gap": 2},
    resources: {"clerk": (capacity: 1)},
    blocks: {
        "arrive": Source(frequency: "gap"), // One by one.
        "serve": Service(resource: "clerk", time: 1),
        "pay": Assign(set: {"cash": "cash + gap"}),
        "leave": Sink(),
    },
    nodes: {"cash": Pool(), "rent": Drain(mode: Automatic)},
    connections: [Flow(from: "cash", to: "rent"), Activator(from: "serve.queue", to: "rent", formula: "<=gap")],
    expect: ["serve.wait.mean < cash"],
    layout: {
        "clerk": (200, -100),
        "arrive": (0, 0),
        "serve": (200, 0),
        "pay": (400, 0),
        "leave": (600, 0),
        "cash": (400, 200),
        "rent": (600, 200),
    },
)
"#;

fn app_on(text: &str) -> App {
    let mut app = workspace(text, None);
    edit(app.world_mut(), |_| Ok(Edit::default()));
    app
}

fn document(app: &App) -> &Document {
    app.world().resource()
}

fn place(app: &App, name: &str) -> Place {
    Directory::of(document(app).scene()).element(0, name).unwrap()
}

fn whole(place: Place) -> Selected {
    Selected::Part(Part::Element(place))
}

fn errors(app: &App) -> Vec<&str> {
    document(app).errors().map(|problem| problem.message.as_str()).collect()
}

#[test]
fn moving_one_node_changes_one_line() {
    for example in examples::ALL {
        let mut document = Document::new(example.text, "test", None);
        let (scene, model) = (document.scene().clone(), document.model().unwrap().clone());
        let as_on_the_canvas = Options {
            extent: Extent::TopLevel,
            ..Options::default()
        };
        let mut diagram = Diagram::with(&scene, &as_on_the_canvas);
        diagram.figures[0].center += Vec2::new(30.0, 10.0);
        let edit = Editor::new(&scene, &diagram).moved(&[diagram.figures[0].part], &[]);
        document.change(&edit.changes, None).unwrap();
        assert_eq!(document.text().lines().count(), example.text.lines().count());
        assert_eq!(
            document
                .text()
                .lines()
                .zip(example.text.lines())
                .filter(|(a, b)| a != b)
                .count(),
            1
        );
        assert!(
            std::sync::Arc::ptr_eq(document.model().unwrap(), &model),
            "the run must be left alone"
        );
    }
}

#[test]
fn renaming_updates_every_reference() {
    let mut app = app_on(SHOP);
    for (old, new) in [
        ("gap", "pause"),
        ("cash", "the till"),
        ("serve", "help"),
        ("clerk", "staff"),
    ] {
        edit(app.world_mut(), |editor| editor.rename(0, old, new));
    }
    let in_formulas = SHOP
        .replace("\"cash + ", "\"`the till` + ")
        .replace("< cash", "< `the till`");
    let wanted = in_formulas
        .replace("gap", "pause")
        .replace("cash", "the till")
        .replace("serve", "help");
    assert_eq!(document(&app).text(), wanted.replace("clerk", "staff"));
    assert_eq!(errors(&app), [""; 0]);
    edit(app.world_mut(), |editor| editor.rename(0, "help", "pay"));
    assert!(
        document(&app).text().contains("\"help\": Service"),
        "a name that is used is refused"
    );
}

#[test]
fn an_edit_never_reroutes_a_block() {
    let mut app = app_on(SHOP);
    let pay = whole(place(&app, "pay"));
    edit(app.world_mut(), |editor| Ok(editor.delete(&[pay])));
    assert_eq!(errors(&app), ["objects have nowhere to go from `serve`"]);
    let (serve, leave) = (place(&app, "serve"), place(&app, "leave"));
    edit(app.world_mut(), |editor| editor.connect(serve, leave, false));
    assert_eq!(errors(&app), [""; 0]);

    edit(app.world_mut(), |editor| {
        editor.add(Kind::Delay, Vec2::new(0.0, 400.0), None)
    });
    edit(app.world_mut(), |editor| {
        editor.add(Kind::Sink, Vec2::new(200.0, 400.0), None)
    });
    assert_eq!(errors(&app), ["objects have nowhere to go from `wait`"]);
    assert!(document(&app).text().contains("// One by one."));
}

#[test]
fn a_link_that_cannot_work_is_refused_with_the_reason() {
    let app = app_on(SHOP);
    let (scene, diagram) = (document(&app).scene(), Diagram::default());
    let reason = |from, to| {
        Editor::new(scene, &diagram)
            .connect(place(&app, from), place(&app, to), false)
            .unwrap_err()
    };
    assert!(reason("leave", "serve").contains("sink ends objects"));
    assert!(reason("serve", "arrive").contains("takes none in"));
    assert!(reason("cash", "serve").contains("Tokens are not objects"));
}

#[test]
fn a_duplicate_is_a_model_of_its_own() {
    let mut app = app_on(SHOP);
    app.world_mut().write_message(Command::SelectAll);
    edit(app.world_mut(), |_| Ok(Edit::default()));
    app.world_mut().write_message(Command::Duplicate);
    edit(app.world_mut(), |_| Ok(Edit::default()));
    assert_eq!(errors(&app), [""; 0]);
    let mut simulation = Simulation::new(document(&app).model().unwrap().clone());
    simulation.advance(21);
    // Arrivals at 2, 4, … 20 each take 1.
    let counts =
        simulation.inspect(|run| ["leave.count", "leave_2.count", "clerk_2.wait.count"].map(|name| run.value(name)));
    assert_eq!(counts, [Some(10.0); 3]);
}

fn random_edit(editor: &Editor, places: &[Place], names: &[String], random: &mut Xoshiro256PlusPlus) -> Proposal {
    let [one, other] = [(); 2].map(|()| random.random_range(0..places.len()));
    let kinds: Vec<_> = Kind::ALL
        .iter()
        .filter(|kind| !matches!(kind.section(), Section::Connections | Section::Bends))
        .collect();
    let (kind, at) = (
        *kinds[random.random_range(0..kinds.len())],
        Vec2::new(random.random(), random.random()) * 900.0,
    );
    match random.random_range(0..9) {
        0 => editor.add(kind, at, None),
        1 => editor.add(kind, at, Some(places[one])),
        2 | 3 => editor.connect(places[one], places[other], random.random()),
        4 => Ok(editor.delete(&[whole(places[one]), whole(places[other])])),
        5 => editor.rename(
            places[one].agent,
            &names[one],
            &format!("ново \"имя\" {}", random.random::<u16>()),
        ),
        6 => editor.paste(&editor.copy(&[places[one], places[other]]).unwrap(), Some(at)),
        7 => Ok(editor.add_agent(at)),
        _ => Ok(editor.tidy()),
    }
}

#[test]
fn random_edits_and_as_many_undos_restore_the_text() {
    for (seed, example) in (0..).zip(examples::ALL.iter().cycle().take(2 * examples::ALL.len())) {
        let original = if seed % 2 == 0 {
            example.text.to_owned()
        } else {
            example.text.replace('\n', "\r\n")
        };
        let (mut app, mut random) = (app_on(&original), Xoshiro256PlusPlus::seed_from_u64(seed));
        let mut versions = vec![original];
        for _ in 0..16 {
            let scene = document(&app).scene().clone();
            let (places, names): (Vec<_>, Vec<_>) = scene
                .places()
                .map(|place| (place, scene[place].name.to_string()))
                .unzip();
            if places.is_empty() {
                break;
            }
            edit(app.world_mut(), |editor| {
                random_edit(editor, &places, &names, &mut random)
            });
            assert!(document(&app).parses(), "seed {seed}");
            assert_eq!(document(&app).scene().problems, [], "seed {seed}");
            versions.push(document(&app).text().to_owned());
            versions.dedup();
        }
        assert!(versions.len() > 4, "seed {seed} made too few edits to show anything");
        for version in versions.iter().rev().skip(1) {
            assert!(app.world_mut().resource_mut::<Document>().undo());
            assert_eq!(document(&app).text(), version, "seed {seed}");
        }
        assert!(!app.world_mut().resource_mut::<Document>().undo() && !document(&app).is_modified());
        while app.world_mut().resource_mut::<Document>().redo() {}
        assert_eq!(Some(document(&app).text()), versions.last().map(String::as_str));
    }
}

#[test]
fn no_two_commands_share_a_key() {
    let keys: Vec<_> = Command::ALL.iter().flat_map(|command| command.shortcuts()).collect();
    assert!(keys.iter().enumerate().all(|(index, key)| !keys[..index].contains(key)));
}

#[test]
fn a_node_that_gets_a_trigger_stops_being_automatic() {
    let mut app = app_on(r#"(nodes: {"roll": Gate(mode: Automatic)})"#);
    let roll = place(&app, "roll");
    edit(app.world_mut(), |editor| {
        editor.add(Kind::Drain, Vec2::new(300.0, 0.0), Some(roll))
    });
    assert!(
        document(&app).text().contains(r#""drain": Drain()"#),
        "{}",
        document(&app).text()
    );
}

#[test]
fn a_new_resource_goes_to_the_nearest_block_that_lacks_one() {
    let mut app = app_on(
        r#"(blocks: {"far": Service(time: 1), "near": Service(time: 1)}, layout: {"far": (0, 0), "near": (400, 0)})"#,
    );
    edit(app.world_mut(), |editor| {
        editor.add(Kind::Resource, Vec2::new(400.0, -100.0), None)
    });
    let resource = |name| {
        document(&app).scene()[place(&app, name)]
            .spec
            .resources()
            .first()
            .map(|name| &**name)
    };
    assert_eq!([resource("far"), resource("near")], [None, Some("staff")]);
}

#[test]
fn a_pasted_note_is_selected() {
    let text = r#"(notes: [(text: "Hello", at: (0, 0))])"#;
    let mut app = app_on(text);
    edit(app.world_mut(), |editor| editor.paste(text, None));
    assert_eq!(
        app.world().resource::<Selection>().items,
        [whole(document(&app).scene().places().nth(1).unwrap())]
    );
}
