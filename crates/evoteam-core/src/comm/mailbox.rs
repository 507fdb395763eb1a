//! First-in, first-out mailboxes of four letters, for every agent in every lane.
//!
//! Evolved programs post dozens of letters a turn, so a mailbox is bit-sliced: one 128-bit value holds one bit for
//! each of its 4 slots in each of 32 lanes, and a post is a few operations on it without a branch. Values are moved only
//! for the few letters that carry one and find room.

use fearless_simd::prelude::*;
use fearless_simd::u32x4;

use crate::lanes::{Bools, Lanes, Mask, Vec2};
use crate::program::{MAILBOX_SLOTS, Sent, Value};

/// The sort of a letter, from 0 to 3: the `kind` of its post's port. Only sort 0 carries a value.
pub type Letter = u16;

/// A lane mask for each slot, the oldest first.
type Slots<L> = u32x4<<L as Lanes>::Simd>;

#[derive(Clone, Copy)]
struct Queue<L: Lanes> {
    /// Letters fill the first slots, so the free ones are the last.
    free: Slots<L>,
    /// The two bits of each letter's sort.
    sort: [Slots<L>; 2],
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
    /// What the letter in each slot carries, if it carries anything.
    values: [Value<L>; MAILBOX_SLOTS],
}

/// The mailboxes of all agents.
pub struct Mailboxes<L: Lanes> {
    lanes: L,
    boxes: Vec<Mailbox<L>>,
    /// The slots that each post of the latest delivery filled.
    landings: Vec<Slots<L>>,
}

impl<L: Lanes> Mailboxes<L> {
    /// Mailboxes for this many agents, none of whom reads.
    pub fn new(lanes: L, agents: usize) -> Self {
        let values = [Value::splat(lanes, Vec2::default()); MAILBOX_SLOTS];
        let mailbox = Mailbox { queue: Queue::empty(lanes), reading: Mask::NONE, values };
        Self { lanes, boxes: vec![mailbox; agents], landings: Vec::new() }
    }

    /// Empties an agent's mailbox for a new episode.
    #[inline(always)]
    pub fn reset(&mut self, agent: usize, reading: Mask) {
        let mailbox = &mut self.boxes[agent];
        (mailbox.queue, mailbox.reading) = (Queue::empty(self.lanes), reading);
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
        mailbox.reading & Mask(mailbox.queue.free[MAILBOX_SLOTS - 1])
    }

    /// Delivers a turn's posts to one agent. `addressed` has the lanes in which each address means that agent. A letter
    /// that meets a full mailbox is dropped.
    #[inline(always)]
    pub fn deliver(&mut self, agent: usize, addressed: &[Mask], sent: Sent<L>) {
        let Mailbox { queue, values, .. } = &mut self.boxes[agent];
        if self.landings.len() < sent.posts().len() {
            self.landings.resize(sent.posts().len(), queue.free);
        }
        let (before, landings) = (queue.free, &mut self.landings[..sent.posts().len()]);
        let mut after = *queue;
        for (post, landed) in sent.posts().iter().zip(&mut *landings) {
            *landed = after.push(post.port.kind, sent.lanes(post) & addressed[usize::from(post.port.index)]);
        }
        *queue = after;

        let with_values = before & !(after.free | after.sort[0] | after.sort[1]);
        if any_of::<L>(with_values) {
            for (post, landed) in sent.posts().iter().zip(&*landings) {
                if any_of::<L>(*landed & with_values) {
                    let value = *sent.value(post);
                    for (slot, &lanes) in values.iter_mut().zip(landed.as_slice()) {
                        slot.assign(Bools::from_mask(self.lanes, Mask(lanes)), value);
                    }
                }
            }
        }
    }

    /// Delivers one letter in one lane, unless the mailbox is full.
    #[inline(always)]
    pub fn put(&mut self, agent: usize, lane: usize, letter: Letter, value: Vec2<f32>) {
        let Mailbox { queue, values, .. } = &mut self.boxes[agent];
        if let Some(slot) = queue.push(letter, Mask(1 << lane)).as_slice().iter().position(|&lanes| lanes != 0) {
            values[slot].set(lane, value);
        }
    }

    /// The sort of an agent's oldest letter, in those of `lanes` that have one.
    #[inline(always)]
    pub fn oldest(&self, agent: usize, lanes: Mask) -> Mail {
        let Queue { free, sort: [low, high] } = &self.boxes[agent].queue;
        Mail { lanes: lanes & !Mask(free[0]), sort: [Mask(low[0]), Mask(high[0])] }
    }

    /// Takes the [oldest](Self::oldest) letters out. The tidied value of each that carries one goes to its lane of `out`.
    #[inline(always)]
    pub fn take(&mut self, agent: usize, mail: &Mail, out: &mut Value<L>) {
        let Mailbox { queue, values, .. } = &mut self.boxes[agent];
        if any_of::<L>(!(queue.free | queue.sort[0] | queue.sort[1]) & mail.lanes.0) {
            out.assign(Bools::from_mask(self.lanes, mail.of(0)), values[0].tidy());
            let taken = Bools::from_mask(self.lanes, mail.lanes);
            for slot in 1..MAILBOX_SLOTS {
                let later = values[slot];
                values[slot - 1].assign(taken, later);
            }
        }
        queue.free |= queue.free.shift_elements_left::<1>(u32::MAX) & mail.lanes.0;
        for slots in &mut queue.sort {
            *slots ^= (*slots ^ slots.shift_elements_left::<1>(0)) & mail.lanes.0;
        }
    }
}

impl<L: Lanes> Queue<L> {
    #[inline(always)]
    fn empty(lanes: L) -> Self {
        let none = u32x4::splat(lanes.simd(), 0);
        Self { free: !none, sort: [none; 2] }
    }

    /// Appends a letter in those of `lanes` that have room, and gives the slots that it filled.
    #[inline(always)]
    fn push(&mut self, letter: Letter, lanes: Mask) -> Slots<L> {
        const NO: [u32; 4] = [0; 4];
        const YES: [u32; 4] = [u32::MAX; 4];
        const SORT_BITS: [[[u32; 4]; 2]; 4] = [[NO, NO], [YES, NO], [NO, YES], [YES, YES]];
        let landed = self.free & lanes.0 & !self.free.shift_elements_right::<1>(0);
        self.free ^= landed;
        for (slots, bits) in self.sort.iter_mut().zip(&SORT_BITS[usize::from(letter) % 4]) {
            *slots |= landed & u32x4::load_array_ref(landed.token(), bits);
        }
        landed
    }
}

#[inline(always)]
fn any_of<L: Lanes>(slots: Slots<L>) -> bool {
    slots.simd_ne(0).any_true()
}
