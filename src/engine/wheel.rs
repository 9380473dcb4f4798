//! One level of the calendar's wheel of buckets.

use super::event::Event;

pub(super) const DIGIT_BITS: u32 = 8;
pub(super) const BUCKETS: usize = 1 << DIGIT_BITS;

/// A bit for each bucket that holds events.
#[derive(Clone, Copy, Default)]
pub(super) struct Digits([u64; BUCKETS / 64]);

impl Digits {
    #[inline(always)]
    pub fn first(&self) -> Option<u32> {
        let word = self.0.iter().position(|word| *word != 0)?;
        Some(word as u32 * 64 + self.0[word].trailing_zeros())
    }

    #[inline(always)]
    pub fn remove(&mut self, digit: u32) {
        self.0[digit as usize / 64] &= !(1 << (digit % 64));
    }
}

/// The events that first differ from the calendar's base in one digit of their instant, by that digit.
pub(super) struct Level {
    pub occupied: Digits,
    pub buckets: [Vec<Event>; BUCKETS],
    /// Emptied buckets, so that only as many keep their memory as are in use at once.
    pub spare: Vec<Vec<Event>>,
}

impl Default for Level {
    fn default() -> Self {
        Self {
            occupied: Digits::default(),
            buckets: std::array::from_fn(|_| Vec::new()),
            spare: Vec::new(),
        }
    }
}

impl Level {
    #[inline(always)]
    pub fn push(&mut self, digit: usize, event: Event) {
        let bucket = &mut self.buckets[digit];
        if bucket.len() == bucket.capacity() {
            grow(bucket, &mut self.spare);
        }
        bucket.push(event);
        self.occupied.0[digit / 64] |= 1 << (digit % 64);
    }

    /// Drops events, and gives the number of those that are left.
    pub fn retain(&mut self, keep: impl Fn(&Event) -> bool) -> usize {
        let (mut digits, mut left) = (self.occupied, 0);
        while let Some(digit) = digits.first() {
            digits.remove(digit);
            self.buckets[digit as usize].retain(&keep);
            left += self.buckets[digit as usize].len();
            if self.buckets[digit as usize].is_empty() {
                let bucket = self.take(digit);
                self.spare.push(bucket);
            }
        }
        left
    }

    pub fn take(&mut self, digit: u32) -> Vec<Event> {
        self.occupied.remove(digit);
        std::mem::take(&mut self.buckets[digit as usize])
    }
}

#[cold]
fn grow(bucket: &mut Vec<Event>, spare: &mut Vec<Vec<Event>>) {
    if bucket.capacity() == 0 {
        *bucket = spare.pop().unwrap_or_default();
    }
}
