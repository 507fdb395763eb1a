//! First-in, first-out mailboxes of four letters, for every agent in every lane.
//!
//! Evolved programs post dozens of letters a turn, so a mailbox is bit-sliced: one 128-bit value holds one bit for
//! each of its 4 slots in each of 32 lanes, and a post is a few operations on it without a branch.

use fearless_simd::prelude::*;
use fearless_simd::u32x4;

use crate::arena::Sent;
use crate::lanes::{Lanes, MAX_LANES, Mask, Vec2};
use crate::program::Value;

/// How many letters a mailbox holds.
pub const MAILBOX_SLOTS: usize = 4;

/// The sort of a letter, from 0 to 3: the `kind` of its post's port. Only sort 0 carries a value.
pub type Letter = u16;

/// A lane mask for each slot, the oldest first.
type Slots<L> = u32x4<<L as Lanes>::Simd>;

#[derive(Clone, Copy)]
struct Queue<L: Lanes> {
    held: Slots<L>,
    /// The two bits of each letter's sort.
    sort: [Slots<L>; 2],
}

/// The values of the letters in one mailbox in one lane.
#[derive(Clone, Copy, Default)]
struct Ring {
    values: [Vec2<f32>; MAILBOX_SLOTS],
    read: u8,
    written: u8,
}

impl Ring {
    #[inline(always)]
    fn write(&mut self, value: Vec2<f32>) {
        self.values[usize::from(self.written) % MAILBOX_SLOTS] = value;
        self.written = self.written.wrapping_add(1);
    }
}

/// The letters that one read took.
pub struct Mail {
    /// The lanes that had one.
    pub lanes: Mask,
    sort: [Mask; 2],
}

impl Mail {
    /// The lanes in which the letter was of this sort.
    #[inline(always)]
    pub fn of(&self, letter: Letter) -> Mask {
        let bit = |i: usize| if letter >> i & 1 == 1 { self.sort[i] } else { !self.sort[i] };
        self.lanes & bit(0) & bit(1)
    }
}

#[derive(Clone)]
struct Mailbox<L: Lanes> {
    queue: Queue<L>,
    /// The lanes in which its owner may yet read.
    reading: Mask,
    rings: Box<[Ring; MAX_LANES]>,
}

/// The mailboxes of all agents.
pub struct Mailboxes<L: Lanes> {
    lanes: L,
    boxes: Vec<Mailbox<L>>,
}

impl<L: Lanes> Mailboxes<L> {
    /// Mailboxes for this many agents, none of whom reads.
    pub fn new(lanes: L, agents: usize) -> Self {
        let mailbox = Mailbox { queue: Queue::empty(lanes), reading: Mask::NONE, rings: Box::default() };
        Self { lanes, boxes: vec![mailbox; agents] }
    }

    /// Empties an agent's mailbox for a new episode.
    #[inline(always)]
    pub fn reset(&mut self, agent: usize, reading: Mask) {
        let mailbox = &mut self.boxes[agent];
        (mailbox.queue, mailbox.reading) = (Queue::empty(self.lanes), reading);
        for ring in mailbox.rings.iter_mut() {
            ring.read = ring.written;
        }
    }

    /// Notes that from now on an agent reads only in these lanes.
    #[inline(always)]
    pub fn keep_reading(&mut self, agent: usize, lanes: Mask) {
        self.boxes[agent].reading &= lanes;
    }

    /// The lanes in which a letter for this agent would be stored.
    #[inline(always)]
    pub fn room(&self, agent: usize) -> Mask {
        let mailbox = &self.boxes[agent];
        mailbox.reading & !Mask(mailbox.queue.held[MAILBOX_SLOTS - 1])
    }

    /// Delivers a turn's posts to one agent. `addressed` has the lanes in which each address means that agent. A letter
    /// that meets a full mailbox is dropped.
    #[inline(always)]
    pub fn deliver(&mut self, agent: usize, addressed: &[Mask], sent: &Sent<L>) {
        let mailbox = &mut self.boxes[agent];
        if mailbox.queue.push_all::<false>(addressed, sent, &mut mailbox.rings).is_none() {
            mailbox.queue.push_all::<true>(addressed, sent, &mut mailbox.rings);
        }
    }

