//! Copies of the borrowed tables, which let the compiler keep rows in registers.
//!
//! Advance takes its events in one large function, which works on its own copy of [`Sim`]. While nothing points to that
//! copy, the compiler knows that no write moves a table. It then finds each row once, where it would otherwise find it
//! again after every write. So all that this function calls is inlined, or is called on a further copy. A slip costs
//! about a fifth more instructions and changes no result, so `benches/instructions.rs` counts them. The economy calls
//! too much to gain from this.

use super::Sim;

impl Sim<'_> {
    /// Does some work in a function of its own, on a copy of these borrows.
    #[inline(never)]
    pub fn apart<T>(&mut self, work: impl FnOnce(&mut Sim) -> T) -> T {
        let mut copy = self.reborrow();
        // A table that is known to be as long as the model's shares its checks of bounds.
        copy.blocks = &mut copy.blocks[..copy.specs.blocks.len()];
        copy.resources = &mut copy.resources[..copy.specs.resources.len()];
        work(&mut copy)
    }

    /// A copy of these borrows, to call on what is not inlined.
    #[inline(always)]
    pub fn reborrow(&mut self) -> Sim<'_> {
        let Self {
            run,
            objects,
            blocks,
            resources,
            nodes,
            gates,
            links,
            scripts,
            ..
        } = self;
        Sim {
            run,
            objects,
            blocks,
            resources,
            nodes,
            gates,
            links,
            scripts,
            ..*self
        }
    }
}
