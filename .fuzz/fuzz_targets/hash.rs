//! The input is a HASH `init.json`, and after a form feed its `globals.json`.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (init, globals) = input
        .split_once('\u{c}')
        .map_or((input, None), |(init, globals)| (init, Some(globals)));
    if let Ok(imported) = flowgate::import::from_hash(init, globals) {
        flowgate_fuzz::load_and_run(&imported.text);
    }
});
