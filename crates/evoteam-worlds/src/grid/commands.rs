//! Iba's commands (Table 19.3): `Send` and `Receive`, in lanes.

use evoteam_core::comm::{DelayQueue, Letter, Mailboxes};
use evoteam_core::lanes::{Bools, Ints, Lanes, Mask, Vec2};
use evoteam_core::program::{Code, Port, Primitive, Semantics, Sent, Value};

use super::{Cells, Grid, GridAgents, first_direction};

const VECTOR: Letter = 0;
const STOP: Letter = 1;
const RANDOM: Letter = 2;
const YIELD: Letter = 3;

/// The topic of each kind of message.
pub const COMMAND_TOPICS: &[&str] = &["vector", "stop", "random", "yield"];

const RECEIVE: &str = "Takes the oldest of at most four waiting messages. `vector` answers its value, tidied; `stop` \
    (0, 0); `random` a step in a random direction; `yield` a step to any free cell, or (0, 0).";

impl Grid {
    /// The primitives of Table 19.3.
    pub fn commands(&self) -> Vec<Primitive> {
        let mut commands = vec![Primitive::on_vectors("Receive", 1, Semantics::Ask(Port::default())).about(RECEIVE)];
        for address in self.addresses().iter().filter(|address| !address.is_self) {
            for (suffix, arity, letter) in [("", 2, VECTOR), ("_Y", 1, YIELD), ("_S", 1, STOP), ("_R", 1, RANDOM)] {
                let name = format!("Send{}{suffix}", address.text);
                let post = Semantics::Post(Port::new(letter, address.index), None);
                let about = format!("Posts the message `{}` to {}.", COMMAND_TOPICS[usize::from(letter)], address.whom);
                commands.push(Primitive::on_vectors(name, arity, post).weighted(address.weight).about(about));
            }
        }
        commands
    }
}

/// A message that the channel delays.
struct DelayedLetter {
    lane: usize,
    to: usize,
    letter: Letter,
    value: Vec2<f32>,
}

/// The commands of a batch of episodes.
pub struct Commands<L: Lanes> {
    mail: Mailboxes<L>,
    /// The agents whose programs read their mail.
    listeners: Vec<usize>,
    /// The steps that RANDOM and YIELD stand for in this turn, computed on first use.
    meanings: Option<[Cells<L>; 2]>,
    under_way: DelayQueue<DelayedLetter>,
}

impl<L: Lanes> Commands<L> {
    /// Empty mailboxes for these agents.
    pub fn new<T>(agents: &GridAgents<L, T>) -> Self {
        let mail = Mailboxes::new(agents.lanes, agents.all.len());
        Self { mail, listeners: Vec::new(), meanings: None, under_way: DelayQueue::default() }
    }

    /// Empties an agent's mailbox, to run this code in these lanes. Call it for each agent in order.
    #[inline(always)]
    pub fn reset(&mut self, agent: usize, code: &Code, lanes: Mask) {
        if agent == 0 {
            self.listeners.clear();
            self.under_way.clear();
        }
        if code.listens() {
            self.mail.reset(agent, lanes);
            self.listeners.push(agent);
        }
    }

    /// Notes that from now on an agent reads only in these lanes.
    #[inline(always)]
    pub fn keep_reading(&mut self, agent: usize, lanes: Mask) {
        self.mail.keep_reading(agent, lanes);
    }

    /// Delivers the delayed messages that are due. Call it before each turn.
    #[inline(always)]
    pub fn start_turn(&mut self, step: usize) {
        self.meanings = None;
        if self.under_way.next_arrival().is_some() {
            self.deliver_delayed(step);
        }
    }

    /// Runs `Receive`, and gives the lanes that had a message. STOP answers (0, 0).
    #[inline(always)]
    pub fn receive<T>(&mut self, agents: &GridAgents<L, T>, lanes: Mask, out: &mut Value<L>) -> Mask {
        let mail = self.mail.oldest(agents.me, lanes);
        if mail.lanes.any() {
            let [random, give_way] = self.random_and_yield(agents);
            let yields = Bools::from_mask(agents.lanes, mail.of(YIELD));
            let wanders = Bools::from_mask(agents.lanes, mail.of(RANDOM));
            *out = Cells::select(yields, give_way, random.only(wanders)).vector();
            self.mail.take(agents.me, &mail, out);
        }
        mail.lanes
    }

    /// Sends the posts of the turn that is ending. Call it before the agent moves.
    #[inline(always)]
    pub fn send<T>(&mut self, agents: &mut GridAgents<L, T>, sent: Sent<L>) {
        if sent.posts().is_empty() {
            return;
        }
        if !agents.channel_is_plain() {
            return self.send_by_radio(agents, sent);
        }
        if agents.counts_messages {
            for post in sent.posts() {
                agents.pay(sent.lanes(post));
            }
        }
        for &listener in &self.listeners {
            let lanes = if listener == agents.me { Mask::NONE } else { self.mail.room(listener) };
            if let Some(addressed) = agents.addresses_of(listener, lanes) {
                self.mail.deliver(listener, addressed, sent);
            }
        }
    }

    #[inline(never)]
    fn send_by_radio<T>(&mut self, agents: &mut GridAgents<L, T>, sent: Sent<L>) {
        let lanes = agents.lanes;
        let arrives = agents.step + agents.delay;
        lanes.kernel(
            #[inline(always)]
            || {
                let me = Ints::splat(lanes, agents.me as i32);
                for post in sent.posts().iter().filter(|post| sent.lanes(post).any()) {
                    let letter = post.port.kind;
                    let to = agents.addressed(post.port.index);
                    let readable = if arrives <= agents.steps { self.readable(agents, to) } else { Mask::NONE };
                    for lane in agents.transmit_by_radio(sent.lanes(post), readable, [&me, &to], letter) {
                        let to = to.get(lane) as usize;
                        let value = sent.value(post).get(lane);
                        if agents.delay == 0 {
                            self.mail.put(to, lane, letter, value);
                        } else {
                            self.under_way.push(arrives as u32, DelayedLetter { lane, to, letter, value });
                        }
                    }
                }
            },
        );
    }

    /// The lanes in which a letter that is sent now could be read. Most cannot, and need no radio.
    #[inline(always)]
    fn readable<T>(&self, agents: &GridAgents<L, T>, to: Ints<L>) -> Mask {
        let mut lanes = Mask::NONE;
        for &listener in self.listeners.iter().filter(|&&listener| listener != agents.me) {
            let room = if agents.delay == 0 { self.mail.room(listener) } else { agents.used };
            lanes |= room & to.is(listener as i32).mask();
        }
        lanes
    }

    #[inline(never)]
    fn deliver_delayed(&mut self, step: usize) {
        while let Some(letter) = self.under_way.pop(step as u32) {
            self.mail.put(letter.to, letter.lane, letter.letter, letter.value);
        }
    }

    #[inline(always)]
    fn random_and_yield<T>(&mut self, agents: &GridAgents<L, T>) -> [Cells<L>; 2] {
        if let Some(meanings) = self.meanings {
            return meanings;
        }
        let direction = agents.luck().direction();
        let random = direction.all(1) << direction;
        let free = first_direction(agents.free_directions(), direction);
        *self.meanings.insert([Cells::step(random), Cells::step(free)])
    }
}
