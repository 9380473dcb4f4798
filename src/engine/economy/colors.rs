//! The colours of the tokens in a pool, in the order in which they came.

use smallvec::SmallVec;

use super::{dust, falls_short, whole_tokens};
use crate::formula::{Stream, binomial, weighted_index};
use crate::model::ColorId;

/// Amounts of colours, in the order in which they were taken.
pub(super) type Parts = SmallVec<[(ColorId, f64); 4]>;

/// Up to this many shuffled tokens are drawn one by one, and so come in random order.
const FEW_TOKENS: f64 = 64.0;

/// A stack for each colour, so that asking for one colour never digs through the others.
#[derive(Default)]
pub(super) struct Stacks {
    stacks: Vec<Stack>,
    /// Numbers the layers of all stacks, so that the newest can be told.
    layers: u64,
    /// What has come in this step, and cannot be given on yet.
    pub arriving: Vec<(ColorId, f64)>,
}

#[derive(Default)]
struct Stack {
    count: f64,
    /// Each layer's number and amount.
    layers: Vec<(u64, f64)>,
}

impl Stacks {
    pub fn count(&self, color: ColorId) -> f64 {
        self.stacks.get(color.0 as usize).map_or(0.0, |stack| stack.count)
    }

    fn newest(&self) -> Option<ColorId> {
        let tops = self
            .stacks
            .iter()
            .zip(0..)
            .filter_map(|(stack, color)| Some((stack.layers.last()?.0, color)));
        tops.max().map(|(_, color)| ColorId(color))
    }

    pub fn push(&mut self, color: ColorId, amount: f64) {
        let is_on_top = self.newest() == Some(color);
        self.stacks
            .resize_with(self.stacks.len().max(color.0 as usize + 1), Stack::default);
        self.layers += 1;
        let stack = &mut self.stacks[color];
        stack.count += amount;
        match stack.layers.last_mut() {
            Some(top) if is_on_top => top.1 += amount,
            _ => stack.layers.push((self.layers, amount)),
        }
    }

    /// Takes up to an amount from the newest layer, or from the newest of one colour.
    fn take_newest(&mut self, only: Option<ColorId>, most: f64) -> Option<(ColorId, f64)> {
        let color = only.or_else(|| self.newest())?;
        let stack = self.stacks.get_mut(color.0 as usize)?;
        let top = stack.layers.last_mut()?;
        let taken = top.1.min(most);
        top.1 -= taken;
        if top.1 <= dust(taken) {
            stack.layers.pop();
        }
        stack.count = if stack.layers.is_empty() {
            0.0
        } else {
            stack.count - taken
        };
        Some((color, taken))
    }

    /// Takes an amount: with a stream at random, and otherwise the newest of one colour or of any.
    pub fn take(&mut self, only: Option<ColorId>, amount: f64, shuffle: Option<&mut Stream>) -> Parts {
        let mut parts = Parts::new();
        if let Some(stream) = shuffle {
            self.take_at_random(whole_tokens(amount), stream, &mut parts);
        }
        let taken: f64 = parts.iter().map(|part| part.1).sum();
        let left = self.take_into(only, amount - taken, &mut parts);
        // A trader's shuffled input may have taken the colour that a later one counted on.
        if self.take_into(None, if left > dust(amount) { left } else { 0.0 }, &mut parts) > dust(amount)
            || parts.is_empty()
        {
            parts.push((only.unwrap_or(ColorId::NONE), left));
        }
        parts
    }

    /// Takes the newest tokens up to an amount, and gives what is missing.
    fn take_into(&mut self, only: Option<ColorId>, amount: f64, parts: &mut Parts) -> f64 {
        let mut left = amount;
        while left > dust(amount)
            && let Some(part) = self.take_newest(only, left)
        {
            left -= part.1;
            parts.push(part);
        }
        left
    }

    /// Takes whole tokens without replacement, each as likely as any other.
    fn take_at_random(&mut self, mut tokens: f64, stream: &mut Stream, parts: &mut Parts) {
        let mut counts: SmallVec<[f64; 8]> = self.stacks.iter().map(|stack| whole_tokens(stack.count)).collect();
        // Think of the pile as shuffled, and cut it at a random point near its middle. If the top part is no more than is
        // wanted, all of it is taken, and otherwise the bottom part is out of the running. Each cut halves the work.
        while tokens > FEW_TOKENS && counts.iter().sum::<f64>() > 0.0 {
            let tops: SmallVec<[f64; 8]> = counts.iter().map(|count| binomial(*count, 0.5, stream)).collect();
            let top: f64 = tops.iter().sum();
            if top > tokens {
                counts = tops;
                continue;
            }
            tokens -= top;
            for (color, top) in tops.into_iter().enumerate() {
                counts[color] -= top;
                self.take_into(Some(ColorId(color as u32)), top, parts);
            }
        }
        while tokens > 0.0
            && let Ok(color) = weighted_index(counts.iter().copied(), stream)
        {
            counts[color] -= 1.0;
            tokens -= 1.0;
            self.take_into(Some(ColorId(color as u32)), 1.0, parts);
        }
    }

    /// The first of some requests that cannot be met after those before it. It takes the tokens, and puts them back.
    pub fn first_unmet(&mut self, requests: &[(Option<ColorId>, f64)]) -> Option<usize> {
        let mut undo = Vec::new();
        let unmet = requests.iter().position(|&(only, amount)| {
            let mut got = 0.0;
            while falls_short(got, amount) {
                let Some(color) = only.or_else(|| self.newest()) else {
                    return true;
                };
                let stack = self.stacks.get(color.0 as usize);
                let Some((stack, top)) = stack.and_then(|stack| Some((stack, *stack.layers.last()?))) else {
                    return true;
                };
                undo.push((color, stack.count, stack.layers.len() - 1, top));
                got += self
                    .take_newest(Some(color), amount - got)
                    .map_or(0.0, |(_, taken)| taken);
            }
            false
        });
        for (color, count, layers_below, top) in undo.into_iter().rev() {
            let stack = &mut self.stacks[color];
            stack.count = count;
            stack.layers.truncate(layers_below);
            stack.layers.push(top);
        }
        unmet
    }

    /// Adds what has arrived, and then removes the newest tokens, or adds the pool's own, to reach a total.
    #[inline(never)]
    pub fn settle(&mut self, total: f64, own: ColorId) {
        let mut arriving = std::mem::take(&mut self.arriving);
        arriving
            .drain(..)
            .filter(|(_, amount)| *amount > 0.0)
            .for_each(|(color, amount)| self.push(color, amount));
        self.arriving = arriving;
        let mut excess = self.stacks.iter().map(|stack| stack.count).sum::<f64>() - total;
        if excess < -dust(total) {
            self.push(own, -excess);
        }
        while let Some((_, taken)) = (excess > dust(total)).then(|| self.take_newest(None, excess)).flatten() {
            excess -= taken;
        }
    }
}
