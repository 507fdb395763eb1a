//! First-in, first-out mailboxes of four letters, for every agent in every lane.
//!
//! Evolved programs post dozens of letters a turn, so a mailbox is bit-sliced: one 128-bit value holds one bit for
//! each of its 4 slots in each of 32 lanes, and a post is a few operations on it without a branch.

use fearless_simd::prelude::*;
use fearless_simd::u32x4;

use crate::arena::Sent;
use crate::lanes::{Ints, Lanes, MAX_LANES, Mask, Vec2};
use crate::program::{Post, Value};

const SLOTS: usize = 4;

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
    values: [Vec2<f32>; SLOTS],
    read: u8,
    written: u8,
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

/// The mailboxes of all agents.
pub struct Mailboxes<L: Lanes> {
    lanes: L,
    queues: Vec<Queue<L>>,
    rings: Vec<[Ring; MAX_LANES]>,
    /// The lanes in which each agent may yet read. Letters for the others are not stored.
    reading: Vec<Mask>,
    /// The lanes in which each agent is the recipient of the letters that are being delivered.
    addressed: Vec<Mask>,
}

impl<L: Lanes> Mailboxes<L> {
    /// Mailboxes for this many agents, none of whom reads.
    #[inline(always)]
    pub fn new(lanes: L, agents: usize) -> Self {
        Self {
            lanes,
            queues: vec![Queue::empty(lanes); agents],
            rings: vec![[Ring::default(); MAX_LANES]; agents],
            reading: vec![Mask::NONE; agents],
            addressed: vec![Mask::NONE; agents],
        }
    }

    /// Empties an agent's mailbox for a new episode.
    #[inline(always)]
    pub fn reset(&mut self, agent: usize, reading: Mask) {
        self.queues[agent] = Queue::empty(self.lanes);
        self.reading[agent] = reading;
        for ring in &mut self.rings[agent] {
            ring.read = ring.written;
        }
    }

    /// Notes that from now on an agent reads only in these lanes.
    #[inline(always)]
    pub fn keep_reading(&mut self, agent: usize, lanes: Mask) {
        self.reading[agent] &= lanes;
    }

    /// The lanes in which a letter from `sender` could reach anyone.
    #[inline(always)]
    pub fn room(&self, sender: usize) -> Mask {
        let mut room = Mask::NONE;
        for (agent, (queue, &reading)) in self.queues.iter().zip(&self.reading).enumerate() {
            room |= if agent == sender { Mask::NONE } else { reading & !Mask(queue.held[SLOTS - 1]) };
        }
        room
    }

    /// Delivers posts, in order, that all have the same recipient: the agent numbered `to`, lane by lane. A letter that
    /// meets a full mailbox, or that is for the sender itself, is dropped.
    #[inline(always)]
    pub fn deliver(&mut self, sender: usize, to: Ints<L>, posts: &[Post], sent: &Sent<L>) {
        let simd = self.lanes.simd();
        let mut queue = Queue::<L> { held: u32x4::splat(simd, u32::MAX), ..Queue::empty(self.lanes) };
        for (agent, ((own, &reading), addressed)) in
            self.queues.iter().zip(&self.reading).zip(&mut self.addressed).enumerate()
        {
            *addressed = if agent == sender { Mask::NONE } else { to.is(agent as i32).mask() & reading };
            queue.held &= own.held | !addressed.0;
        }
        for post in posts {
            let landed = queue.push(post.port.kind, sent.lanes(post));
            if post.port.kind == 0 {
                let value = sent.value(post);
                for lane in Mask(landed[0] | landed[1] | landed[2] | landed[3]) {
                    let ring = &mut self.rings[to.get(lane) as usize][lane];
                    ring.values[usize::from(ring.written) % SLOTS] = value.get(lane);
                    ring.written = ring.written.wrapping_add(1);
                }
            }
        }
        for (own, addressed) in self.queues.iter_mut().zip(&self.addressed) {
            own.held |= queue.held & addressed.0;
            own.sort[0] |= queue.sort[0] & addressed.0;
            own.sort[1] |= queue.sort[1] & addressed.0;
        }
    }

    /// Takes an agent's oldest letter in those of `lanes` that have one. Follow it with [`open`](Self::open).
    #[inline(always)]
    pub fn take(&mut self, agent: usize, lanes: Mask) -> Mail {
        let queue = &mut self.queues[agent];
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
            let rings = &mut self.rings[agent];
            for lane in lanes {
                let ring = &mut rings[lane];
                out.set(lane, ring.values[usize::from(ring.read) % SLOTS]);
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

    /// Appends a letter in those of `lanes` that have room, and returns where it landed.
    #[inline(always)]
    fn push(&mut self, letter: Letter, lanes: Mask) -> Slots<L> {
        const SORT_BITS: [[u32; 2]; 4] = [[0, 0], [u32::MAX, 0], [0, u32::MAX], [u32::MAX, u32::MAX]];
        let landed = self.held.shift_elements_right::<1>(u32::MAX) & !self.held & lanes.0;
        let [low, high] = SORT_BITS[usize::from(letter) % 4];
        self.held |= landed;
        self.sort[0] |= landed & low;
        self.sort[1] |= landed & high;
        landed
    }
}
