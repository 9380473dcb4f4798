//! The input is a scene's text.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| flowgate_fuzz::load_and_run(input));
