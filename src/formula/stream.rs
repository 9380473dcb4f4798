//! Seeded random streams, one for each random field.

use rand::SeedableRng;

/// The generator behind every draw.
pub(crate) type Stream = rand::rngs::Xoshiro256PlusPlus;

/// A hash of the names that identify a field. It is FNV-1a, because results must not change with a library's version.
pub(crate) fn stream_key(names: &[&str]) -> u64 {
    let bytes = names.iter().flat_map(|name| name.bytes().chain([0xff]));
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

/// The stream of one field in one run.
pub(crate) fn stream(seed: u64, run: u64, key: u64) -> Stream {
    Stream::seed_from_u64(mix(mix(mix(seed) ^ run) ^ key))
}

/// One round of SplitMix64, so that neighbouring seeds and runs share nothing.
fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}
