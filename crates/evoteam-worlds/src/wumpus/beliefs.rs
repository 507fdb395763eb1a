//! What an agent believes of the rooms, as sets of bits, so that a question about all rooms takes one operation.

/// Beliefs about 64 rooms, a bit for each.
#[derive(Clone, Copy, Debug, Default)]
pub struct RoomSets {
    pub searched: u64,
    pub empty: u64,
    pub danger: u64,
    pub safe: u64,
    /// A piece of gold is known to lie in the room.
    pub gold: u64,
    /// Another carrier is exploring the room.
    pub claimed: u64,
}

impl RoomSets {
    pub fn threatened(&self) -> u64 {
        self.danger & !self.safe
    }

    pub fn candidates(&self) -> u64 {
        !(self.searched | self.empty | self.threatened())
    }

    pub fn unclaimed(&self) -> u64 {
        self.candidates() & !self.claimed
    }
}

#[derive(Clone, Debug, Default)]
pub struct Beliefs(Vec<RoomSets>);

impl Beliefs {
    /// Resets to no knowledge of this many rooms. The spare bits count as searched, so that they are never candidates.
    pub fn reset(&mut self, rooms: usize) {
        self.0.clear();
        self.0.resize(rooms / 64, RoomSets::default());
        self.0.push(RoomSets { searched: u64::MAX << (rooms % 64), ..RoomSets::default() });
    }

    /// Whether a room is in a set.
    #[inline]
    pub fn has(&self, room: usize, set: impl Fn(&RoomSets) -> u64) -> bool {
        set(&self.0[room / 64]) >> (room % 64) & 1 == 1
    }

    /// Whether any room is in a set.
    #[inline]
    pub fn any(&self, set: impl Fn(&RoomSets) -> u64) -> bool {
        self.0.iter().any(|sets| set(sets) != 0)
    }

    /// Puts a room into a set or takes it out, and says whether that is a change.
    #[inline]
    pub fn put(&mut self, room: usize, set: impl Fn(&mut RoomSets) -> &mut u64, inside: bool) -> bool {
        let bits = set(&mut self.0[room / 64]);
        let change = (*bits ^ u64::from(inside) << (room % 64)) & 1 << (room % 64);
        *bits ^= change;
        change != 0
    }

    /// Puts a room into a set, and says whether it is new there.
    #[inline]
    pub fn mark(&mut self, room: usize, set: impl Fn(&mut RoomSets) -> &mut u64) -> bool {
        self.put(room, set, true)
    }

    /// The rooms of a set.
    #[inline]
    pub fn rooms(&self, set: impl Fn(&RoomSets) -> u64) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(move |(word, sets)| {
            let mut bits = set(sets);
            std::iter::from_fn(move || {
                let lowest = (bits != 0).then(|| 64 * word + bits.trailing_zeros() as usize);
                bits &= bits.wrapping_sub(1);
                lowest
            })
        })
    }
}
