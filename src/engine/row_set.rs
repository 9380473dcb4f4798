//! A set of rows that gives them back in order, at a cost that does not grow with the rows that are not in it.

#[derive(Default)]
pub(super) struct RowSet {
    words: Vec<u64>,
    /// One bit for each word that is not empty.
    summary: Vec<u64>,
    len: usize,
}

impl RowSet {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn contains(&self, row: u32) -> bool {
        self.words
            .get(row as usize / 64)
            .is_some_and(|word| word >> (row % 64) & 1 == 1)
    }

    #[inline]
    pub fn insert(&mut self, row: u32) {
        let (word, bit) = (row as usize / 64, 1 << (row % 64));
        if word >= self.words.len() {
            self.words.resize(word + 1, 0);
            self.summary.resize(word / 64 + 1, 0);
        }
        self.len += usize::from(self.words[word] & bit == 0);
        self.words[word] |= bit;
        self.summary[word / 64] |= 1 << (word % 64);
    }

    #[inline]
    pub fn remove(&mut self, row: u32) {
        if self.contains(row) {
            let word = row as usize / 64;
            self.len -= 1;
            self.words[word] &= !(1 << (row % 64));
            self.summary[word / 64] &= !(u64::from(self.words[word] == 0) << (word % 64));
        }
    }

    /// The first row from this one on.
    #[inline]
    pub fn first_from(&self, row: u32) -> Option<u32> {
        if self.len == 0 {
            return None;
        }
        let word = row as usize / 64;
        match self.words.get(word)? >> (row % 64) {
            0 => first_bit(&self.summary, word + 1).map(|word| word as u32 * 64 + self.words[word].trailing_zeros()),
            bits => Some(row + bits.trailing_zeros()),
        }
    }

    #[inline]
    pub fn pop_first(&mut self) -> Option<u32> {
        if self.is_empty() { None } else { self.take_first() }
    }

    fn take_first(&mut self) -> Option<u32> {
        let row = self.first_from(0)?;
        self.remove(row);
        Some(row)
    }

    pub fn clear(&mut self) {
        while self.pop_first().is_some() {}
    }
}

fn first_bit(words: &[u64], from: usize) -> Option<usize> {
    let mut word = from / 64;
    let mut bits = words.get(word)? & (u64::MAX << (from % 64));
    while bits == 0 {
        word += 1;
        bits = *words.get(word)?;
    }
    Some(word * 64 + bits.trailing_zeros() as usize)
}
