//! Families: an object and the copies that a `Split` has made of it. Each lies inside the family that the object was in.

/// Past this depth, copies join the innermost family, so that a `Split` in an endless loop costs no more each time.
const MAX_DEPTH: u8 = 64;

/// A family's place in [`Families`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct FamilyId(u32);

#[derive(Clone, Copy)]
struct Family {
    outer: Option<FamilyId>,
    depth: u8,
    /// The objects that it has ever had, less those that a `Join` has merged away.
    size: u64,
    /// The living objects and the families directly in it. With none left, its row is free.
    users: u32,
}

/// The families that have a living object.
#[derive(Default)]
pub(super) struct Families {
    rows: Vec<Family>,
    free: Vec<FamilyId>,
}

impl Families {
    pub fn clear(&mut self) {
        self.rows.clear();
        self.free.clear();
    }

    fn row(&mut self, id: FamilyId) -> &mut Family {
        &mut self.rows[id.0 as usize]
    }

    /// A family and those around it, from the inside out.
    fn outward(&self, id: FamilyId) -> impl Iterator<Item = (FamilyId, &Family)> {
        let entry = |id: FamilyId| (id, &self.rows[id.0 as usize]);
        std::iter::successors(Some(entry(id)), move |(_, family)| family.outer.map(entry))
    }

    /// Gives the family of an object and its new copies, where `family` is the one that it was in.
    #[inline]
    pub fn split(&mut self, mut family: Option<FamilyId>, copies: u64) -> FamilyId {
        while let Some(lone) = family.filter(|id| self.row(*id).size == 1) {
            family = self.row(lone).outer;
            family.into_iter().for_each(|outer| self.row(outer).users += 1);
            self.leave(lone);
        }
        let depth = family.map_or(0, |id| self.row(id).depth);
        let own = match family {
            Some(innermost) if depth == MAX_DEPTH => innermost,
            // The new family takes the object's place among the outer one's users.
            outer => self.add(Family {
                outer,
                depth: depth + 1,
                size: 1,
                users: 1,
            }),
        };
        self.row(own).users += copies as u32;
        self.resize(own, |size| size + copies);
        own
    }

    #[inline]
    fn add(&mut self, family: Family) -> FamilyId {
        let Some(id) = self.free.pop() else {
            self.rows.push(family);
            return FamilyId(self.rows.len() as u32 - 1);
        };
        *self.row(id) = family;
        id
    }

    #[inline]
    fn resize(&mut self, innermost: FamilyId, change: impl Fn(u64) -> u64) {
        let mut next = Some(innermost);
        while let Some(id) = next {
            let family = self.row(id);
            family.size = change(family.size);
            next = family.outer;
        }
    }

    /// Notes that a `Join` merges an object of this family away.
    #[inline]
    pub fn merge_away(&mut self, id: FamilyId) {
        self.resize(id, |size| size - 1);
    }

    /// Notes that an object of this family has ended.
    #[inline]
    pub fn leave(&mut self, id: FamilyId) {
        let mut next = Some(id);
        while let Some(id) = next {
            let family = self.row(id);
            family.users -= 1;
            if family.users > 0 {
                return;
            }
            next = family.outer;
            self.free.push(id);
        }
    }

    /// The innermost family of at least this size around an object, or else the outermost.
    #[inline]
    pub fn innermost_of_size(&self, id: FamilyId, size: u64) -> FamilyId {
        let found = self
            .outward(id)
            .find(|(_, family)| family.size >= size || family.outer.is_none());
        found.map_or(id, |(id, _)| id)
    }

    pub fn outermost(&self, id: FamilyId) -> FamilyId {
        self.innermost_of_size(id, u64::MAX)
    }
}
