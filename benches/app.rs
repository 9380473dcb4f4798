//! Times the app's own work with no GPU: a frame, an edit, layout, saving, import, and playing as fast as possible.

use std::fmt::Write;
use std::time::{Duration, Instant};

use flowgate::app::{Command, Document, Workbench, egui, show};
use flowgate::diagram::{Diagram, Palette};
use flowgate::engine::Simulation;
use flowgate::model::Model;
use flowgate::scene::{Scene, file};

/// Lines of five blocks. Each step sends 16 objects along each of a line's four edges.
fn lines(count: usize) -> String {
    let mut text = String::from("(run: (steps: 100000), blocks: {\n");
    for line in 0..count {
        writeln!(
            text,
            r#""in{line}": Source(rate: 16), "a{line}": Delay(time: 1), "b{line}": Delay(time: 1),"#
        )
        .ok();
        writeln!(text, r#""c{line}": Delay(time: 1), "out{line}": Sink(),"#).ok();
    }
    text + "})"
}

/// A machinations.io diagram of sources that each fill a pool.
fn diagram(pairs: usize) -> String {
    let cells = (0..pairs).map(|pair| {
        let [source, pool, flow] = [0, 1, 2].map(|place| 3 * pair + place + 2);
        let at = |x: usize| {
            format!(
                r#"<mxGeometry x="{}" y="{}" as="geometry"/>"#,
                pair % 30 * 300 + x,
                pair / 30 * 100
            )
        };
        format!(
            r#"<mxSourceShapeCell id="{source}" activation="automatic">{}</mxSourceShapeCell>
            <mxPoolShapeCell id="{pool}">{}</mxPoolShapeCell>
            <mxResourceConnectionCell id="{flow}" source="{source}" target="{pool}" formula="D6"/>"#,
            at(0),
            at(150)
        )
    });
    format!(
        "<mxGraphModel><root>{}</root></mxGraphModel>",
        cells.collect::<String>()
    )
}

struct Window {
    ctx: egui::Context,
    bench: Workbench,
    frames: u32,
}

impl Window {
    fn new(text: &str) -> Self {
        let bench = Workbench::new(Document::new(text, "bench", None), None, || {});
        let mut window = Self {
            ctx: egui::Context::default(),
            bench,
            frames: 0,
        };
        window.settle();
        window
    }

    /// Lays out and tessellates one frame of 1/60 s, and gives its time and how many tokens it drew.
    fn frame(&mut self) -> (Duration, usize) {
        self.frames += 1;
        let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(1440.0, 900.0)));
        let input = egui::RawInput {
            screen_rect,
            time: Some(f64::from(self.frames) / 60.0),
            ..Default::default()
        };
        let start = Instant::now();
        let mut output = self.ctx.run_ui(input, |ui| show(ui, &mut self.bench));
        output.textures_delta.clear();
        let dots = output.shapes.iter().map(|clipped| match &clipped.shape {
            egui::Shape::Mesh(mesh) => mesh.vertices.len() / 4,
            _ => 0,
        });
        let tokens = dots.max().unwrap_or(0);
        std::hint::black_box(self.ctx.tessellate(output.shapes, 1.0));
        (start.elapsed(), tokens)
    }

    /// Draws frames at a screen's pace until the engine has caught up.
    fn settle(&mut self) {
        while (self.frame(), self.bench.settled_step()).1.is_none() {
            std::thread::sleep(Duration::from_millis(16));
        }
    }
}

fn timed<T>(name: &str, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    println!("{name:<52}{:>10.1} ms", 1e3 * start.elapsed().as_secs_f64());
    result
}

fn frames(name: &str, window: &mut Window) {
    let frame = |_| {
        let frame = window.frame();
        window.settle();
        frame
    };
    let (mut times, tokens): (Vec<_>, Vec<_>) = (0..240).map(frame).unzip();
    times.sort();
    let [median, slow] = [120, 228].map(|place| 1e3 * times[place].as_secs_f64());
    let tokens = tokens.iter().sum::<usize>() / tokens.len();
    println!("{name:<52}{median:>10.1} ms (95%: {slow:.1} ms; {tokens} tokens drawn)");
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for count in [400, 4000] {
        let (scene, size) = (
            Scene::parse(lines(count), None).map_err(|problem| problem.message)?,
            5 * count,
        );
        let laid_out = timed(&format!("automatic layout of {size} elements"), || Diagram::of(&scene));
        timed(&format!("SVG of {size} elements"), || laid_out.to_svg(&Palette::LIGHT));
        let (folder, xml) = (tempfile::tempdir()?, diagram(size / 3));
        timed(&format!("saving {size} elements"), || {
            file::replace(&folder.path().join("a.ron"), &scene.text)
        })?;
        timed(&format!("import of {size} elements, with trial runs"), || {
            flowgate::import::from_xml(&xml)
        })?;
    }

    let mut window = Window::new(&lines(400));
    let ctx = window.ctx.clone();
    window.bench.run(Command::Tidy, &ctx);
    window.bench.edit(None, |editor| editor.rename(0, "a0", "first"));
    timed("an edit of 2000 elements", || {
        window.bench.edit(None, |editor| editor.rename(0, "first", "a0"))
    });
    window.bench.run(Command::Play, &ctx);
    frames("a frame of 2000 elements, all in view", &mut window);
    window.bench.run(Command::ActualSize, &ctx);
    (0..3).for_each(|_| window.bench.run(Command::ZoomOut, &ctx));
    frames("the same at 51%, where there is the most text", &mut window);

    let long = include_str!("../scenes/erlang_c.ron").replace("steps: 20000", "steps: 3000000");
    let model = Model::from_ron(&long).map_err(|problems| problems[0].message.clone())?;
    timed("a long run, through the library", || Simulation::new(model).finish())?;
    let mut window = Window::new(&long);
    timed("the same run, to its end in the app", || {
        window.bench.run(Command::RunToEnd, &ctx);
        window.settle();
    });
    Ok(())
}