    /// Delivers one letter in one lane, unless the mailbox is full.
    pub fn put(&mut self, agent: usize, lane: usize, letter: Letter, value: Vec2<f32>) {
        let Mailbox { queue, rings, .. } = &mut self.boxes[agent];
        let Some(slot) = (0..MAILBOX_SLOTS).find(|&slot| !Mask(queue.held[slot]).has(lane)) else { return };
        queue.held[slot] |= 1 << lane;
        for (bit, slots) in queue.sort.iter_mut().enumerate() {
            slots[slot] |= u32::from(letter >> bit & 1) << lane;
        }
        if letter == 0 {
            rings[lane].write(value);
        }
    }

    /// Takes an agent's oldest letter in those of `lanes` that have one. Follow it with [`open`](Self::open).
    #[inline(always)]
    pub fn take(&mut self, agent: usize, lanes: Mask) -> Mail {
        let queue = &mut self.boxes[agent].queue;
        let mail = Mail { lanes: lanes & Mask(queue.held[0]), sort: [Mask(queue.sort[0][0]), Mask(queue.sort[1][0])] };
        let [low, high] = &mut queue.sort;
        for slots in [&mut queue.held, low, high] {
            *slots ^= (*slots ^ slots.shift_elements_left::<1>(0)) & lanes.0;
        }
        mail
    }

    /// Writes the tidied value of each letter that carries one to its lane of `out`.
    #[inline(always)]
    pub fn open(&mut self, agent: usize, mail: &Mail, out: &mut Value<L>) {
        let lanes = mail.of(0);
        if lanes.any() {
            let rings = &mut self.boxes[agent].rings;
            for lane in lanes {
                let ring = &mut rings[lane];
                out.set(lane, ring.values[usize::from(ring.read) % MAILBOX_SLOTS]);
                ring.read = ring.read.wrapping_add(1);
            }
            *out = out.tidy();
        }
    }
}

impl<L: Lanes> Queue<L> {
    #[inline(always)]
    fn empty(lanes: L) -> Self {
        let none = u32x4::splat(lanes.simd(), 0);
        Self { held: none, sort: [none; 2] }
    }

    /// Appends each post in the lanes that have room. Values seldom land, so the loop is first tried without `VALUES`,
    /// which needs no branch. If one would have landed, that try changes nothing and gives `None`.
    #[inline(always)]
    fn push_all<const VALUES: bool>(
        &mut self,
        addressed: &[Mask],
        sent: &Sent<L>,
        rings: &mut [Ring; MAX_LANES],
    ) -> Option<()> {
        const NO: [u32; 4] = [0; 4];
        const YES: [u32; 4] = [u32::MAX; 4];
        const SORT_BITS: [[[u32; 4]; 2]; 4] = [[NO, NO], [YES, NO], [NO, YES], [YES, YES]];
        let Self { mut held, sort: [mut low, mut high] } = *self;
        for post in sent.posts() {
            let lanes = sent.lanes(post) & addressed[usize::from(post.port.index)];
            let landed = held.shift_elements_right::<1>(u32::MAX) & !held & lanes.0;
            let bits = &SORT_BITS[usize::from(post.port.kind) % 4];
            held |= landed;
            low |= landed & u32x4::load_array_ref(held.token(), &bits[0]);
            high |= landed & u32x4::load_array_ref(held.token(), &bits[1]);
            if VALUES && post.port.kind == 0 {
                let value = sent.value(post);
                for lane in Mask(landed[0] | landed[1] | landed[2] | landed[3]) {
                    rings[lane].write(value.get(lane));
                }
            }
        }
        if !VALUES && (held & !self.held & !low & !high).simd_ne(0).any_true() {
            return None;
        }
        *self = Self { held, sort: [low, high] };
        Some(())
    }
}
