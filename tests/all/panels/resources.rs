//! What resources and the objects on them are doing.

use egui_kittest::kittest::Queryable;

use super::window::*;

/// The saw cuts from 0 to 1 and from 1 to 2, and then waits for the drill, which is busy from 1 on.
const LINE: &str = r#"(
    run: (steps: 10),
    resources: {"saw": (), "drill": ()},
    blocks: {
        "in": Source(at: [0, 0]),
        "cut": Service(resource: "saw", time: 1, blocking: true),
        "bore": Service(resource: "drill", time: 99, queue_limit: 0),
        "out": Sink(),
    },
)"#;

#[test]
fn the_inspector_divides_the_time_of_a_blocked_machine_and_lists_what_blocks_it() {
    let mut window = window(LINE);
    press(&mut window, "Run to end");
    click_on(&mut window, "saw");
    assert!(shows("How its time divides")(&window) && shows("20.0%")(&window) && shows("80.0%")(&window));
    window.get_by_label_contains("#2").click();
    until(&mut window, |window| window.query_by_label("blocked").is_some());
}

#[test]
fn an_unfolded_stack_of_machines_says_which_is_down_and_which_is_off_shift() {
    let mut window = window(
        r#"(
            run: (steps: 10),
            resources: {"machine": (
                each: 3,
                capacity: "each.index == 2 ? 0 : 1",
                failures: (uptime: "each.index == 1 ? 5 : 99", downtime: 99),
            )},
        )"#,
    );
    press(&mut window, "Run to end");
    press(&mut window, "Unfold machine");
    for card in ["machine.0: 0.0%", "machine.1: down", "machine.2: off shift"] {
        assert!(shows(card)(&window), "{card}");
    }
}
