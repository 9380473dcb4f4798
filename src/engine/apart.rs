use super::Sim;

impl Sim<'_> {
    /// Does some work in a function of its own, on a copy of these borrows.
    #[inline(never)]
    pub fn apart<T>(&mut self, work: impl FnOnce(&mut Sim) -> T) -> T {
        work(&mut self.reborrow())
    }

    /// A copy of these borrows, to call on what is not inlined.
    #[inline(always)]
    pub fn reborrow(&mut self) -> Sim<'_> {
        let Self { run, objects, blocks, resources, nodes, pools, gates, links, scripts, .. } = self;
        Sim { run, objects, blocks, resources, nodes, pools, gates, links, scripts, ..*self }
    }
}
