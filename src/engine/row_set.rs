//! A set of rows that gives them back in order, at a cost that does not grow with the rows that are not in it.

#[derive(Default)]
pub(super) struct RowSet {
    words: Vec<u64>,
    /// One bit for each word that is not empty.
    summary: Vec<u64>,
    /// How many those are.
    used_words: usize,
}

impl RowSet {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.used_words == 0
    }

    pub fn contains(&self, row: u32) -> bool {
        self.words
            .get(row as usize / 64)
            .is_some_and(|word| word >> (row % 64) & 1 == 1)
    }

    #[inline]
    pub fn insert(&mut self, row: u32) {
        self.insert_bits(row as usize / 64, 1 << (row % 64));
    }

    #[inline]
    fn insert_bits(&mut self, word: usize, bits: u64) {
        if word >= self.words.len() {
            self.make_room_for(word);
        }
        self.used_words += usize::from(self.words[word] == 0);
        self.words[word] |= bits;
        self.summary[word / 64] |= 1 << (word % 64);
    }

    #[cold]
    fn make_room_for(&mut self, word: usize) {
        self.words.resize(word + 1, 0);
        self.summary.resize(word / 64 + 1, 0);
    }

    #[inline]
    pub fn remove(&mut self, row: u32) {
        if self.contains(row) {
            self.keep_bits(row as usize / 64, !(1 << (row % 64)));
        }
    }

    /// Takes all other rows out of a word that is not empty.
    #[inline]
    fn keep_bits(&mut self, word: usize, bits: u64) {
        self.words[word] &= bits;
        if self.words[word] == 0 {
            self.used_words -= 1;
            self.summary[word / 64] &= !(1 << (word % 64));
        }
    }

    /// The first row from this one on.
    #[inline]
    pub fn first_from(&self, row: u32) -> Option<u32> {
        if self.is_empty() {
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

    #[inline]
    fn take_first(&mut self) -> Option<u32> {
        let word = first_bit(&self.summary, 0)?;
        let bits = self.words[word];
        self.keep_bits(word, bits - 1);
        Some(word as u32 * 64 + bits.trailing_zeros())
    }

    /// The first rows that share a word, from the word that starts with this row on.
    #[inline]
    pub fn word_from(&self, row: u32) -> Option<Word> {
        let word = self.first_from(row)? / 64;
        Some(Word {
            first: word * 64,
            bits: self.words[word as usize],
        })
    }

    pub fn insert_word(&mut self, word: Word) {
        self.insert_bits(word.first as usize / 64, word.bits);
    }

    /// Takes out the first rows, as many as share a word.
    #[inline]
    pub fn pop_word(&mut self) -> Option<Word> {
        if self.is_empty() {
            return None;
        }
        let word = first_bit(&self.summary, 0)?;
        let bits = self.words[word];
        self.keep_bits(word, 0);
        Some(Word {
            first: word as u32 * 64,
            bits,
        })
    }

    /// Adds the rows of another set.
    #[inline]
    pub fn extend(&mut self, other: &Self) {
        if !other.is_empty() {
            self.add_words_of(other);
        }
    }

    fn add_words_of(&mut self, other: &Self) {
        for (index, bits) in other.summary.iter().enumerate() {
            let words = Word {
                first: index as u32 * 64,
                bits: *bits,
            };
            words.for_each(|word| self.insert_bits(word as usize, other.words[word as usize]));
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> {
        std::iter::successors(self.first_from(0), |row| self.first_from(row + 1))
    }

    pub fn clear(&mut self) {
        while self.pop_word().is_some() {}
    }
}

/// Some of 64 neighbouring rows, in order.
pub(super) struct Word {
    first: u32,
    bits: u64,
}

impl Word {
    /// The row with which the next word starts.
    #[inline]
    pub fn end(&self) -> u32 {
        self.first + 64
    }
}

impl Iterator for Word {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        let bits = std::num::NonZero::new(self.bits)?;
        self.bits &= self.bits - 1;
        Some(self.first + bits.trailing_zeros())
    }
}

#[inline]
fn first_bit(words: &[u64], from: usize) -> Option<usize> {
    let mut word = from / 64;
    let mut bits = words.get(word)? & (u64::MAX << (from % 64));
    while bits == 0 {
        word += 1;
        bits = *words.get(word)?;
    }
    Some(word * 64 + bits.trailing_zeros() as usize)
}
